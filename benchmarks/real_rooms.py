"""Palms from phones and webcams: error rates, what is found and refused, the quality measure, and time.

The parts `earlier` and `time` need `--baseline`, a checkout of the release to compare with (5b437df).
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import combinations, pairwise
from pathlib import Path

import cv2
import numpy as np
import skimage.data
from common import DATA, on_cores, percent, photos_of, print_table, run_parts
from marks import as_pixels, hard_shadow
from sklearn.metrics import roc_auc_score

import tegata
from tegata.images import read_photo, to_grey, write_image
from tegata.pipeline import Pipeline
from tegata.regions.palm.parameters import QUALITY
from tegata.regions.palm.spotting import tinted

FMR = 1e-4
PIPELINE = Pipeline.choose()
OUTCOMES = {  # By words of the refusal.
    "no open hand": "no hand",
    "back of the hand": "back",
    "is closed": "fist",
    "more than one": "two hands",
    "": "size or quality",
}

# Runs under either release: reads paths, and prints the CPU seconds that each took. It may save the regions.
EXTRACT = """
import json, sys, time, cv2, tegata
from tegata.regions import extract_region
cv2.setNumThreads(1)
paths, out = json.load(sys.stdin)
def extract(number, path):
    start = time.process_time()
    try:
        region = extract_region(path)
    except tegata.PhotoError:
        region = None
    seconds = time.process_time() - start
    if out and region:
        cv2.imwrite(f"{out}/{number}.png", region.pixels)
    return seconds
for number in 0, -1:
    extract("warm", paths[number])
print(json.dumps([extract(*each) for each in enumerate(paths)]))
"""


def extract_with(source, paths, out=None):
    environment = {**os.environ, "PYTHONPATH": str(source), "OMP_NUM_THREADS": "1"}
    job = json.dumps([list(map(str, paths)), out])
    return json.loads(
        subprocess.check_output([sys.executable, "-c", EXTRACT], input=job, text=True, env=environment)
    )


def baseline_of(options):
    if not options.baseline:
        sys.exit("Name a checkout of the earlier release with --baseline.")
    return Path(options.baseline, "src")


def files_of(name):
    return sorted(path for path in (DATA / name).rglob("*") if path.is_file())


def examine(photo, pipeline=PIPELINE):
    try:
        return pipeline.examine(photo)
    except tegata.PhotoError:
        return None


def matches(reference, probe):
    """A refused photo matches nothing."""
    if not (reference and probe):
        return False
    matcher = PIPELINE.matcher
    scores = matcher.score(
        [probe.template], matcher.references([reference.template], [""]), [PIPELINE.deciding_score]
    )
    return PIPELINE.decider(FMR).verify(scores.ravel()).match


def genuine_pairs(photos):
    return [(a, b) for a, b in combinations(range(len(photos)), 2) if photos[a].label == photos[b].label]


def accuracy(options):
    def row(name):
        result = tegata.evaluate(DATA / name, fmr=FMR)
        decisions = result.decisions
        refused = f"{len(result.failed)} of {len(photos_of(name))}"
        return name, refused, result.genuine, result.impostor, f"{decisions.fmr:.2g}", percent(decisions.frr)

    header = ["set", "refused", "genuine pairs", "impostor pairs", "FMR", "FRR"]
    print_table(
        "Decisions at the default FMR", header, map(row, ["phone-palms", "studio-palms", "web-palms"])
    )


def outcome(path):
    try:
        return "found, with advice" if PIPELINE.examine(path).advice else "found"
    except tegata.PhotoError as error:
        return next(name for words, name in OUTCOMES.items() if words in error.reason)


def finding(options):
    gestures = [f"scenes/gesture-{name}" for name in ("palm", "stop", "stop_inverted", "fist", "like")]
    names = ["phone-palms", "studio-palms", "web-palms", "scenes/webcam-palms", *gestures, "studio-backs"]
    columns = ["found", "found, with advice", *reversed(OUTCOMES.values())]
    counts = ((name, Counter(map(outcome, files_of(name)))) for name in names)
    rows = ([name, count.total(), *(count[column] for column in columns)] for name, count in counts)
    print_table(
        "What becomes of each photo. The last five columns are refusals", ["set", "photos", *columns], rows
    )


def lit(colour):
    return lambda pixels, _: as_pixels(pixels * np.float32(colour))


CONDITIONS = {
    "as they are": lambda pixels, _: pixels,
    "in blue light": lit((0.4, 0.7, 1)),
    "in green light": lit((0.5, 1, 0.4)),
    "grey": lambda pixels, _: to_grey(pixels),
    "half in a hard shadow": hard_shadow,
}


def conditions(options):
    """Altered palms against the next photo of each, and altered backs."""
    photos = photos_of("phone-palms")[::4] + photos_of("studio-palms")
    pairs = [(examine(a.path), b.path) for a, b in pairwise(photos) if a.label == b.label]
    backs = files_of("studio-backs") + files_of("scenes/gesture-stop_inverted")

    def row(name, alter):
        rng = np.random.default_rng(1)

        def altered(path):
            return examine(alter(read_photo(path, max_side=1000).pixels, rng))

        matched = sum(matches(reference, altered(path)) for reference, path in pairs)
        return (
            name,
            f"{matched} of {len(pairs)}",
            f"{sum(not altered(path) for path in backs)} of {len(backs)}",
        )

    header = ["photos", "palms that match", "backs that are refused"]
    print_table("Simulated conditions", header, (row(*each) for each in CONDITIONS.items()))


def spoilt(pixels, span, rng):
    """Yield a photo as a worse camera would have taken it: from afar, blurred, shaken, dark, in glare."""

    def taken(new_span, blur=0.5, gain=1.0, noise=2, streak=1):
        small = cv2.resize(pixels, None, fx=new_span / span, fy=new_span / span, interpolation=cv2.INTER_AREA)
        soft = gain * cv2.blur(cv2.GaussianBlur(small, (0, 0), blur), rng.permutation([1, streak]).tolist())
        return np.clip(soft + rng.normal(0, noise, soft.shape), 0, 255).astype(np.uint8)

    yield taken(rng.uniform(22, 90))
    yield taken(130, blur=rng.uniform(1, 6), noise=1)
    yield taken(130, streak=rng.integers(5, 25), noise=1)
    yield taken(130, gain=rng.uniform(0.04, 0.35), noise=3)
    yield taken(130, gain=rng.uniform(1.1, 2))


def quality(options):
    """Each photo, and five spoilt copies of those that are large enough, against the next of its palm."""
    rng, trials = np.random.default_rng(1), []
    for name, step in {"phone-palms": 4, "studio-palms": 1, "web-palms": 1, "casia-tune": 16}.items():
        photos = photos_of(name)
        for photo, other in zip(photos[::step], photos[1::step], strict=False):
            if (
                photo.label == other.label
                and (probe := examine(photo.path))
                and (reference := examine(other.path))
            ):
                span, probes = np.linalg.norm(np.diff(probe.region.detection.anchors, axis=0)), [probe]
                if span > 130:
                    probes += map(examine, spoilt(read_photo(photo.path, max_side=2000).pixels, span, rng))
                trials += [(p.region.detection.quality, not matches(reference, p)) for p in probes if p]
    qualities, failed = np.array(trials).T
    edges = [0, 0.2, 0.4, QUALITY.fair, 0.9, 1]
    bands = np.digitize(qualities, edges[1:-1])
    print_table(
        f"Quality against failure, of photos not refused: AUC {roc_auc_score(failed, -qualities):.2f}",
        ["quality", "probes", "fail to match"],
        (
            [
                f"{edges[band]} to {edges[band + 1]}",
                np.sum(bands == band),
                f"{failed[bands == band].mean():.1%}",
            ]
            for band in np.unique(bands)
        ),
    )


def rejections(photos, references, probes):
    """Return the number of genuine pairs whose reference is usable, and the share of them that fail."""
    verdicts = [matches(references[a], probes[b]) for a, b in genuine_pairs(photos) if references[a]]
    return len(verdicts), percent(1 - np.mean(verdicts))


def finders(options):
    """Grey photos go to the outline first, and colour photos to the networks. So a tint chooses."""

    def row(name, count):
        photos = photos_of(name)[:count]
        pictures = (read_photo(photo.path, max_side=2000).pixels for photo in photos)
        both = (
            (examine(to_grey(each)), examine(each if each.ndim == 3 else tinted(each))) for each in pictures
        )
        grey, colour = zip(*both, strict=True)
        return name, *rejections(photos, grey, grey), rejections(photos, grey, colour)[1]

    header = ["set", "genuine pairs", "FRR, grey probes", "FRR, colour probes"]
    print_table("Enrolled in grey", header, [row("casia-tune", 400), row("studio-palms", None)])


def earlier(options):
    """Palms whose regions the earlier release cut, against probes that it cuts and that this one does."""
    as_regions = Pipeline.choose(cropped=True)

    def row(name, step):
        photos = photos_of(name)[step]
        with tempfile.TemporaryDirectory() as out:
            extract_with(baseline_of(options), [photo.path for photo in photos], out)
            old = [examine(Path(out, f"{number}.png"), as_regions) for number in range(len(photos))]
        new = [examine(photo.path) for photo in photos]
        return name, *rejections(photos, old, old), rejections(photos, old, new)[1]

    sets = {
        "phone-palms": slice(0, None, 4),
        "studio-palms": slice(None),
        "casia-tune": slice(400),
        "polyu": slice(200),
    }
    header = ["set", "genuine pairs", "FRR, its probes", "FRR, today's probes"]
    print_table("Enrolled by the earlier release", header, (row(*each) for each in sets.items()))


def time(options):
    def row(name, paths):
        sources = baseline_of(options), Path(tegata.__file__).parents[1]
        old, new = (1000 * np.mean(extract_with(source, paths)) for source in sources)
        return name, len(paths), f"{old:.1f} ms", f"{new:.1f} ms", f"{new / old:.2f}"

    with on_cores(1), tempfile.TemporaryDirectory() as folder:
        for name in ("astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry"):
            for size in ((640, 480), (1600, 1200)):
                write_image(
                    Path(folder, f"{name}-{size[0]}.jpg"), cv2.resize(getattr(skimage.data, name)(), size)
                )
        sets = {
            "phone-palms": files_of("phone-palms")[::6],
            "gesture-palm and gesture-stop": files_of("scenes/gesture-palm")
            + files_of("scenes/gesture-stop"),
            "webcam-palms": files_of("scenes/webcam-palms"),
            "no hand: scikit-image's photos": sorted(Path(folder).iterdir()),
            "casia-tune": files_of("casia-tune")[::8],
        }
        header = ["photos", "number", "earlier release", "now", "ratio"]
        print_table(
            "CPU time from file to region or refusal, on one core",
            header,
            (row(*each) for each in sets.items()),
        )


if __name__ == "__main__":
    run_parts(__doc__, accuracy, finding, conditions, quality, finders, earlier, time, baseline="")
