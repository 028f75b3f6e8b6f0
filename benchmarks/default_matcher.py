"""The default matcher on every set: error rates, what its own threshold does, and its speed.

    python benchmarks/default_matcher.py [accuracy] [tolerance] [steps] [speed]

All parts together take about ten minutes on two cores.
"""

import tempfile
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from timeit import repeat, timeit

import cv2
import numpy as np
from agreement_steps import steps
from common import DATA, on_cores, percent, photos_of, print_table, run_parts, run_yardstick
from palm_paper import microseconds_a_pair
from threadpoolctl import threadpool_limits
from tuning import CASIA, moved, regions_of, samples_of

import tegata
from tegata._support.defaults import DEFAULT_FMR
from tegata.matching import create_matcher
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.search import Places, search_widely


@contextmanager
def folder_of(name, people):
    """Make a folder that links to some people of a set."""
    with tempfile.TemporaryDirectory() as folder:
        for label in {photo.label for photo in photos_of(name, people)}:
            Path(folder, label).symlink_to(DATA / name / label)
        yield folder


def evaluations():
    yield "casia", tegata.evaluate(DATA / "casia")
    with folder_of("casia", range(101, 302)) as folder:
        yield "casia, people 101-301", tegata.evaluate(folder)
    first, second = DATA / "tongji-test/first", DATA / "tongji-test/second"
    yield "tongji-test, first visit against second", tegata.evaluate(first, probes=second, cropped=True)
    with folder_of("knuckles", range(31, 1000)) as folder:
        yield "knuckles, people from 31", tegata.evaluate(folder, cropped=True)
    yield "polyu (tuning)", tegata.evaluate(DATA / "polyu")


def accuracy(_):
    def row(name, result):
        rates = result.eer, result.fnmr_at_fmr[DEFAULT_FMR]
        decided = f"{result.decisions.fmr:.1e}", percent(result.decisions.frr)
        pairs = f"{result.genuine + result.impostor:,}"
        return name, f"{len(result.failed)} of {result.images:,}", pairs, *map(percent, rates), *decided

    header = ["set", "refused", "pairs", "EER", "FNMR at FMR 1e-4", "decided: FMR", "decided: FRR"]
    print_table("The default matcher", header, (row(*each) for each in evaluations()))


def bent(region, random):
    y, x = np.mgrid[:160, :160] + 5 * np.sin(
        np.mgrid[:160, :160][::-1] / 25 + random.uniform(0, 7, (2, 1, 1))
    )
    return cv2.remap(region, np.float32(x), np.float32(y), cv2.INTER_LINEAR)


CHANGES = {
    "none": lambda region, _: region,
    "turned 15 degrees": lambda region, random: moved(region, random, angle=15),
    "scaled 15%": lambda region, random: moved(region, random, scale=0.15),
    "shifted a fifth": lambda region, random: moved(region, random, shift=0.2),
    "bent by 5 pixels": bent,
    "blurred, sigma 3": lambda region, _: cv2.GaussianBlur(region, (0, 0), 3),
    "turned, scaled and shifted, each by up to that": lambda region, random: moved(
        region, random, *random.uniform(0, [15, 0.15, 0.2])
    ),
    "turned, scaled and shifted, each by all of that": lambda region, random: moved(
        region, random, 15, 0.15, 0.2
    ),
}


def tolerance(_):
    regions, random = regions_of(CASIA), np.random.default_rng(0)
    pairs = [(a, b) for (first, a), (second, b) in pairwise(regions) if first.label == second.label][::2]

    def share(change):
        return np.mean([tegata.compare(a, change(b, random), cropped=True).match for a, b in pairs])

    rows = ((name, f"{share(change):.1%}") for name, change in CHANGES.items())
    print_table(
        f"Changed casia-tune regions that match another photo, of {len(pairs)}", ["change", "match"], rows
    )


def speed(options):
    with tempfile.TemporaryDirectory() as crops:
        tegata.crop(DATA / CASIA.name, crops)
        with on_cores(2):
            two = microseconds_a_pair(Path(crops), "poc", "agreement")
        with on_cores(1):
            one = microseconds_a_pair(Path(crops), "poc", "agreement")
            textbook = run_yardstick(options.yardstick, "palm", crops)["poc_count_us"]
            search, blas = multiply_adds_a_second()
    rows = [
        ("textbook POC count, one core", f"{textbook:.0f} us a pair", ""),
        ("agreement, one core", f"{one:.1f} us a pair", f"{textbook / one:.0f}x the textbook"),
        ("agreement, two cores", f"{two:.1f} us a pair", f"{one / two:.2f}x one core"),
        ("NumPy's float32 matrix product", f"{blas / 1e9:.0f}G multiply-adds a second", ""),
        (
            "the coarse search, with its argmax",
            f"{search / 1e9:.0f}G multiply-adds a second",
            f"{search / blas:.1f}x NumPy",
        ),
    ]
    print_table("All pairs of casia-tune", ["job", "measured", "ratio"], rows)


def multiply_adds_a_second():
    """Return the rates of the coarse search and of BLAS, on one thread."""
    matcher = create_matcher()
    templates = np.array([sample.template for sample in samples_of(matcher, regions_of(CASIA))])
    work = 50 * len(templates) * make_layout().in_reach.members.size * 2 * POC.coarse.frequencies
    spectra, everyone = templates["coarse_spectra"].copy(), np.arange(len(templates))
    textures = templates["coarse_texture"][:50]
    search = work / timeit(
        lambda: [search_widely(spectra, everyone, Places.of(each)) for each in textures], number=1
    )
    square = np.ones((2048, 2048), np.float32)
    with threadpool_limits(1):
        return search, 2048**3 / min(repeat(lambda: square @ square, number=1, repeat=3))


if __name__ == "__main__":
    run_parts(__doc__, accuracy, tolerance, steps, speed)
