"""Refuse a palm whose lines cannot be read, and say what to change."""

import cv2
import numpy as np

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.regions.palm.hand import REGION, Hand
from tegata.regions.palm.parameters import PALM
from tegata.regions.palm.sampling import quantile


def check_in_view(hand: Hand, span: float) -> None:
    """Raise `PhotoError` unless the photo shows enough of the palm, whose span in its pixels is given."""
    if hand.outline.sees(hand.palm.place(REGION)).mean() < PALM.min_visible:
        raise PhotoError("the palm is cut off by the edge of the photo. Move the hand to the middle.")
    if span < PALM.min_span:
        raise PhotoError("the hand is too small to show its lines. Move it closer, or use a larger photo.")


def check_legible(region: Pixels) -> None:
    """Raise `PhotoError` unless the lines of the palm can be made out."""
    if np.mean(region >= PALM.white) > PALM.max_clipped:
        raise PhotoError("the palm is overexposed. Turn the flash off, or use less light.")
    if quantile(region, 0.5) < PALM.min_brightness:
        raise PhotoError("the palm is too dark. Put more light on it.")
    if _detail(region) < PALM.min_detail:
        raise PhotoError("the palm is too blurred to show its lines. Hold it still, and focus on it.")


def _detail(region: Pixels) -> float:
    """Return the contrast of the clearer lines, at the width of a crease, as a share of the brightness."""
    levels = np.log(region + np.float32(8))
    fine, coarse = (cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in (1.2, 2.4))
    return quantile(np.abs(fine - coarse)[::2, ::2], 0.9)
