"""Refuse a face that is of no use, and give advice on one that is too poor to enrol."""

from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from tegata._support.arrays import Floats, Pixels
from tegata.errors import PhotoError
from tegata.images import to_grey
from tegata.networks import Window
from tegata.regions.face.mesh import Mesh
from tegata.regions.face.parameters import FACE

_INNER_SIDE, _INNER_SPANS, _INNER_DROP = 64, 1.6, 0.425  # pixels, spans, and spans below the eyes
_DIRECTIONS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.arange(6) * np.pi / 6], np.float32)
_DOUBTFUL = 0.5


class Condition(NamedTuple):
    """How well a photo shows a face. `FaceParameters` gives the units."""

    overhang: float
    brightness: float
    span: float
    sharpness: float
    shadow: float


def measure(pixels: Pixels, face: Mesh) -> Condition:
    """Look at the face from the brows to the mouth."""
    (middle, across), points = face.eyes(), face.landmarks()
    window = Window(middle + 1j * _INNER_DROP * across, _INNER_SPANS * across)
    inner = to_grey(window.cut(pixels, _INNER_SIDE, extend=True)).astype(np.float32)
    overhang = np.maximum(-points, points - pixels.shape[1::-1]).max() / abs(across)
    brightness = float(np.sort(inner, axis=None)[inner.size * 9 // 10])
    shadow = float(np.mean(inner < FACE.shadow * brightness))
    return Condition(overhang, brightness, abs(across), _sharpness(inner), shadow)


def judge(face: Condition) -> tuple[float, str]:
    """Return the quality of a face and advice, which is "" if it is good enough. Raise if it is hopeless."""
    if face.overhang > FACE.overhang:
        raise PhotoError("the face is cut off by the edge of the photo. Show all of it, from brows to chin.")
    faults = (  # The dark and the small look blurred too, so they come first.
        (face.brightness, FACE.brightness, "the face is too dark. Take the photo in more light."),
        (face.span, FACE.span, "the face is too small. Move closer, or use a larger photo."),
        (face.sharpness, FACE.sharpness, "the face is blurred. Hold still, and let the camera focus."),
    )
    qualities = {advice: float(np.interp(value, steps, (0, _DOUBTFUL, 1))) for value, steps, advice in faults}
    advice = next((advice for advice, quality in qualities.items() if quality < _DOUBTFUL), "")
    if not (quality := min(qualities.values())):
        raise PhotoError(advice)
    return quality, advice


def _sharpness(inner: Floats) -> float:
    """Return how much steeper fine slopes are than coarse ones, in the direction that has lost most.

    It is a ratio, so neither the light nor the tone of the skin changes it.
    """
    fine, coarse = (_steepness(cv2.GaussianBlur(inner, (0, 0), sigma)) for sigma in FACE.sharpness_blurs)
    return float(np.sqrt(np.min(fine / np.maximum(coarse, 1e-9))))


def _steepness(image: MatLike) -> Floats:
    """Return the variance of the slope in each of the directions."""
    slopes = np.array([cv2.Sobel(image, -1, *axis, ksize=1).ravel() for axis in ((1, 0), (0, 1))])
    return (_DIRECTIONS @ slopes).var(axis=1)
