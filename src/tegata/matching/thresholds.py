"""From the false match rate (FMR) that a user asks for to a threshold."""

import math

import numpy as np

from tegata.errors import TegataError
from tegata.matching.base import Matcher
from tegata.matching.calibration import find_curve

HIGHEST_FMR = 0.1


def find_threshold(matcher: Matcher, score: str, modality: str, fmr: float) -> float | None:
    """Give the score that impostors reach at most `fmr` of the time, or None if that is not calibrated."""
    if not 0 < fmr <= HIGHEST_FMR:
        raise TegataError(
            f"the FMR must be a fraction above 0 and at most {HIGHEST_FMR}, such as 1e-4, not {fmr}"
        )
    curve = find_curve(modality, matcher.variant, score)
    if curve is None or math.log10(fmr) < min(curve):
        return None
    return float(np.float32(np.interp(math.log10(fmr), list(curve), list(curve.values()))))


def require_threshold(matcher: Matcher, score: str, modality: str, fmr: float) -> float:
    """Give the threshold for `fmr`, or refuse to decide."""
    threshold = find_threshold(matcher, score, modality, fmr)
    if threshold is not None:
        return threshold
    subject = f"the score {score} of {matcher.variant} on a {modality}"
    if curve := find_curve(modality, matcher.variant, score):
        raise TegataError(
            f"{subject} is calibrated down to an FMR of {10 ** min(curve):g}; ask for that or more"
        )
    raise TegataError(f"{subject} has no calibration, so it cannot decide; use the default matcher and score")
