"""Brushes for synthetic images. All of them return float32 maps of shape (height, width)."""

from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from tegata._support.arrays import Floats, Integers

_FRACTION_BITS = 4


def stroke(shape: Sequence[int], paths: Floats) -> Floats:
    """Return thin lines of 1 on 0 through (paths, n, 2) points."""
    ink = np.zeros(shape, np.uint8)
    cv2.polylines(ink, list(_fixed_point(paths)), False, 255, 1, cv2.LINE_AA, _FRACTION_BITS)
    return ink / np.float32(255)


def fill(shape: Sequence[int], polygons: Iterable[Floats]) -> Floats:
    """Return 1 inside any of the polygons of (n, 2) corners, and 0 outside."""
    ink = np.zeros(shape, np.uint8)
    for polygon in polygons:  # in one call, overlaps would cancel
        cv2.fillPoly(ink, [_fixed_point(polygon)], 255, cv2.LINE_AA, _FRACTION_BITS)
    return ink / np.float32(255)


def blur(image: Floats, sigma: float) -> Floats:
    """Return the image under a Gaussian blur of `sigma` pixels."""
    return np.asarray(cv2.GaussianBlur(image, (2 * int(3 * sigma) + 1,) * 2, sigma), np.float32)


def smooth_noise(rng: np.random.Generator, shape: Sequence[int], grain: float) -> Floats:
    """Return noise of about unit strength, in blotches about `grain` pixels wide."""
    height, width = shape
    coarse = rng.standard_normal((int(height / grain) + 2, int(width / grain) + 2), np.float32)
    return np.asarray(cv2.resize(coarse, (width, height), interpolation=cv2.INTER_CUBIC), np.float32)


def _fixed_point(points: Floats) -> Integers:
    return np.asarray(np.rint(points * 2**_FRACTION_BITS), np.int32)
