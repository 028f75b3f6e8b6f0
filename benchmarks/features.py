"""Time every feature through Python, the command line and HTTP, on a small and a large synthetic input.

Times are wall times, with everything compiled. A command's time includes its start, and Python and HTTP are
timed with the gallery open. The inputs take 4 GB in --folder, and the part `inputs` makes them beforehand.
The large gallery is a copy of that of gallery_scale.py, in --galleries.
"""

import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from statistics import median

import feature_inputs as made
import httpx
from common import OUT, print_table, run_parts
from server_load import running_server

import tegata
from tegata._support.parallel import usable_cores
from tegata.access import Access
from tegata.matching import create_matcher
from tegata.matching.eigenface.strangers import try_strangers

MODALITIES = ("palm", "face")
FEW = 10
ENOUGH = 0.3  # Seconds for which a quick call is repeated.
PROBES = 2  # So that the pairs of an evaluation grow only as its folder does.
NEW = "newcomer"
EIGENFACE = create_matcher("eigenface")


def seconds(work, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def usual(work, *arguments, **options) -> float:
    """Return the median time of a call that can be repeated, or its only time if it is slow."""
    times = []
    while sum(times) < ENOUGH:
        times.append(seconds(work, *arguments, **options))
    return median(times)


def run(*arguments, **options) -> None:
    """Run a command, which must succeed. For a decision that means a match."""
    words = [*arguments]
    for name, value in options.items():
        words += [f"--{name.replace('_', '-')}", *([] if value is True else [value])]
    result = subprocess.run(
        [sys.executable, "-m", "tegata", *map(str, words)], capture_output=True, text=True
    )
    assert result.returncode == 0, (words, result.stdout, result.stderr)


@contextmanager
def scratch(options):
    """Yield an empty folder on the inputs' disk. The system's may be in memory."""
    options.folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=options.folder) as folder:
        yield Path(folder)


@contextmanager
def interfaces(location: Path, key: Path):
    """Yield a gallery, a function that runs commands on it, and one that makes requests to its server."""

    def request(method: str, route: str, photo: Path | None = None, **fields) -> None:
        files = photo and {"photo": photo.read_bytes()}
        client.request(method, f"v1/{route}", data=fields, files=files).raise_for_status()

    with tegata.Gallery(location, key) as gallery:
        headers = {"Authorization": f"Bearer {Access(gallery).create_token('admin')[1]}"}
        with (
            running_server(location, key) as (url, _),
            httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client,
        ):
            yield gallery, partial(run, gallery=location, key=key), request


def cores() -> str:
    return "on one core" if usable_cores() == 1 else f"on {usable_cores()} cores"


def in_ms(rows):
    for feature, size, *times in rows:
        yield feature, size, *("" if each is None else f"{1000 * each:,.0f}" for each in times)


def print_by_interface(title: str, rows) -> None:
    header = ("feature", "input", "Python", "command", "HTTP")
    print_table(f"{title}, in ms, {cores()}", header, in_ms(rows))


def print_by_count(title: str, rows) -> None:
    cells = ((*names, f"{n:,}", f"{spent:.2f}", f"{1000 * spent / n:.2f}") for *names, n, spent in rows)
    print_table(f"{title}, {cores()}", ("feature", "through", "images", "seconds", "ms an image"), cells)


def inputs(options) -> None:
    """Make what the other parts would make on their first run."""
    for modality in MODALITIES:
        made.small_gallery(options.folder, modality)
        for size in made.SIZES:
            made.photo(options.folder, modality, size, shot=1)
        for count in (FEW, options.images, *([options.enrolled] if modality == "palm" else [])):
            made.regions(options.folder, modality, count)
    made.large_gallery(options.folder, options.galleries)


def photos(options) -> None:
    def deciding(modality):
        reference = made.photo(options.folder, modality, "640x480")
        tegata.compare(reference, reference, modality=modality)
        with interfaces(*made.small_gallery(options.folder, modality)) as (gallery, command, request):
            for size in made.SIZES:
                probe = made.photo(options.folder, modality, size, shot=1)
                yield (
                    f"compare {modality}s, the reference small",
                    size,
                    usual(tegata.compare, reference, probe, modality=modality),
                    seconds(run, "compare", reference, probe, modality=modality),
                    None,
                )
                yield (
                    f"verify a {modality}",
                    size,
                    usual(gallery.verify, "0", probe),
                    seconds(command, "verify", "0", probe),
                    usual(request, "POST", "verify", probe, person="0"),
                )

    def scrambling(out):
        key, scrambled = out / "etc.key", out / "scrambled.png"
        tegata.etc.keygen(key)
        for size in made.SIZES:
            photo = made.photo(options.folder, "face", size, shot=1)
            for job, source, target in (("encrypt", photo, scrambled), ("decrypt", scrambled, out / "a.png")):
                python = usual(getattr(tegata.etc, job), source, target, key=key)
                yield f"etc {job}", size, python, seconds(run, "etc", job, source, out=target, key=key), None

    def rows():
        for modality in MODALITIES:
            yield from deciding(modality)
        with scratch(options) as out:
            yield from scrambling(out)

    print_by_interface("One photo", rows())


def galleries(options) -> None:
    def rows_for(size, files):
        with interfaces(*files) as (gallery, command, request):
            if NEW in {member.person for member in gallery.people()}:  # A run was interrupted.
                gallery.remove(NEW)
            assert gallery.identify(probe).person == "0"
            request("POST", "identify", probe)
            questions = {
                "verify": (
                    partial(gallery.verify, "0", probe),
                    partial(command, "verify", "0", probe),
                    partial(request, "POST", "verify", probe, person="0"),
                ),
                "identify": (
                    partial(gallery.identify, probe),
                    partial(command, "identify", probe),
                    partial(request, "POST", "identify", probe),
                ),
                "list": (gallery.people, partial(command, "list"), partial(request, "GET", "people")),
            }
            for name, ways in questions.items():
                yield name, size, *map(usual, ways)
            changes = (
                (partial(gallery.enroll, NEW, new), partial(gallery.remove, NEW)),
                (partial(command, "enroll", NEW, new), partial(command, "remove", NEW)),
                (
                    partial(request, "POST", "enroll", new, person=NEW),
                    partial(request, "DELETE", f"people/{NEW}"),
                ),
            )
            enrolling, removing = zip(*(list(map(seconds, pair)) for pair in changes), strict=True)
            yield "enroll", size, *enrolling
            yield "remove", size, *removing

    def rows():
        yield from rows_for("10", made.small_gallery(options.folder, "palm"))
        yield from rows_for("100,000", made.large_gallery(options.folder, options.galleries))

    probe = made.photo(options.folder, "palm", "640x480", shot=1)
    new = made.photo(options.folder, "palm", "640x480", person=FEW)
    print_by_interface("Palm galleries, by their samples", rows())


def folders(options) -> None:
    """Ten images go through both interfaces, and many through one. They are regions, which need no finder."""

    def jobs(count, out):
        faces, palms = (made.regions(options.folder, each, count) for each in ("face", "palm"))
        probes = made.regions(options.folder, "palm", PROBES, shots=range(5, 6))
        tegata.etc.keygen(key := out / "etc.key")
        encrypting = {"out": out / "etc", "key": key, "for_matching": True, "cropped": True}
        return (
            ("crop", tegata.crop, faces, {"out": out / "regions", "modality": "face", "cropped": True}),
            ("evaluate", tegata.evaluate, palms, {"probes": probes, "cropped": True}),
            ("etc encrypt", tegata.etc.encrypt, faces, encrypting),
            ("etc audit", tegata.etc.audit, out / "etc", {"out": out / "audit"}),
        )

    def timed(through, count):
        with scratch(options) as out:
            for name, function, folder, settings in jobs(count, out):
                work = function if through == "Python" else partial(run, *name.split())
                yield name, through, count, seconds(work, folder, **settings)

    def rows():
        list(timed("Python", FEW))  # Imports and compiles.
        for through, count in (("Python", FEW), ("command", FEW), ("command", options.images)):
            yield from timed(through, count)

    print_by_count(f"Folders of small regions, evaluated against {PROBES} probes", rows())


def enrolment(options) -> None:
    def rows():
        for count in (FEW, options.enrolled):
            folder = made.regions(options.folder, "palm", count)
            with scratch(options) as out:
                files = {"gallery": out / "new.db", "key": out / "new.key"}
                yield (
                    "enroll --from",
                    "command",
                    count,
                    seconds(run, "enroll", "--from", folder, "--cropped", **files),
                )

    print_by_count("Five regions of each palm into a new gallery, searching for duplicates", rows())


def labelled_faces(options):
    """Yield the templates and labels of a small and a large set, with --shots faces for each person."""
    for count in (200, options.images):
        places = [divmod(index, options.shots) for index in range(count)]
        faces = [EIGENFACE.template(made.region("face", *place)) for place in places]
        EIGENFACE.references(faces[:2], ["a", "b"])  # Imports and compiles.
        yield faces, [str(person) for person, _ in places]


def eigenfaces(options) -> None:
    def rows():
        for faces, labels in labelled_faces(options):
            start = time.perf_counter()
            model = EIGENFACE.references(faces, labels)
            fit, query = time.perf_counter() - start, usual(EIGENFACE.score, faces[:1], model, ["margin"])
            figures = fit, 1000 * query, len(model.to_bytes()) / 1e6
            yield f"{len(faces):,}", f"{len(model.labels):,}", *(f"{each:.2f}" for each in figures)

    header = ("faces", "people", "fit, s", "query, ms", "model, MB")
    print_table(f"Eigenfaces in Python, {cores()}", header, rows())


def calibration(options) -> None:
    """An eigenface gallery does this after each fit, to find its thresholds."""
    rows = (
        ("calibrate", "Python", len(faces), seconds(try_strangers, EIGENFACE, faces, labels))
        for faces, labels in labelled_faces(options)
    )
    print_by_count("Eigenfaces against left-out people", rows)


if __name__ == "__main__":
    run_parts(
        __doc__,
        *(inputs, photos, galleries, folders, enrolment, eigenfaces, calibration),
        folder=OUT / "features",
        galleries=OUT / "galleries",
        images=20_000,
        enrolled=2_000,
        shots=10,
    )
