"""Time every feature through Python, the command line and HTTP, on a small and a large real input.

Times are wall times, with everything compiled. A command's time includes its start, and Python and HTTP are
timed with the gallery open. A large folder goes through the command only. The data has no photo of 48 MP,
so real ones are enlarged. `phone-palms`, `london` and the video also served for tuning.

--share shrinks the large folders. With --released, a checkout of 0.1.0, the commands that need no gallery
run under that too. With --galleries, the folder of gallery_scale.py, its largest gallery is the large one.
"""

import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import chdir, contextmanager
from functools import partial, wraps
from pathlib import Path
from statistics import median
from typing import NamedTuple

import feature_inputs as made
import httpx
from common import DATA, OUT, print_table, run_parts
from gallery_worker import files_of
from server_load import running_server
from websockets.sync.client import connect

import tegata
from tegata._support.parallel import usable_cores
from tegata.access import Access
from tegata.images import encode_image, read_size
from tegata.images.folders import find_photos
from tegata.images.frames import read_frames

ENOUGH = 0.3  # Seconds for which a quick call is repeated.
WAYS = ("Python", "command", "HTTP", "0.1.0")


class Job(NamedTuple):
    """One feature on one input. Each way runs in a folder of its own, where relative paths lead."""

    feature: str
    given: str
    python: Callable | None = None
    command: Sequence = ()
    http: Callable | None = None
    once: bool = False


def words(*arguments, **options) -> list:
    flags = (
        [f"--{name.replace('_', '-')}", *[value] * (value is not True)] for name, value in options.items()
    )
    return [*arguments, *(word for flag in flags for word in flag)]


def alike(feature: str, given: str, name: str, *arguments, **options) -> Job:
    """Return the job of a function and a command that have one name and the same options."""
    function = getattr(tegata.etc if name.startswith("etc ") else tegata, name.split()[-1])
    command = words(*name.split(), *arguments, **options)
    return Job(feature, given, partial(function, *arguments, **options), command)


def run(command: Sequence, checkout: Path | None = None) -> None:
    """Run a command, which must succeed, but for some photos of a folder. A decision must be a match."""
    variables = os.environ | ({"PYTHONPATH": str(checkout / "src")} if checkout else {})
    line = [sys.executable, "-m", "tegata", *map(str, command)]
    result = subprocess.run(line, env=variables, capture_output=True, text=True, check=False)
    if result.returncode and not result.stdout.endswith(" failed\n"):
        raise ChildProcessError(command, result.stdout, result.stderr)


def seconds(work: Callable, once: bool = True) -> float:
    """Return the time of one call, or else the median of those after the first."""
    times: list[float] = []
    while not times or (not once and sum(times[1:]) < ENOUGH):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[1:] or times)


def measure(job: Job, released: Path | None) -> list[float | None]:
    def under_released():
        try:
            return seconds(partial(run, job.command, released), once=not job.python)  # It compiles at first.
        except ChildProcessError:  # It lacks the feature.
            return None

    timers = (
        job.python and partial(seconds, job.python, job.once),
        job.command and partial(seconds, partial(run, job.command)),
        job.http and partial(seconds, job.http, job.once),
        released and job.command and "--gallery" not in job.command and under_released,
    )
    times = []
    for way, timer in zip(WAYS, timers, strict=True):
        Path(way).mkdir(exist_ok=True)
        with chdir(way):
            times.append(timer() if timer else None)
    return times


def in_words(spent: float) -> str:
    return f"{spent:.1f} s" if spent >= 0.995 else f"{1000 * spent:.{1 if spent < 0.002 else 0}f} ms"


def table(jobs: Callable) -> Callable:
    """Make a part of `jobs(options, large)`. A cell holds a figure for each size, the small one first."""

    @wraps(jobs)
    def part(options) -> None:
        released, start = Path(options.released).absolute() if options.released else None, time.perf_counter()
        options.galleries = options.galleries and Path(options.galleries).absolute()
        options.folder.mkdir(parents=True, exist_ok=True)  # The system's own may be in memory.
        for source in (Path(tegata.__file__).parent, *([released / "src"] if released else [])):
            compileall.compile_dir(source, quiet=1)  # An installed package has its bytecode.
        rows = defaultdict(list)
        for large in (False, True):
            with tempfile.TemporaryDirectory(dir=options.folder.absolute()) as folder, chdir(folder):
                for job in jobs(options, large):
                    times = [None if each is None else in_words(each) for each in measure(job, released)]
                    rows[job.feature].append([job.given, *times])
        header = ("feature", "input", *WAYS[: 4 if released else 3])
        cells = (
            [feature, *(" / ".join(filter(None, cell)) for cell in zip(*sizes, strict=True))][: len(header)]
            for feature, sizes in rows.items()
        )
        spent = time.perf_counter() - start
        print_table(f"{jobs.__name__}, on {usable_cores()} cores, measured in {spent:.0f} s", header, cells)

    return part


class Served(NamedTuple):
    """An open gallery, and its server."""

    gallery: tegata.Gallery
    options: dict[str, Path]
    client: httpx.Client
    token: str

    def command(self, *arguments) -> list:
        return words(*arguments, **self.options)

    def request(self, method: str, route: str, photo: Path | None = None, **fields) -> Callable:
        parts = {name: (None, text) for name, text in fields.items()}
        parts |= {"photo": photo.read_bytes()} if photo else {}
        return lambda: self.client.request(method, f"v1/{route}", files=parts).raise_for_status()

    def verifying(self, feature: str, given: str, person: str, photo: Path) -> Job:
        python, http = (
            partial(self.gallery.verify, person, photo),
            self.request("POST", "verify", photo, person=person),
        )
        return Job(feature, given, python, self.command("verify", person, photo), http)

    def stream(self, person: str, frames: list[bytes]) -> None:
        with connect(str(self.client.base_url.copy_with(scheme="ws").join("v1/live")), proxy=None) as socket:
            socket.send(json.dumps({"token": self.token, "task": "verify", "person": person}))
            for frame in frames:
                socket.send(frame)
                if "guidance" not in (answer := json.loads(socket.recv())):
                    break
        assert answer["decision"]["match"], answer


@contextmanager
def serving(location, key, first: dict | None = None, **settings):
    """Open and serve a gallery, after enrolling the `first` people."""
    location, key = Path(location).absolute(), Path(key).absolute()
    with tegata.Gallery(location, key, **settings) as gallery:
        for person, photo in (first or {}).items():
            gallery.enroll(person, photo, force=True)
        token = Access(gallery).create_token("admin")[1]
        headers = {"Authorization": f"Bearer {token}"}
        with (
            running_server(location, key) as (url, _),
            httpx.Client(base_url=url, headers=headers, timeout=120, trust_env=False) as client,
        ):
            client.get("v1/session").raise_for_status()
            yield Served(gallery, {"gallery": location, "key": key}, client, token)


def size_of(photo: Path) -> str:
    width, height = read_size(photo)
    return f"{width}x{height}" if width < 4000 else f"{width * height / 1e6:.0f} MP"


def new_key() -> Path:
    tegata.etc.keygen(key := Path("etc.key").absolute())
    return key


@table
def photos(options, large):
    """The small palm is of casia and the small face of lfw. The large ones are of phone-palms and london."""
    phone, london = find_photos(DATA / "phone-palms" / "3")[1:3], find_photos(DATA / "london" / "001")
    pairs = (
        {"palm": phone, "face": london} if large else {"palm": made.hands(101, 1), "face": made.faces()[0]}
    )
    for modality, (reference, probe, *_) in pairs.items():
        probe = made.enlarged(probe, f"{modality}.jpg") if large else probe
        given, comparing = size_of(probe), ("compare", reference, probe)
        yield alike(f"`compare` {modality}s", given, *comparing, modality=modality)
        yield alike(
            f"`compare --explain`, {modality}s", given, *comparing, modality=modality, explain="a.png"
        )
        yield Job(f"`template` of a {modality}", given, partial(tegata.template, probe, modality=modality))
        with serving(f"{modality}.db", f"{modality}.key", {"a": reference}, modality=modality) as served:
            yield served.verifying(f"`verify` a {modality}", given, "a", probe)
            if modality == "face":
                heic = made.heic(made.enlarged(london[1], "12.jpg", 4000) if large else probe)
                yield served.verifying("`verify` a face in HEIC", size_of(heic), "a", heic)
    key = new_key()
    yield alike("`etc encrypt`", given, "etc encrypt", probe, out="etc.png", key=key)
    yield alike("`etc decrypt`", given, "etc decrypt", "etc.png", out="plain.png", key=key)


@table
def live(options, large):
    """The socket gets the frames as JPEGs. Each way reads only as far as it must."""
    source = made.enlarged_frames() if large else made.VIDEO
    frames = [
        encode_image(frame.pixels, quality=80)
        for _, frame in zip(range(90), read_frames(source), strict=False)
    ]
    with serving("live.db", "live.key", {"a": frames[0]}) as served:
        served.gallery.verify("a", source, live=True)
        python, command = (
            partial(served.gallery.verify, "a", source, live=True),
            served.command("verify", "a", source, "--live"),
        )
        given = "{}x{}".format(*read_size(frames[0])) + (" JPEGs" if large else " video")
        yield Job("`verify --live`", given, python, command, partial(served.stream, "a", frames), once=True)


@table
def folders(options, large):
    def sized(few: int, many: int) -> int:
        return max(few, round(options.share * many)) if large else few

    def job(feature, folder, name, *arguments, **settings) -> Job:
        given = folder if isinstance(folder, str) else f"{len(find_photos(folder)):,}"
        whole = alike(feature, given, name, *(arguments or [folder]), **settings)
        return whole._replace(python=None) if large else whole

    hands = made.linked("hands", made.hands(101, sized(5, 70))[:: 1 if large else 2])
    yield job("`crop` palms", hands, "crop", out="palms")
    yield job("`evaluate`, all pairs", hands, "evaluate")
    yield job("`evaluate --enroll 3 --report`", hands, "evaluate", enroll=3, report="a.html", thumbnails=True)
    yield job("`calibrate`", hands, "calibrate", out="a.json")
    templates = [tegata.template(each, cropped=True) for each in find_photos("command/palms")[:500]]
    yield Job(
        "`scores`, all templates against all",
        f"{len(templates):,}",
        partial(tegata.scores, templates, templates),
        once=large,
    )

    first, second = (find_photos(DATA / "tongji-test" / visit) for visit in ("first", "second"))
    regions, probes = (
        made.linked("regions", first[: sized(20, len(first))]),
        made.linked("probes", second[:2]),
    )
    yield job("`crop --cropped`", regions, "crop", out="regions", cropped=True)
    yield job("`evaluate --cropped`, against 2 probes", regions, "evaluate", probes=probes, cropped=True)

    each = sized(1, 30)
    settings = {"pairs": made.pair_list(each), "modality": "face"}
    yield job("`evaluate --pairs`, faces", f"{20 * each:,} pairs", "evaluate", DATA / "lfw", **settings)
    people = made.faces()
    faces = made.linked(
        "faces", [photo for own in people[: sized(5, len(people))] for photo in own[: None if large else 6]]
    )
    key, everyone = new_key(), DATA / "lfw" if large and options.share >= 1 else faces
    yield job("`etc encrypt --for-matching`", faces, "etc encrypt", out="matched", key=key, for_matching=True)
    yield job("`evaluate --enroll 5`, eigenfaces", faces, "evaluate", "matched", enroll=5)
    yield job(
        "`etc encrypt --for-matching --cropped`",
        everyone,
        "etc encrypt",
        out="etc",
        key=key,
        for_matching=True,
        cropped=True,
    )
    yield job("`etc audit`", everyone, "etc audit", "etc", out="audit")
    yield job("`etc decrypt`", everyone, "etc decrypt", "etc", out="plain", key=key)


@table
def galleries(options, large):
    """The input is counted in samples, of casia's people 101 and on."""

    def enrol():
        with tegata.Gallery("a.db", "a.key") as gallery:
            gallery.enroll_folder(folder)

    hands = made.hands(101, max(1, round(options.share * 198)) if large else 1)
    probe = hands.pop(3)
    folder, person = made.linked("hands", hands), probe.parent.name
    tegata.compare(hands[0], probe)
    command = words("enroll", "--from", folder, gallery="a.db", key="a.key")
    yield Job("`enroll --from`", f"{len(hands):,}", None if large else enrol, command, once=True)
    files = [Path("command", name).absolute() for name in ("a.db", "a.key")]
    if large and options.galleries:
        for theirs, ours in zip(files_of(options.galleries, 100_000), files, strict=True):
            shutil.copy(theirs, ours)
    with serving(*files) as served:
        gallery, command, request = served.gallery, served.command, served.request
        given = f"{sum(each.samples for each in gallery.people()):,}"
        yield served.verifying("`verify`", given, person, probe)
        for name, python, arguments, http in (
            ("identify", gallery.identify, [probe], request("POST", "identify", probe)),
            ("list", gallery.people, [], request("GET", "people")),
            ("show", gallery.show, [person], request("GET", f"people/{person}")),
            ("events", gallery.events, [], request("GET", "events")),
        ):
            yield Job(f"`{name}`", given, partial(python, *arguments), command(name, *arguments), http)
        a, b, c = list({each.parent: each for each in made.hands(299, 3)}.values())[:3]
        for name, first, second, http in (
            ("enroll", ("a", a), ("b", b), request("POST", "enroll", c, person="c")),
            ("rename", ("a", "x"), ("b", "y"), request("POST", "rename", person="c", name="z")),
            ("remove", ("x",), ("y",), request("DELETE", "people/z")),
        ):
            yield Job(
                f"`{name}`",
                given,
                partial(getattr(gallery, name), *first),
                command(name, *second),
                http,
                True,
            )
    with tegata.Gallery(*files) as gallery:
        yield Job(
            "`backup`", given, partial(gallery.backup, "backup"), command("backup", "backup"), once=True
        )
    key, restored = files[1], {"gallery": "restored.db", "key": files[1]}
    python = partial(tegata.Gallery.restore, "backup", "restored.db", key)
    yield Job("`restore`", given, python, words("restore", "backup", **restored), once=True)
    with tegata.Gallery(Path("Python/restored.db").absolute(), key) as gallery:
        yield Job(
            "`rekey`",
            given,
            partial(gallery.rekey, "new.key"),
            words("rekey", "new.key", **restored),
            once=True,
        )


if __name__ == "__main__":
    run_parts(
        __doc__,
        photos,
        live,
        folders,
        galleries,
        folder=OUT / "features",
        share=1.0,
        released="",
        galleries="",
    )
