"""Show that a user's own thresholds hold on other people, and that stored templates score at full speed.

python benchmarks/library.py [promise] [speed] [--set polyu] [--matcher creases] [--repeats 3]
"""

import shutil
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
from common import DATA, percent, photos_of, print_table, run_parts

import tegata
from tegata._support.parallel import no_progress
from tegata.evaluation import AllPairs, collect_scores, extract_samples
from tegata.images.folders import map_photos
from tegata.images.labels import LabelledPhoto
from tegata.matching.poc import PocMatcher
from tegata.pipeline import Pipeline

RATES = (1e-1, 1e-2, 1e-3, 1e-4, 1e-5)


class Uncalibrated(PocMatcher):
    """Has no shipped thresholds to fall back on, which have seen all of the tuning sets."""

    name = "poc-alone"


def creases(region):
    """The matcher of docs/library.md."""
    small = cv2.resize(region, (32, 32), interpolation=cv2.INTER_AREA).astype("float32")
    return np.sign(small - cv2.GaussianBlur(small, (0, 0), 2))


MATCHERS = {"poc": "poc", "poc-alone": Uncalibrated(), "creases": creases}


def calibrate_on(photos, matcher):
    with tempfile.TemporaryDirectory() as folder:
        for number, photo in enumerate(photos):
            Path(folder, photo.label).mkdir(exist_ok=True)
            shutil.copy(photo.path, Path(folder, photo.label, f"{number}{photo.path.suffix}"))
        return tegata.calibrate(folder, matcher=matcher)


def muddled(photos):
    """Put two palms into each folder, and then one photo in 50 into the next."""
    numbers = {label: at // 2 for at, label in enumerate(sorted({photo.label for photo in photos}))}
    folders = max(numbers.values()) + 1
    return [
        LabelledPhoto(photo.path, str((numbers[photo.label] + (at % 50 == 0)) % folders))
        for at, photo in enumerate(photos)
    ]


def promise(options):
    photos = photos_of(options.set)
    people = sorted({photo.label for photo in photos})
    first = set(people[: len(people) // 2])
    halves = [[photo for photo in photos if (photo.label in first) == side] for side in (True, False)]

    def rows():
        for matcher in [MATCHERS[options.matcher]] if options.matcher else MATCHERS.values():
            pipeline = Pipeline.choose(matcher=matcher)
            for half, (own, other) in (("first", halves), ("second", halves[::-1])):
                pairing = AllPairs().pair(pipeline.matcher, extract_samples(other, pipeline)[0])
                genuine, impostor = collect_scores(pairing, [pipeline.deciding_score])
                for folder, given in ((half, own), (f"{half}, muddled", muddled(own))):
                    fitted = calibrate_on(given, matcher)
                    thresholds = [pipeline.calibrated(fitted).decider(fmr).threshold() for fmr in RATES]
                    yield (
                        pipeline.matcher.name,
                        folder,
                        f"{fitted.measured_fmr:.1e}",
                        len(fitted.misfiled),
                        f"{impostor.size:,}",
                        *(
                            f"{np.mean(impostor >= at):.1e} / {percent(np.mean(genuine < at))}"
                            for at in thresholds
                        ),
                    )

    header = ["matcher", "calibrated on half", "measured to", "left out", "other pairs", *map(str, RATES)]
    print_table(f"FMR / FNMR on the other half of {options.set}, by the FMR asked for", header, rows())


def speed(options):
    """Both count the CPU time of all threads. That of `scores` includes opening the bytes."""
    paths = [photo.path for photo in photos_of(options.set)]
    made = map_photos(tegata.template, paths, no_progress)
    stored = [bytes(each) for each in made if isinstance(each, tegata.Template)]
    tegata.scores(paths[:2], paths[:2])

    def of_evaluate():
        marks = []

        def mark(stage, done, total):
            if stage == "Pairs" and done in (0, total):
                marks.append(time.process_time())

        result = tegata.evaluate(DATA / options.set, progress=mark)
        return (result.genuine + result.impostor) / (marks[-1] - marks[0])

    def of_scores():
        started = time.process_time()
        references, probes = ([tegata.Template.from_bytes(each) for each in stored] for _ in range(2))
        return tegata.scores(references, probes).size / (time.process_time() - started)

    rates = ((of_evaluate(), of_scores()) for _ in range(options.repeats))
    rows = ((f"{one:,.0f}", f"{other:,.0f}", f"{other / one:.0%}") for one, other in rates)
    title = f"Pairs of {options.set} per CPU second; a template has {np.mean([*map(len, stored)]):,.0f} B"
    print_table(title, ["evaluate", "scores", "share"], rows)


if __name__ == "__main__":
    run_parts(__doc__, promise, speed, set="polyu", matcher="", repeats=3)
