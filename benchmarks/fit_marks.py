"""Fit the weights by which `poc` tells a shared mark from skin, and write them into the package.

    python benchmarks/fit_marks.py

Run it before `calibrate.py`. It uses the tuning sets, and other marks than `false_matches.py` does.
"""

from collections import defaultdict
from contextlib import suppress
from itertools import islice, product
from pathlib import Path

import cv2
import numpy as np
from calibrate import write_json
from common import print_table
from marks import GLASSES, as_pixels, grains, hard_shadow, prints
from scenes import resaved, scenes_of
from sklearn.linear_model import LogisticRegression
from tuning import ALTERATIONS, SCANNED_SETS, TUNING_SETS, TuningSet, moved, regions_of

import tegata.matching.poc
from tegata.errors import PhotoError
from tegata.matching.poc import PocMatcher, Searcher
from tegata.matching.poc.agreement import score_agreement
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.marks import SIGNS, allowed_score

WEIGHTS = Path(tegata.matching.poc.__file__).with_name("mark_weights.json")

STRANGERS, COPIES = 24, 16
"""Of each set: the people who are given each mark, and those whose photo is changed."""

ACCOUNTS, KINDS = ("another photo", "a changed copy", "a still scene"), ("grain", "print", "glasses")

VISITS = [TuningSet(f"tongji-tune/{visit}", "palm", cropped=True, step=3) for visit in ("first", "second")]
"""Months lie between these, and the skin is mottled, so their genuine pairs come closest to grain."""

LEAST_SCORE = {"palm": 0.7, "face": 1.5}
"""Pairs under this match at no usual FMR, so they teach nothing."""

BENT = 1.0, 0.1, 20
"""The logarithm of a high score, a margin, and the log odds for each unit beyond them: see `bent_skin`."""

RANDOM = np.random.default_rng(0)
CHANGES = [
    *ALTERATIONS.values(),
    lambda region: hard_shadow(region, RANDOM),
    lambda region: resaved(region, 25),
    lambda region: cv2.resize(region, (64, 64), interpolation=cv2.INTER_AREA),
    lambda region: as_pixels(cv2.GaussianBlur(region, (0, 0), 2) * 0.6 + RANDOM.normal(0, 2.5, region.shape)),
    lambda region: moved(cv2.resize(region, (160, 160)), RANDOM, *RANDOM.uniform(0, [15, 0.15, 0.2])),
]


def signs_of(regions, modality, share=1.0):
    """Return the signs of those pairs among the regions that score enough to matter."""
    templates = []
    for region in regions:
        with suppress(PhotoError):
            templates.append(PocMatcher().template(region))
    if len(templates) < 2:
        return []
    search, tried = Searcher(np.array(templates)), np.tri(len(templates), k=-1, dtype=bool)
    tried &= RANDOM.random(tried.shape) < share
    rows = zip(templates[1:], tried[1:], strict=True)
    signs = np.vstack([score_agreement(search(*row), make_layout())[1] for row in rows])
    return list(signs[signs.any(axis=1) & (signs[:, 0] > np.log(LEAST_SCORE[modality]))])


def by_identity(*sources):
    regions = defaultdict(list)
    for source in sources:
        for photo, region in regions_of(source):
            regions[photo.label].append(region)
    return list(regions.values())


def gather():
    """Return the signs of each of the `ACCOUNTS`, and of strangers under each of the `KINDS`."""
    signs = defaultdict(list)
    for sources in [[each] for each in TUNING_SETS if not each.name.startswith("tongji")] + [VISITS]:
        people, modality = by_identity(*sources), sources[0].modality
        for regions in people:
            signs["another photo"] += signs_of(regions, modality, share=min(16 / len(regions), 1))
        for regions, change in product(people[:COPIES], CHANGES):
            signs["a changed copy"] += signs_of([regions[0], change(regions[0])], modality)
            signs["another photo"] += (
                signs_of([regions[-1], change(regions[0])], modality) if regions[1:] else []
            )
        for wear in GLASSES.values() if modality == "face" else ():
            signs["glasses"] += signs_of([wear(regions[0]) for regions in people[:STRANGERS]], modality)
    for seed, source in enumerate(SCANNED_SETS):
        for whole in {False, not source.cropped}:
            scenes = scenes_of(source, STRANGERS, whole)
            for kind, marks in (("grain", grains(seed)), ("print", prints(seed))):
                for number, mark in enumerate(marks.values()):
                    signs[kind] += signs_of([scene.region(mark) for scene in scenes], "palm")
                    for scene in islice(scenes, number % 8, None, 8):
                        shots = [scene.retaken(mark, RANDOM, tremor) for tremor in (0, 0, 1)]
                        signs["a still scene"] += signs_of(shots, "palm")
    return {kind: np.array(each) for kind, each in signs.items()}


def log_odds(genuine, marked):
    """Return the constant and the factors of a logistic regression."""
    signs, is_genuine = np.vstack([genuine, marked]), np.arange(len(genuine) + len(marked)) < len(genuine)
    mean, deviation = signs.mean(axis=0), signs.std(axis=0)
    model = LogisticRegression(C=3, solver="newton-cholesky")
    factors = model.fit(((signs - mean) / deviation).astype(float), is_genuine).coef_[0] / deviation
    return np.r_[model.intercept_[0] - factors @ mean, factors].round(2).tolist()


def bent_skin(signs):
    """Return weights that clear a high score which lies further off a rigid pose than any mark's does.

    They are set, not fitted, so that such a pair is safe whatever a new sensor does to the other signs.
    The row against glasses asks for a score that they never reach.
    """
    high, margin, steepness = BENT
    score, off_rigid = (np.eye(len(SIGNS))[SIGNS.index(name)] for name in ("score", "off a rigid pose"))
    rows = {"glasses": np.r_[-max(high, (signs["glasses"] @ score).max() + margin), score]}
    for kind in ("grain", "print"):
        bends = signs[kind][signs[kind] @ score > high] @ (score + off_rigid)
        rows[kind] = np.r_[-bends.max() - margin, score + off_rigid]
    return {kind: (steepness * row).round(2).tolist() for kind, row in rows.items()}


def main():
    signs = gather()
    weights = {
        account: {kind: log_odds(signs[account], signs[kind]) for kind in KINDS} for account in ACCOUNTS
    }
    weights["bent skin"] = bent_skin(signs)
    write_json(WEIGHTS, weights)
    table = np.array([[*each.values()] for each in weights.values()], np.float32)
    rows = (
        (name, len(pairs), sum(allowed_score(each, table) > 1 for each in pairs))
        for name, pairs in signs.items()
    )
    print_table("The pairs that were fitted", ["kind", "pairs", "taken for skin"], rows)


if __name__ == "__main__":
    main()
