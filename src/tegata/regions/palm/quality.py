"""Judge how likely a palm is to match, and say what to change.

Each measure of the photo gives a chance that it does no harm. The quality is the product of these chances,
and the advice is about the least of them.
"""

import math

import cv2
import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.errors import PhotoError
from tegata.regions.palm.axes import REGION, Axes
from tegata.regions.palm.landmarks import THUMB, TIPS, Landmarks
from tegata.regions.palm.parameters import LIMITS, PALM_FRAMING, QUALITY, Limit
from tegata.regions.sampling import quantile, within

_BLURRED = "the palm is too blurred to show its lines. Hold it still, and focus on it."
_DARK = "the palm is too dark. Put more light on it."
_CUPPED = "the hand is cupped. Hold it flat, with the fingers straight and the thumb out."
_ADVICE = {
    "visible": "the palm is cut off by the edge of the photo. Move the hand to the middle.",
    "span": "the hand is too far away, and too small to show its lines. Come closer.",
    "clipped": "the palm is overexposed. Turn the flash off, or use less light.",
    "brightness": _DARK,
    "detail": _BLURRED,
    "sharpness": _BLURRED,
    "noise": _DARK,
    "streak": "the palm is smeared by movement. Hold the hand and the camera still.",
    "reach": _CUPPED,
    "thumb": _CUPPED,
    "skew": "the palm is seen at a slant. Hold it square to the camera.",
}
_COARSE = "the photo is too coarse: the palm is too small to show its lines. Use a photo with more pixels."
_BACKLIT = "the palm is backlit. Turn so that the light falls on it, and not into the camera."


def judge(pixels: Pixels, axes: Axes, hand: Landmarks | None) -> tuple[float, str]:
    """Return the quality of a palm from 0 to 1, and advice if it is poor.

    Args:
        hand: Its landmarks, if they can be trusted to the tips of the fingers.

    Raises:
        PhotoError: Matching is hopeless.
    """
    measures = _measure_region(pixels, axes) | (_measure_pose(pixels, hand) if hand else {})
    for name, value in measures.items():
        if _is_hopeless(value, LIMITS[name]):
            raise PhotoError(_advise(name, measures, pixels))
    chances = {name: _chance(value, LIMITS[name]) for name, value in measures.items()}
    quality, worst = math.prod(chances.values()), min(chances, key=chances.__getitem__)
    return quality, _advise(worst, measures, pixels) if quality < QUALITY.fair else ""


def _measure_region(pixels: Pixels, axes: Axes) -> dict[str, float]:
    """Causes come before their effects: a tiny or overexposed palm lacks detail too."""
    region = PALM_FRAMING.cut(pixels, axes.anchors())
    levels = np.log(region + np.float32(8))
    bands = np.diff([cv2.GaussianBlur(levels, (0, 0), sigma) for sigma in QUALITY.line_widths], axis=0)
    lines, shading = (quantile(np.abs(band[::2, ::2]), 0.9) for band in bands)
    return {
        "visible": float(within(pixels, axes.place(REGION)).mean()),
        "span": abs(axes.across),
        "clipped": float(np.mean(region >= QUALITY.white)),
        "brightness": quantile(region, 0.5),
        "detail": lines,
        **dict.fromkeys(("sharpness", "noise"), lines / max(shading, 1e-9)),
        "streak": _one_sidedness(bands[0]),
    }


def _one_sidedness(band: Floats) -> float:
    """Give 0 if slopes run every way, and 1 if one way. A shadow's edge counts no more than a crease."""
    down, across = np.array(np.gradient(band))[:, ::2, ::2]
    steepness = np.hypot(across, down)
    doubled = np.square((across + 1j * down) / np.maximum(steepness, quantile(steepness, 0.5) + 1e-9))
    return float(abs(doubled.sum()) / (np.abs(doubled).sum() + 1e-9))


def _measure_pose(pixels: Pixels, hand: Landmarks) -> dict[str, float]:
    """A tip beyond the edge of the photo is a guess, but it does not cover the palm."""
    axes, seen = hand.axes, within(pixels, hand.points)
    thumb = ((hand.points[THUMB[-1]] - axes.origin) / axes.across).real * (-1 if hand.side == "left" else 1)
    return {
        "reach": hand.reaches[seen[TIPS]].min(initial=1),
        "thumb": thumb if seen[THUMB[-1]] else math.inf,
        "skew": hand.skew,
    }


def _is_hopeless(value: float, limit: Limit) -> bool:
    return limit.hopeless is not None and (value - limit.hopeless) / limit.width < 0


def _chance(value: float, limit: Limit) -> float:
    return (1 + math.tanh((value - limit.half) / limit.width / 2)) / 2


def _advise(fault: str, measures: dict[str, float], pixels: Pixels) -> str:
    """Name the cause of a fault. Lines are lost to too few pixels and to backlight, as well as to blur."""
    is_soft, (dim, contrast) = _ADVICE[fault] == _BLURRED, QUALITY.backlit
    if fault == "span" or (is_soft and measures["span"] < PALM_FRAMING.span / 2):
        return _COARSE if measures["span"] > QUALITY.near * min(pixels.shape[:2]) else _ADVICE["span"]
    if (is_soft or _ADVICE[fault] == _DARK) and measures["brightness"] < dim:
        surroundings = quantile(pixels[::8, ::8], 0.9)
        if surroundings > max(contrast * measures["brightness"], dim):
            return _BACKLIT
    return _ADVICE[fault]
