"""Fit the crowding and the thresholds of the matcher `embedding`, and write them into the package.

    python benchmarks/face_calibration.py

`face_embedding.py` prints the proof. Nothing of any one photo or person is kept.
"""

from pathlib import Path
from typing import NamedTuple

import numpy as np
from calibrate import rounded_up, save_curves, write_json
from face_sets import MATCHER, flawed_sets, lfw_training_photos, tuning_sets
from scipy.optimize import minimize
from scipy.special import expit

from tegata._support.defaults import DEFAULT_FMR
from tegata.calibration import fitting
from tegata.matching.embedding import matcher
from tegata.matching.embedding.matcher import FAR, Crowding, shipped_crowding
from tegata.pipeline import Pipeline

MARGIN = 1.5
"""The threshold for an FMR is the one at which the worst tuning set has that FMR over this."""

FALSE_MATCH_COST = 1500
"""Against 1 for a false non-match. It puts the fit's threshold near that of the default FMR."""

GROUP_WEIGHT = 0.1
"""Of the strangers within each group of lfw's look-alikes, against 1 for a set and 2 for all of lfw."""

SOFTNESS = 0.07
"""Log distances over which a pair goes from accepted to refused, so that the rates have a slope."""

RESTRAINT = 0.03
"""The cost of the squared slopes, which keeps the fit from learning single people."""

CLOSEST = 50_000
"""Strangers' pairs of a set. The others never come near the threshold."""


class Pairs(NamedTuple):
    """Pairs of rows of `features`, log(distance / FAR) of each, and how many pairs they stand for."""

    features: np.ndarray
    first: np.ndarray
    second: np.ndarray
    distances: np.ndarray
    count: int


def pairs_of(faces, centre, genuine=False):
    faces = faces[faces.usable]
    people = np.unique(faces.labels, return_inverse=True)[1]
    first, second = np.nonzero(np.triu((people[:, None] == people) == genuine, 1))
    distances = np.log(np.maximum(1 - (faces.direction @ faces.direction.T)[first, second], 1e-9) / FAR)
    kept = np.argsort(distances)[:CLOSEST]
    features = np.column_stack([np.ones(len(people)), faces.direction - centre])
    return Pairs(features, first[kept], second[kept], distances[kept], len(distances))


def fit_directions(sets):
    """Return the crowding that gives the fewest errors under one threshold, within each set and group."""
    lfw = sets["lfw"][sets["lfw"].usable]
    centre = lfw.direction.mean(axis=0)
    weighted = [(faces, 2 if name == "lfw" else 1) for name, faces in sets.items()]
    weighted += [(faces, GROUP_WEIGHT) for faces in lfw.look_alikes()]
    total = sum(weight for _, weight in weighted)
    terms = [(pairs_of(faces, centre), -1, FALSE_MATCH_COST * weight / total) for faces, weight in weighted]
    terms.append((pairs_of(lfw, centre, genuine=True), 1, 1))

    def cost(slopes):
        value, gradient = RESTRAINT * slopes[1:] @ slopes[1:], 2 * RESTRAINT * np.append(0, slopes[1:])
        for (features, first, second, distances, count), side, weight in terms:
            logs = features @ slopes
            needed = np.exp(logs[first] + logs[second])  # The first slope stands for the threshold.
            wrongness = side * (distances + needed) / SOFTNESS
            wrong = expit(wrongness)
            # A stranger costs the more the deeper he gets in. A photo that fails is lost only once.
            errors, slope = (wrong, wrong * (1 - wrong)) if side > 0 else (np.logaddexp(0, wrongness), wrong)
            each = sum(np.bincount(rows, slope * needed, len(logs)) for rows in (first, second))
            value += weight / count * errors.sum()
            gradient += weight / count * side / SOFTNESS * each @ features
        return value, gradient

    slopes = minimize(cost, np.zeros(1 + len(centre)), jac=True, method="L-BFGS-B").x[1:]
    return Crowding(round(-float(centre @ slopes), 3), slopes.round(3), np.zeros(lfw.flaws.shape[1]))


def fit_flaws(crowding, flawed, threshold):
    """Raise the slope of each flaw until the strangers who share it keep to the default FMR."""
    slopes = np.zeros_like(crowding.flaws)
    for faces in flawed.values():
        flaw = faces.flaws.mean(axis=0).argmax()
        while np.mean(faces.all_pairs(crowding._replace(flaws=slopes))[1] >= threshold) > DEFAULT_FMR:
            slopes[flaw] += 0.05
            if slopes[flaw] > 3:
                raise SystemExit(f"Flaw {flaw} does not explain the false matches.")
    return crowding._replace(flaws=slopes.round(2))


def fit_thresholds(crowding, sets, rates):
    impostors = (faces.all_pairs(crowding)[1] for faces in sets.values())
    return rounded_up(fitting.fit_thresholds(impostors, rates, MARGIN, MATCHER.best_score), 4)


def fit_crowding(sets, flawed):
    crowding = fit_directions(sets)
    return fit_flaws(crowding, flawed, *fit_thresholds(crowding, sets, [DEFAULT_FMR]))


def flawed_training_sets():
    return flawed_sets(lfw_training_photos()[::5])


def main():
    sets = tuning_sets()
    crowding = fit_crowding(sets, flawed_training_sets())
    fitted = {name: np.asarray(value).tolist() for name, value in crowding._asdict().items()}
    write_json(Path(matcher.__file__).with_name("crowding.json"), fitted)
    shipped_crowding.cache_clear()
    thresholds = fit_thresholds(crowding, sets, 10.0**fitting.EXPONENTS).tolist()
    save_curves(Pipeline(MATCHER, "face"), {MATCHER.score_names[0]: thresholds})
    print(f"Thresholds at log10 FMR {fitting.EXPONENTS.tolist()}: {thresholds}")


if __name__ == "__main__":
    main()
