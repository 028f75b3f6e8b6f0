"""Fit the weights by which `poc` tells a shared mark from skin, and write them into the package.

    python benchmarks/fit_marks.py

Run it before `calibrate.py`. It uses the tuning sets, and other marks than `false_matches.py` does.
It takes about ten minutes.
"""

import warnings
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from pathlib import Path

import cv2
import numpy as np
from calibrate import write_json
from common import print_table
from marks import GLASSES, any_grain, any_print
from numpy.lib.recfunctions import structured_to_unstructured
from scenes import Scene, degraded, staged
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from tuning import TUNING_SETS, TuningSet, moved, regions_of

import tegata.matching.poc
from tegata._support.arrays import slices
from tegata._support.parallel import map_on_cores
from tegata.demo.hands import draw_palm
from tegata.errors import PhotoError
from tegata.matching.poc import PocMatcher
from tegata.matching.poc.marks import is_bent_skin, weigh
from tegata.matching.poc.parameters import MARKS
from tegata.matching.poc.scoring import score_tried
from tegata.matching.poc.signs import read_motion, read_pixels

WEIGHTS = Path(tegata.matching.poc.__file__).with_name("mark_weights.json")

VISITS = [TuningSet(f"tongji-tune/{visit}", "palm", cropped=True) for visit in ("first", "second")]
"""Months lie between these, and the skin is mottled, so their genuine pairs come closest to grain."""

SOURCES = [[each] for each in TUNING_SETS if not each.name.startswith("tongji")] + [VISITS]

DRAWS = 150
"""So often each set's people are drawn for each kind of pair."""

CROWD, CROWDS = 100, 42
"""Look-alikes are rare, so strangers also meet in so many groups of this size, under a faint mark."""

ENOUGH = 400
"""Pairs. Once so many of a group have agreed, its others are left."""

LEAST_SCORE = 0.7
"""Pairs under this match at no usual FMR, so they teach nothing."""

COSTS = {
    "another photo": 10,
    "degraded": 1,
    "a copy": 1,
    "misplaced": 3,
    "a still scene": 1,
    "grain": 8,
    "print": 2,
    "glasses": 2,
}
MARKED = "grain", "print", "glasses"

CROPPED_PRINT = 0.3
"""What print costs that was on whole photos before they were cropped. Little tells it from skin."""

UNITS, DECAY, STAGES = 24, 0.1, ((0.02, 40), (0.002, 10))
"""The size of the perceptron, the penalty on its weights, and the rates and rounds of its fit."""


def signs_of(kind, scenes):
    """Return tables of the signs of pairs among some scenes, each with a factor on its cost.

    Of strangers every pose counts, and of one person the first.
    """
    templates, found, seen, marked = [], [], set(), kind in MARKED
    for scene in scenes:
        with suppress(PhotoError):
            templates.append(scene.template(PocMatcher()))

    def record(agreements):
        pairs = list(zip(agreements.pairs.rows.tolist(), agreements.pairs.columns.tolist(), strict=True))
        kept = np.array([marked or each not in seen for each in pairs]) & (agreements.scores > LEAST_SCORE)
        seen.update(pairs)
        found.append((table := tabulate(agreements)[kept], 1))
        if scenes[0].anchors is not None:
            placeless = replace(agreements.pairs, references=agreements.pairs.references.copy())
            placeless.references["place"] = 0
            cropped = tabulate(agreements._replace(pairs=placeless))[kept]
            found.extend([(cropped, CROPPED_PRINT), (tiled(table), 1)] if kind == "print" else [(cropped, 1)])
        return agreements.scores * (not marked)

    each_pair = np.random.default_rng(0).permutation(np.argwhere(np.tri(len(templates), k=-1)))
    for part in slices(len(each_pair), ENOUGH):
        if len(seen) < ENOUGH:
            tried = np.zeros((len(templates),) * 2, bool)
            tried[*each_pair[part].T] = True
            score_tried(templates, np.array(templates), tried, record)
    return found


def tabulate(agreements):
    signs, poses = read_motion(agreements)
    signs |= read_pixels(agreements.pairs, poses)
    return np.rec.fromarrays(signs.values(), names=list(signs), formats=["f4"] * len(signs))


def gather_people():
    """Yield each set's modality and the regions of each of its people. Drawn palms stand for smooth skin."""
    for sources in SOURCES:
        regions = defaultdict(list)
        for photo, region in chain(*map(regions_of, sources)):
            regions[photo.label].append(region)
        yield sources[0].modality, list(regions.values())
    yield "palm", [[draw_palm(person, shot) for shot in range(3)] for person in range(500, 560)]


def some(items, count, random):
    return [items[each] for each in random.permutation(len(items))[:count]]


def shown(regions, whole, random):
    return list(staged(regions, random)) if whole else [Scene(each, None) for each in regions]


def draw_own(regions, whole, random):
    """Yield the kind and the scenes of groups that are all one person."""
    yield "another photo", shown(regions, whole, random)
    yield "degraded", shown([degraded(each, random) for each in regions], whole, random)
    first, again = shown(regions[:1] * 2, whole, random)
    yield "a copy", [first, again, replace(first, pixels=degraded(first.pixels, random))]
    # When the fingers move, so do the anchors of a palm that lies still.
    yield "a still scene", [first.retaken(np.copy, random, 0, random.uniform(0.5, 6)) for _ in range(3)]
    square = cv2.resize(regions[0], (160, 160))
    moves = random.uniform(0, [15, 0.15, 0.3]) * (random.random(3) < 0.6)
    yield "a copy", shown([square, moved(square, random, *moves)], False, random)


def draw_marked(people, kind, whole, random):
    """Yield the same for strangers under one mark, and for a hand that lies still under it."""
    mark, count = (any_grain(random), 9) if kind == "grain" else (any_print(random), 11 if whole else 6)
    regions = [some(each, 1, random)[0] for each in some(people, count, random)]
    if len(regions) < count:  # Turned over, a palm is a stranger to itself.
        regions += [each[:, ::-1].copy() for each in regions]
    if random.random() < 0.25:
        regions = [degraded(each, random) for each in regions]
    scenes, noisy = shown(regions, whole, random), random.random() < 0.5
    yield kind, [each.retaken(mark, random) if noisy else each.marked(mark) for each in scenes]
    if kind == "grain":  # Under bold print, a still hand and a stranger look the same.
        yield "a still scene", [scenes[0].retaken(mark, random, tremor) for tremor in (0, 0, 1)]


def draw_crowd(people, kind, whole, random):
    mark, strength = (any_grain if kind == "grain" else any_print)(random), random.uniform(0.15, 1)
    scenes = shown([some(each, 1, random)[0] for each in some(people, CROWD, random)], whole, random)
    return kind, [
        each.marked(lambda pixels: cv2.addWeighted(mark(pixels), strength, pixels, 1 - strength, 0))
        for each in scenes
    ]


def draw_groups(people, modality, random):
    for regions in people:
        yield "another photo", shown(regions, False, random)
    for draw in range(CROWDS if modality == "palm" and len(people) >= CROWD else 0):
        yield draw_crowd(people, MARKED[draw % 2], draw % 3 == 0, random)
    for draw in range(DRAWS if modality == "palm" else DRAWS // 3):
        whole = modality == "palm" and draw % 3 > 0
        yield from draw_own(some(some(people, 1, random)[0], 4, random), whole, random)
        if modality == "palm":
            yield from draw_marked(people, "grain", whole, random)
            yield from draw_marked(people, "print", whole, random)
            yield from draw_marked(people, "print", True, random)
        else:
            (wear,) = some(list(GLASSES.values()), 1, random)
            faces = [wear(some(each, 1, random)[0]) for each in some(people, 16, random)]
            yield "glasses", shown(faces, False, random)


def draw_misplaced(people, modality, random):
    """Yield a palm's regions as a careless cut would give them: far shifted, with black where they end."""
    for _ in range(DRAWS if modality == "palm" else 0):
        squares = [cv2.resize(each, (160, 160)) for each in some(some(people, 1, random)[0], 2, random)]
        moves = (
            random.uniform([0, 0, 0.15], [15, 0.15, 0.32], (2, 3))
            * np.c_[random.random((2, 2)) < 0.4, [1, 1]]
        )
        for square, move in zip(squares, moves, strict=False):
            yield "misplaced", shown([squares[0], moved(square, random, *move)], False, random)


def gather(draws=(draw_groups, draw_misplaced)):
    """Return the signs of all pairs, and of each its kind, its cost and its group."""
    sets = list(gather_people())
    groups = chain.from_iterable(
        draw(people, modality, np.random.default_rng(seed))
        for draw in draws
        for seed, (modality, people) in enumerate(sets)
    )
    tables, about = [], []
    for group, (kind, found) in enumerate(map_on_cores(lambda each: (each[0], signs_of(*each)), groups)):
        for table, factor in found:
            tables.append(table)
            about += [(kind, COSTS[kind] * factor, group)] * len(table)
    return np.concatenate(tables), *map(np.array, zip(*about, strict=True))


def tiled(signs):
    """Return some of the pairs in whole photos, as if their print fitted a tile further on."""
    signs = signs[::3].copy()
    signs[["with the camera", "move"]] = 0, np.log(MARKS.moves[1])
    return signs


def fit(signs, kinds, costs):
    """Return the weights, as `weigh` takes them."""
    table = structured_to_unstructured(signs)
    mean, deviation = table.mean(axis=0), table.std(axis=0)
    model = MLPClassifier([UNITS], alpha=DECAY, batch_size=1024, random_state=0, warm_start=True)
    for rate, rounds in STAGES:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            model.set_params(
                learning_rate_init=rate, max_iter=rounds, n_iter_no_change=sum(n for _, n in STAGES)
            )
            model.fit((table - mean) / deviation, ~np.isin(kinds, MARKED), costs)
    factors, gains = (
        each.astype(float).round(3) for each in (model.coefs_[0] / deviation[:, None], model.coefs_[1])
    )
    return {
        "signs": dict(zip(signs.dtype.names, factors.tolist(), strict=True)),
        "offsets": (model.intercepts_[0] - mean @ factors).round(3).tolist(),
        "gains": gains.ravel().tolist(),
        "constant": round(model.intercepts_[1].item(), 3),
    }


def taken_for_skin(signs, weights):
    return is_bent_skin(signs) | (weigh(signs, weights) > 0)


def main():
    signs, kinds, costs, groups = gather()
    unseen = np.zeros(len(signs), bool)
    for part in range(3):
        held = groups % 3 == part
        unseen[held] = taken_for_skin(signs[held], fit(signs[~held], kinds[~held], costs[~held]))
    write_json(WEIGHTS, fit(signs, kinds, costs))
    counted = signs["score"] > 0
    rows = ((kind, np.sum(own := counted & (kinds == kind)), np.sum(unseen[own])) for kind in COSTS)
    print_table(
        "Pairs that score over 1, each judged by a fit without its group",
        ["kind", "pairs", "taken for skin"],
        rows,
    )


if __name__ == "__main__":
    main()
