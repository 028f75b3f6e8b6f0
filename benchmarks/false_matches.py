"""What must not make strangers match under the default matcher, and what must not part one person's photos.

    python benchmarks/false_matches.py [marks] [glasses] [junk] [mirrors] [--people 150]

`fit_marks.py` has not seen these palms, marks or noises. It has seen the glasses, on the first 24 people of
each set. All parts together take about ten minutes on two cores.
"""

import math
from collections import Counter
from contextlib import suppress
from functools import cache

import numpy as np
from common import percent, print_table, run_parts
from junk import variants
from marks import GLASSES, deep_scratches, grains, prints
from scenes import Scene, resaved, scenes_of
from tuning import SCANNED_SETS, TUNING_SETS, TuningSet, regions_of

from tegata._support.defaults import DEFAULT_FMR
from tegata._support.parallel import map_on_cores
from tegata.errors import PhotoError
from tegata.matching import create_matcher
from tegata.pipeline import Pipeline

MATCHER = create_matcher("poc")
SEED = 101
RETAKEN = 20
"""How many of the people are also photographed a second time under each mark."""

CASIA = TuningSet("casia", "palm", cropped=False, people=range(101, 302))
SOURCES = {
    "casia, whole": (CASIA, True),
    "casia, regions": (CASIA, False),
    "tongji-test": (TuningSet("tongji-test/first", "palm", cropped=True), False),
    "knuckles": (TuningSet("knuckles", "palm", cropped=True, people=range(31, 1000)), False),
}


@cache
def threshold(modality="palm", fmr=DEFAULT_FMR):
    return Pipeline(MATCHER, modality).decider(fmr).threshold()


def template_of(region):
    with suppress(PhotoError):
        return region.template(MATCHER) if isinstance(region, Scene) else MATCHER.template(region)


def templates_of(regions):
    return list(map_on_cores(template_of, regions))


def scores_of(probes, references):
    """Return (probes, references) scores under the diagonal. Others, and those of refused regions, are 0."""
    columns = np.flatnonzero([each is not None for each in references])
    stack = MATCHER.references([references[column] for column in columns], [""] * len(columns))

    def score(row):
        scores, earlier = np.zeros(len(references), np.float32), columns[columns < row]
        if probes[row] is not None:
            scores[earlier] = MATCHER.score([probes[row]], stack[: len(earlier)], ["agreement"]).ravel()
        return scores

    return np.array(list(map_on_cores(score, range(len(probes)))))


def count_matches(firsts, seconds):
    pairs = zip(firsts, templates_of(seconds), strict=False)
    return sum(scores_of([None, second], [first]).max() >= threshold() for first, second in pairs)


def marks(options):
    random, every = np.random.default_rng(SEED), grains(SEED) | prints(SEED) | deep_scratches(SEED)
    for title, (source, whole) in SOURCES.items():
        scenes, later = scenes_of(source, options.people, whole), scenes_of(source, RETAKEN, whole, shot=1)

        def row(name, mark, scenes=scenes, later=later):
            marked, few = [scene.marked(mark) for scene in scenes], scenes[:RETAKEN]
            templates = templates_of(marked)
            scores = scores_of(templates, templates)
            seconds = (
                [scene.marked(lambda pixels: resaved(pixels, 70)) for scene in marked[:RETAKEN]],
                [scene.retaken(mark, random) for scene in few],
                [scene.retaken(mark, random, tremor=1) for scene in few],
                [scene.marked(mark) for scene in later],
            )
            matched = (count_matches(templates, each) for each in seconds)
            refused = sum(each is None for each in templates)
            return name, refused, np.sum(scores >= threshold()), f"{scores.max():.2f}", *matched

        print_table(
            f"{title}: {math.comb(len(scenes), 2):,} pairs of strangers, threshold {threshold():.2f}, "
            f"and of {RETAKEN} palms those that match a second photo",
            [
                "mark",
                "refused",
                "strangers pass",
                "highest",
                "re-saved",
                "still",
                "moved a pixel",
                "held anew",
            ],
            (row(*each) for each in ({"none": np.copy} | every).items()),
        )


def glasses(_):
    for source in (each for each in TUNING_SETS if each.name in ("london", "orl")):
        photos, regions = zip(*regions_of(source)[:204], strict=True)
        same = np.equal.outer(*[[photo.label for photo in photos]] * 2)

        def row(name, wear, regions=regions, same=same):
            worn = templates_of(map(wear, regions))
            matched = scores_of(worn, worn) >= threshold("face")
            return name, matched[np.tril(~same)].sum(), percent(matched[np.tril(same, -1)].mean())

        print_table(
            f"{source.name}: everyone in the same glasses, {np.tril(~same).sum():,} pairs of strangers",
            ["glasses", "strangers pass", "genuine pairs match"],
            (row(*each) for each in ({"none": np.copy} | GLASSES).items()),
        )


def junk(_):
    every = list(variants(SEED))
    names, images = zip(*every, strict=True)
    names, kept = zip(
        *(each for each in zip(names, templates_of(images), strict=True) if each[1] is not None), strict=True
    )
    matched = np.sum(scores_of(kept, kept) >= threshold(), axis=1)
    print_table(
        f"{len(every):,} images of nobody",
        ["pattern", "variants", "not refused", "pairs that match"],
        (
            (name, count, names.count(name), matched[np.array(names) == name].sum())
            for name, count in Counter(name for name, _ in every).items()
        ),
    )


def mirrors(options):
    def row(source):
        photos, regions = zip(*regions_of(source)[: 4 * options.people], strict=True)
        labels = np.array([photo.label for photo in photos])
        same, owners = np.equal.outer(labels, labels), np.char.partition(labels, "_")[:, 0]
        other_hand = np.equal.outer(owners, owners) & ~same
        cells, plain = [], templates_of(regions)
        for probes in (plain, templates_of(map(np.fliplr, regions))):
            matched = scores_of(probes, plain) >= threshold()
            cells += [percent(matched[np.tril(same, -1)].mean()), matched[np.tril(~same)].sum()]
        return source.name, np.tril(~same).sum(), np.tril(other_hand).sum(), *cells

    print_table(
        "Mirrored regions of the tuning sets. Strangers include a person's other palm or fingers",
        [
            "set",
            "strangers",
            "of one person",
            "plain: match",
            "strangers pass",
            "mirrored: match",
            "strangers pass",
        ],
        (row(source) for source in SCANNED_SETS),
    )


if __name__ == "__main__":
    run_parts(__doc__, marks, glasses, junk, mirrors, people=150)
