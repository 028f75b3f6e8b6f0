"""From the false match rate (FMR) that a user asks for to a threshold."""

import math

import numpy as np

from tegata.errors import TegataError
from tegata.matching.base import Matcher
from tegata.matching.calibration import find_curve

HIGHEST_FMR = 0.1


def check_fmr(fmr: float) -> None:
    """Refuse an FMR that no matcher offers."""
    if not 0 < fmr <= HIGHEST_FMR:
        raise TegataError(
            f"An FMR of {fmr} is out of range. Give a fraction such as 1e-4, up to {HIGHEST_FMR}."
        )


def find_threshold(
    matcher: Matcher, score: str, modality: str, fmr: float, attempts: int = 1
) -> float | None:
    """Give the threshold for an FMR, or None if that is not calibrated.

    Args:
        fmr: How often an impostor may be accepted.
        attempts: How many scores an impostor gets, of which the best counts. They share the FMR.
    """
    check_fmr(fmr)
    curve, exponent = find_curve(modality, matcher.variant, score), math.log10(fmr) - math.log10(attempts)
    if curve is None or exponent < min(curve) - 1e-9:
        return None
    return float(np.float32(np.interp(exponent, list(curve), list(curve.values()))))


def require_threshold(matcher: Matcher, score: str, modality: str, fmr: float, attempts: int = 1) -> float:
    """Give the threshold for an FMR, or refuse to decide."""
    threshold = find_threshold(matcher, score, modality, fmr, attempts)
    if threshold is not None:
        return threshold
    subject = f"The score {score} of {matcher.variant} on a {modality}"
    if curve := find_curve(modality, matcher.variant, score):
        lowest = 10 ** min(curve) * attempts
        raise TegataError(f"{subject} is calibrated down to an FMR of {lowest:g} here. Ask for that or more.")
    raise TegataError(
        f"{subject} has no calibration, so it cannot decide. Use the default matcher and score."
    )
