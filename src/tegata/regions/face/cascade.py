"""Run the frontal face cascade that scikit-image ships, which was trained for OpenCV.

Its features are multi-block local binary patterns (Liao et al., 2007). scikit-image's own runner merges the
windows that pass into whole-pixel boxes; the finder needs each window, and many more of them in the time.
"""

from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np

from tegata._support.arrays import Floats, Integers, Pixels
from tegata._support.compiling import kernel
from tegata.errors import TegataError

WINDOW = 24
"""Pixels: the side of the square that the cascade judges."""


class Cascade(NamedTuple):
    """Boosted stages of features. A window passes if each stage's weights add up to its threshold.

    Attributes:
        blocks: (features, 4): x, y, width and height of the first of a feature's 3x3 blocks.
        weights: (features, 256): what a feature adds for each pattern.
        ends: (stages,): the feature before which each stage ends.
        thresholds: (stages,).
    """

    blocks: Integers
    weights: Floats
    ends: Integers
    thresholds: Floats


def scan(grey: Pixels, stride: int = 1) -> Floats:
    """Return the (n, 2) centres of the windows that look like a face, trying one window in `stride`."""
    sums = np.asarray(cv2.integral(grey), np.int32)
    blocks, weights, ends, thresholds = load_cascade()
    x, y, width, height = blocks.T[..., None, None]
    corners = (y + height * np.arange(4)[:, None]) * sums.shape[1] + x + width * np.arange(4)
    passed = _scan(sums, corners.reshape(-1, 16).astype(np.uint32), weights, ends, thresholds, stride)
    return np.argwhere(passed)[:, ::-1] + (WINDOW - 1) / 2


@cache
def load_cascade() -> Cascade:
    """Read the cascade from scikit-image's files, without the cost of importing it."""
    package = find_spec("skimage")
    if package is None or package.origin is None:
        raise TegataError("faces are found with a file of scikit-image, which is missing. Install it.")
    root = ElementTree.parse(Path(package.origin).parent / "data" / "lbpcascade_frontalface_opencv.xml")

    def numbers(tag: str) -> Floats:
        return np.array([(node.text or "").split() for node in root.iterfind(f".//{tag}")], float)

    nodes, leaves = numbers("internalNodes").astype(np.int64), numbers("leafValues")
    patterns = np.arange(256)
    chosen = nodes[:, 3 + patterns // 32] >> patterns % 32 & 1
    return Cascade(
        blocks=numbers("rect").astype(np.int64)[nodes[:, 2]],
        weights=np.ascontiguousarray(np.where(chosen, leaves[:, :1], leaves[:, 1:]), np.float32),
        ends=np.cumsum(numbers("stages/_/maxWeakCount")).astype(np.uint32),
        thresholds=numbers("stageThreshold").ravel() - 1e-5,  # a sum can equal its threshold but for rounding
    )


@kernel
def _scan(
    sums: Integers, corners: Integers, weights: Floats, ends: Integers, thresholds: Floats, stride: int
) -> Pixels:
    """Mark the top left corner of each window that passes, given the integral image."""
    flat = sums.ravel()
    passed = np.zeros(sums.shape, np.uint8)
    for y in range(sums.shape[0] - WINDOW):
        for x in range(y % stride, sums.shape[1] - WINDOW, stride):
            origin = np.uint32(y * sums.shape[1] + x)
            start = np.uint32(0)
            for stage in range(len(ends)):
                total = 0.0
                for feature in range(start, ends[stage]):
                    total += weights[feature, _pattern(flat, origin, corners, feature)]
                if total < thresholds[stage]:
                    break
                start = ends[stage]
            else:
                passed[y, x] = 1
    return passed


@kernel
def _pattern(sums: Integers, origin: np.uint32, corners: Integers, feature: int) -> int:
    """Return a bit for each outer block, clockwise from the top left: is it as bright as the middle one?"""

    def block(corner: int) -> int:
        above = sums[origin + corners[feature, corner + 1]] - sums[origin + corners[feature, corner]]
        return (
            sums[origin + corners[feature, corner + 5]] - sums[origin + corners[feature, corner + 4]] - above
        )

    middle = block(5)
    pattern = 0
    for corner in (0, 1, 2, 6, 10, 9, 8, 4):
        pattern = 2 * pattern + (block(corner) >= middle)
    return pattern
