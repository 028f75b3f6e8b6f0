"""Fit the weights by which `poc` tells a shared mark from skin, and write them into the package.

    python benchmarks/fit_marks.py

Run it before `calibrate.py`. It uses the tuning sets, and other marks than `false_matches.py` does.
"""

from collections import defaultdict
from contextlib import suppress
from itertools import count, product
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
"""Of each set: the people who are given glasses, and those whose photo is changed."""

PEOPLE, GROUPS, GROUP = 100, 7, 9
"""From so many palms of each set, so many groups of this size are drawn for each mark."""

ACCOUNTS, KINDS = ("another photo", "a changed copy", "a still scene"), ("grain", "print", "glasses")

VISITS = [TuningSet(f"tongji-tune/{visit}", "palm", cropped=True, step=3) for visit in ("first", "second")]
"""Months lie between these, and the skin is mottled, so their genuine pairs come closest to grain."""

LEAST_SCORE = {"palm": 0.7, "face": 1.5}
"""Pairs under this match at no usual FMR, so they teach nothing."""

COST, WEAK, SAFE = 10, 2.2, 50
"""What a false match costs in genuine pairs where real ones are rare: among copies, and at scores under
`WEAK` with few lines. An account is not needed by a pair that may keep a score of `SAFE` without it."""

STRONG_COST = 0.3
"""What strong grain costs. It is plain enough to be caught anyway, and more would reject mottled skin."""

GIVEN = {"grain": (-8, -5, -4), "print": (-3, -5, -8), "glasses": (0, 0, 0)}
"""The factors of the last three signs, against another photo. The last counts against a still scene and a
copy too. They are set, and the fit sees no places, so that the others hold where a place is not known."""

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


def gather_unmarked():
    """Return the signs of genuine pairs, of changed copies, and of strangers in the same glasses."""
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
    return signs


def gather_marked():
    """Return the signs of still scenes and of strangers under marks. Each small group has its own mark."""
    signs, seeds = defaultdict(list), count(1000)
    for source in SCANNED_SETS:
        for whole in {False, not source.cropped}:
            scenes = scenes_of(source, PEOPLE, whole)
            for kind, make in [("grain", grains), ("print", prints)] * GROUPS:
                for mark in make(seed := next(seeds)).values():
                    group = RANDOM.choice(scenes, GROUP, replace=False)
                    signs[kind] += signs_of([scene.marked(mark).region for scene in group], "palm")
                    if seed % 3 == 0:
                        shots = [group[0].retaken(mark, RANDOM, tremor).region for tremor in (0, 0, 1)]
                        signs["a still scene"] += signs_of(shots, "palm")
    return signs


def log_odds(genuine, marked, costs, given):
    """Return the constant and the factors of a logistic regression, in which marked pairs have these costs.

    The last factors are given, since only some marks show those signs and a fit would lean on them.
    """
    signs, is_genuine = (
        np.vstack([genuine, marked])[:, : -len(given)],
        np.arange(len(genuine) + len(marked)) < len(genuine),
    )
    mean, deviation = signs.mean(axis=0), signs.std(axis=0)
    model = LogisticRegression(C=3, solver="newton-cholesky")
    costs = np.r_[np.ones(len(genuine)), np.broadcast_to(costs, len(marked))]
    factors = model.fit(((signs - mean) / deviation).astype(float), is_genuine, costs).coef_[0] / deviation
    return np.r_[model.intercept_[0] - factors @ mean, factors, given].round(2).tolist()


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


def allowed(pairs, weights):
    table = np.array([[*each.values()] for each in weights.values()], np.float32)
    return np.array([allowed_score(each, table) for each in pairs])


def fit(signs):
    """Fit the first account, and each later one on those of its pairs that are not yet safe."""
    weak = signs["grain"][:, 0] < np.log(WEAK)
    costs = {"grain": np.where(weak, COST, STRONG_COST), "print": 3, "glasses": 1}
    weights = {
        ACCOUNTS[0]: {
            kind: log_odds(signs[ACCOUNTS[0]], signs[kind], costs[kind], GIVEN[kind]) for kind in KINDS
        }
    }
    for account in ACCOUNTS[1:]:
        unsafe = signs[account][allowed(signs[account], weights) < SAFE]
        weights[account] = {
            kind: log_odds(unsafe, signs[kind], COST, (0, 0, GIVEN[kind][-1])) for kind in KINDS
        }
    return weights | {"bent skin": bent_skin(signs)}


def main():
    signs = {name: np.array(each) for name, each in (gather_unmarked() | gather_marked()).items()}
    write_json(WEIGHTS, weights := fit(signs))
    rows = ((name, len(pairs), np.sum(allowed(pairs, weights) > 1)) for name, pairs in signs.items())
    print_table("The pairs that were fitted", ["kind", "pairs", "taken for skin"], rows)


if __name__ == "__main__":
    main()
