"""Tell whether two regions agree because of a mark that lies on both: grain, specks, print or glasses.

No one sign is enough, since a hand can lie still and skin can be mottled. So the signs are weighed together.
"""

import json
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

from tegata._support.arrays import Flags, Floats
from tegata.matching.poc.agreement import Agreements
from tegata.matching.poc.parameters import MARKS
from tegata.matching.poc.signs import Signs, read_motion, read_pixels


def allowed_scores(found: Agreements) -> Floats:
    """Give the highest score that each pair may keep: the odds that it shows skin, and not a mark."""
    signs, poses = read_motion(found)
    allowed = found.scores.copy()
    if len(doubtful := np.flatnonzero(~is_bent_skin(signs))):
        signs = {name: each[doubtful] for name, each in signs.items()}
        log_odds = weigh(signs | read_pixels(found.pairs[doubtful], poses[doubtful]), _shipped_weights())
        allowed[doubtful] = np.exp(np.minimum(log_odds, 10))
    return allowed


def is_bent_skin(signs: Signs) -> Flags:
    """Tell which pairs score high although they lie further off a rigid pose than any mark does.

    They are safe whatever a new sensor does to the other signs.
    """
    high = signs["score"] > np.log(MARKS.high_score)
    return high & (signs["score"] + signs["off a rigid pose"] > np.log(MARKS.most_bent))


def weigh(signs: Signs, weights: dict[str, Any]) -> Floats:
    """Give the log odds by a perceptron with one layer of rectified units, as `fit_marks.py` writes it.

    Args:
        weights: Each unit's factor for each of the "signs", its "offsets" and "gains", and a "constant".
    """
    units = sum(np.outer(signs[name], factors) for name, factors in weights["signs"].items())
    active = np.maximum(units + np.array(weights["offsets"]), 0)
    return (active * weights["gains"]).sum(axis=1) + weights["constant"]


@cache
def _shipped_weights() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("mark_weights.json").read_bytes())
