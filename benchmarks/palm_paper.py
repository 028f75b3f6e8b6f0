"""The palm paper's table beside Tegata's, from photos of hands, with robustness and speed.

    python benchmarks/palm_paper.py [accuracy] [sensors] [copies] [speed]

All parts together take about a quarter of an hour on two cores.
"""

import tempfile
import time
from functools import partial
from pathlib import Path

import cv2
import numpy as np
import palm_copies
from common import DATA, on_cores, percent, photos_of, print_table, run_parts, run_yardstick

import tegata
from tegata._support.parallel import map_on_cores
from tegata.evaluation import AllPairs, extract_samples
from tegata.evaluation.tally import ScoreCounts
from tegata.images import read_photo
from tegata.matching import create_matcher
from tegata.matching.points.matcher import find_fusion
from tegata.pipeline import Pipeline
from tegata.regions import extract_region

SCORES = ("count", "concentration", "fused")
PAPER = {"sift": (0.021500, 0.027499, 0.010914), "poc": (0.001917, 0.009088, 0.001772)}
FIRST_UNTUNED = "0101"


def count_tile(pairing, untuned, tile):
    """Count each score over all pairs of a tile, and over the pairs of people that nothing was tuned on."""
    scored = pairing.score(SCORES, tile)
    among = untuned[tile.probes, None] & untuned[tile.targets]
    parts = [(scored.genuine, scored.impostor), (scored.genuine & among, scored.impostor & among)]
    return np.array([[ScoreCounts.of(each[a], each[b]) for each in scored.scores] for a, b in parts])


def accuracy(_):
    def rows():
        for name, published in PAPER.items():
            yield name, "the paper", "", *map(percent, published), ""
            matcher, photos = create_matcher(name), photos_of("casia")
            samples, failed = extract_samples(photos, Pipeline(matcher))
            pairing = AllPairs().pair(matcher, samples)
            untuned = np.array([sample.label >= FIRST_UNTUNED for sample in samples])
            tiles = map_on_cores(partial(count_tile, pairing, untuned), pairing.tiles())
            everyone, others = sum(tiles, next(tiles))
            refused, weight = f"{len(failed)} of {len(photos)}", find_fusion(name).weight
            yield name, "people 1-301", refused, *(percent(each.curve().eer()) for each in everyone), weight
            yield name, "people 101-301", "", *(percent(each.curve().eer()) for each in others), weight

    print_table("EER on casia, every pair", ["matcher", "on", "refused", *SCORES, "weight"], rows())


def sensors(_):
    results = {name: tegata.evaluate(DATA / name, scores=["fused"]) for name in ("polyu", "colour-hands")}
    rows = (
        (name, f"{len(each.failed)} of {each.images}", percent(each.eer)) for name, each in results.items()
    )
    print_table("Other sensors (tuning sets), poc fused", ["set", "refused", "EER"], rows)


def copies(_):
    rows = ((name, f"{share:.1%}") for name, share in palm_copies.measure(DATA / "casia-tune").items())
    print_table("Altered copies of casia-tune hands that match another photo", ["copy", "match"], rows)


def microseconds_a_pair(crops, matcher, score):
    """Time all the work that `evaluate` does for its pairs."""
    tegata.compare(*sorted(crops.glob("*/*"))[:2], cropped=True, matcher=matcher, score=score)  # compiles
    result = tegata.evaluate(crops, cropped=True, matcher=matcher, scores=[score])
    return result.seconds.compare / (result.genuine + result.impostor) * 1e6


def milliseconds_a_photo(function, photos):
    start = time.perf_counter()
    for photo in photos:
        function(photo)
    return (time.perf_counter() - start) / len(photos) * 1e3


def speed(options):
    with tempfile.TemporaryDirectory() as crops:
        tegata.crop(DATA / "casia-tune", crops)
        with on_cores(1):
            cv2.setNumThreads(1)
            textbook = run_yardstick(options.yardstick, "palm", crops)
            pairs = {name: microseconds_a_pair(Path(crops), name, "fused") for name in PAPER}
            photos = [read_photo(each.path).pixels for each in photos_of("casia-tune")[::8]]
            sift = milliseconds_a_photo(lambda photo: cv2.SIFT.create().detectAndCompute(photo, None), photos)
            region = milliseconds_a_photo(extract_region, photos)
    times = [(f"{name} fused, us a pair", textbook[f"{name}_fused_us"], ours) for name, ours in pairs.items()]
    times.append(("SIFT of a whole photo against finding its region, ms", sift, region))
    rows = ((job, f"{theirs:.1f}", f"{ours:.1f}", f"{theirs / ours:.1f}x") for job, theirs, ours in times)
    print_table("One core, casia-tune", ["job", "textbook", "Tegata", "ratio"], rows)


if __name__ == "__main__":
    run_parts(__doc__, accuracy, sensors, copies, speed)
