"""Compare the shading of a photo with a drawing of a face: a few dark and bright spots."""

from functools import cache

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from tegata._support.arrays import Floats, Pixels
from tegata.regions.face.parameters import FACE
from tegata.regions.face.pose import Pose, Pyramid, logarithm

# x, y, width, height (the sigmas) and brightness, in spans. Each spot has a mirror image.
_SPOTS = (
    (0.5, 0.0, 0.15, 0.06, -1.0),  # eye
    (0.45, -0.04, 0.24, 0.14, -0.5),  # socket
    (0.5, -0.27, 0.24, 0.055, -0.55),  # brow
    (0.55, 0.33, 0.22, 0.14, 0.35),  # cheek
    (0.0, 0.25, 0.08, 0.3, 0.25),  # ridge of the nose
    (0.17, 0.7, 0.11, 0.07, -0.5),  # nostril
    (0.18, 1.1, 0.2, 0.08, -0.45),  # mouth
)
_LEFT, _TOP, _BOTTOM = -0.85, -0.5, 1.35


def compare_shading(pyramid: Pyramid, pose: Pose, reach: int) -> tuple[Floats, Floats]:
    """Judge the pose shifted by up to `reach` pixels of the drawing each way.

    Returns:
        The (rows, columns) correlation with the drawing, and the (columns,) correlation of the face's two
        halves with each other.
    """
    span, drawing = FACE.drawing_span, _drawing()
    middle = complex(reach, reach) - complex(_LEFT, _TOP) * span
    features = _features(pyramid.sample(pose, span, middle, np.add(drawing.shape[::-1], 2 * reach)))
    faces = sliding_window_view(features[reach:-reach], drawing.shape[1], axis=1)
    symmetry = np.einsum("ysx,ysx->s", faces, faces[..., ::-1]) / (
        np.einsum("ysx,ysx->s", faces, faces) + 1e-6
    )
    return np.asarray(cv2.matchTemplate(features, drawing, cv2.TM_CCOEFF_NORMED)), symmetry


@cache
def _drawing() -> Floats:
    step = 1 / FACE.drawing_span
    x = np.arange(_LEFT, -_LEFT + step / 2, step)
    y = np.arange(_TOP, _BOTTOM, step)[:, None]
    spots = [
        brightness * np.exp(-(((x - side * across) / width) ** 2 + ((y - down) / height) ** 2) / 2)
        for across, down, width, height, brightness in _SPOTS
        for side in (-1, 1)
    ]
    return _detail(np.sum(spots, axis=0, dtype=np.float32))


def _features(view: Pixels) -> Floats:
    """Return the detail at an even contrast, whatever the skin's tone and the light."""
    light = logarithm(view)
    skin = light[len(light) // 3 : -len(light) // 3, light.shape[1] // 4 : -light.shape[1] // 4].mean()
    detail = _detail(np.minimum(light, skin + FACE.glare))
    return detail / (_blur(np.abs(detail), FACE.drawing_contrast) + FACE.faint)


def _detail(image: Floats) -> Floats:
    return image - _blur(image, FACE.drawing_shading)


def _blur(image: Floats, spans: float) -> Floats:
    sigma = spans * FACE.drawing_span
    return np.asarray(cv2.GaussianBlur(image, (2 * int(2 * sigma) + 1,) * 2, sigma))
