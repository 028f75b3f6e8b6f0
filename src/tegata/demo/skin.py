"""The skin of a synthetic palm: what tells one person from another.

Its maps are squares centred on the palm. Lengths are in palm widths, on the axes of `anatomy`.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from tegata._support.arrays import Floats
from tegata.demo.anatomy import smooth_curve
from tegata.demo.painting import blur, smooth_noise, stroke

RESOLUTION = 200
"""Pixels of a map to a palm width."""

_SIDE = 2 * RESOLUTION
_PALE, _DARK = np.array([240, 194, 172]), np.array([164, 116, 86])
_HEART_LINE = ((-0.53, -0.17), (-0.28, -0.19), (-0.03, -0.25), (0.14, -0.35), (0.24, -0.45))
_HEAD_LINE = ((0.50, -0.24), (0.25, -0.17), (0.0, -0.08), (-0.18, 0.04), (-0.33, 0.17))
_LIFE_LINE = ((0.50, -0.21), (0.26, -0.10), (0.10, 0.12), (0.06, 0.38), (0.14, 0.62))
_FATE_LINE = ((-0.06, 0.52), (-0.11, 0.3), (-0.11, 0.05), (-0.08, -0.15), (-0.04, -0.33))
_THUMB_FOLD = ((0.51, -0.07), (0.50, 0.06), (0.54, 0.18), (0.60, 0.27), (0.66, 0.31))
_WRIST_FOLD = ((-0.36, 0.72), (-0.18, 0.70), (0.0, 0.68), (0.18, 0.71), (0.36, 0.73))
_BLOTCHES = ((2, 0.017), (3.5, 0.014), (8, 0.007), (24, 0.008))  # grain in pixels, share of light
_MOUNDS = (  # x, y, radius along x, radius along y, height
    (0.33, 0.33, 0.24, 0.30, 0.085),
    (-0.32, 0.30, 0.17, 0.36, 0.050),
    (-0.30, -0.33, 0.15, 0.11, 0.022),
    (-0.04, -0.42, 0.15, 0.11, 0.022),
    (0.28, -0.40, 0.17, 0.12, 0.026),
    (0.0, 0.0, 0.22, 0.26, -0.025),
)


@dataclass(frozen=True)
class Skin:
    """One person's palm.

    Attributes:
        tone: (3,) its RGB colour under full light.
        marks: Map of the share of light that lines and blotches take away.
        relief: Map of the height of its mounds.
    """

    tone: Floats
    marks: Floats
    relief: Floats


def random_skin(rng: np.random.Generator) -> Skin:
    """Return a palm with lines, wrinkles and blotches of its own."""
    tone = _PALE + (_DARK - _PALE) * rng.uniform() + rng.uniform(-4, 4, 3)
    lines = (
        0.07 * sum(_creases(strand, rng, softness=0.9) for strand in _braid(_principal_lines(rng), rng))
        + 0.052 * _creases(_wrinkles(rng, count=90, length=0.36), rng, softness=1.0)
        + 0.04 * _creases(_wrinkles(rng, count=900, length=0.15), rng, softness=0.7)
    )
    blotches = sum(depth * smooth_noise(rng, lines.shape, grain) for grain, depth in _BLOTCHES)
    axis = np.linspace(-1, 1, _SIDE, dtype=np.float32)
    fading = np.clip((0.95 - np.hypot(axis, axis[:, None] - 0.08)) / 0.4, 0, 1)
    return Skin(tone, (lines + blotches) * fading, _relief(rng) * fading)


def _principal_lines(rng: np.random.Generator) -> Floats:
    """Return (6, 5, 2) control points of the deep lines."""
    lines = np.array([_HEART_LINE, _HEAD_LINE, _LIFE_LINE, _FATE_LINE])
    lines += rng.uniform(-0.05, 0.05, (4, 1, 2)) + rng.uniform(-0.035, 0.035, lines.shape)
    heart, head, life, fate = lines
    fate = fate[0] + (fate - fate[0]) * rng.uniform(0.3, 0.9)
    return np.array([heart, head, life, fate, _THUMB_FOLD, _WRIST_FOLD])


def _braid(lines: Floats, rng: np.random.Generator) -> Floats:
    """Return (2, lines, n, 2) strands that wander about each line, as the furrows of a real one do."""
    curves = smooth_curve(lines)[:, ::2]
    return curves + rng.normal(0, 0.007, (2, *curves.shape))


def _wrinkles(rng: np.random.Generator, count: int, length: float) -> Floats:
    """Return (count, 3, 2) short arcs. Like real wrinkles, neighbours tend to run side by side or across."""
    centres = rng.uniform(-0.7, 0.7, (count, 2))
    flow = rng.uniform(0, np.pi) + centres @ rng.normal(0, 1.5, 2)
    angles = flow + rng.normal(0, 0.3, count) + np.pi / 2 * (rng.random(count) < 0.35)
    reach = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.15, 0.5, (count, 1)) * length
    bow = rng.normal(0, 0.05 * length, (count, 2))
    return np.stack([centres - reach, centres + bow, centres + reach], axis=1)


def _creases(paths: Floats, rng: np.random.Generator, softness: float) -> Floats:
    """Return a map of (paths, n, 2) points as soft furrows, whose depth varies along them around 1."""
    ink = stroke((_SIDE, _SIDE), (smooth_curve(paths) + 1) * RESOLUTION)
    depth = np.maximum(0.8 + 0.3 * smooth_noise(rng, ink.shape, grain=14), 0.1)
    return blur(ink * depth, softness) * (1 + softness) + blur(ink, 3 * softness)


def _relief(rng: np.random.Generator) -> Floats:
    axis = np.linspace(-1, 1, _SIDE // 8)
    relief = np.zeros((axis.size, axis.size), np.float32)
    for x, y, across, along, height in np.array(_MOUNDS) * rng.uniform(0.85, 1.15, (len(_MOUNDS), 5)):
        relief += height * np.outer(
            np.exp(-(((axis - y) / along) ** 2)), np.exp(-(((axis - x) / across) ** 2))
        )
    return np.asarray(cv2.resize(relief, (_SIDE, _SIDE), interpolation=cv2.INTER_CUBIC), np.float32)
