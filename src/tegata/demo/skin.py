"""The skin of a synthetic palm: what tells one person from another.

Its maps are squares centred on the palm. Lengths are in palm widths, on the axes of `anatomy`.
"""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from tegata.arrays import Floats
from tegata.demo.anatomy import smooth_curve
from tegata.demo.painting import blur, smooth_noise, stroke

RESOLUTION = 200
"""Pixels of a map to a palm width."""

_SIDE = 2 * RESOLUTION
_PALE, _DARK = np.array([236, 184, 162]), np.array([172, 118, 88])
_HEART_LINE = ((-0.53, -0.17), (-0.28, -0.19), (-0.03, -0.25), (0.14, -0.35), (0.24, -0.45))
_HEAD_LINE = ((0.50, -0.24), (0.25, -0.17), (0.0, -0.08), (-0.18, 0.04), (-0.33, 0.17))
_LIFE_LINE = ((0.50, -0.21), (0.26, -0.10), (0.08, 0.12), (0.02, 0.38), (0.08, 0.63))
_FATE_LINE = ((-0.04, 0.58), (-0.07, 0.3), (-0.07, 0.05), (-0.04, -0.15), (0.0, -0.33))
_THUMB_FOLD = ((0.51, -0.07), (0.50, 0.06), (0.54, 0.18), (0.60, 0.27), (0.66, 0.31))
_WRIST_FOLD = ((-0.36, 0.72), (-0.18, 0.70), (0.0, 0.68), (0.18, 0.71), (0.36, 0.73))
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
    marks = (
        0.30 * _creases(_principal_lines(rng), rng, softness=1.1)
        + 0.19 * _creases(_wrinkles(rng, count=110, length=0.34), rng, softness=0.9)
        + 0.11 * _creases(_wrinkles(rng, count=700, length=0.14), rng, softness=0.6)
    )
    for grain, strength in ((2, 0.014), (4, 0.014), (9, 0.012), (24, 0.010)):
        marks += strength * smooth_noise(rng, (_SIDE, _SIDE), grain)
    return Skin(tone, marks, _relief(rng))


def _principal_lines(rng: np.random.Generator) -> list[Floats]:
    lines = np.array([_HEART_LINE, _HEAD_LINE, _LIFE_LINE, _FATE_LINE])
    lines += rng.uniform(-0.05, 0.05, (4, 1, 2)) + rng.uniform(-0.035, 0.035, lines.shape)
    heart, head, life, fate = lines
    return [heart, head, life, fate[rng.integers(3) :], np.array(_THUMB_FOLD), np.array(_WRIST_FOLD)]


def _wrinkles(rng: np.random.Generator, count: int, length: float) -> Floats:
    """Return (count, 3, 2) short arcs. Like real wrinkles, neighbours tend to run side by side or across."""
    centres = rng.uniform(-0.7, 0.7, (count, 2))
    flow = rng.uniform(0, np.pi) + centres @ rng.normal(0, 1.5, 2)
    angles = flow + rng.normal(0, 0.3, count) + np.pi / 2 * (rng.random(count) < 0.35)
    reach = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.uniform(0.15, 0.5, (count, 1)) * length
    bow = rng.normal(0, 0.05 * length, (count, 2))
    return np.stack([centres - reach, centres + bow, centres + reach], axis=1)


def _creases(paths: Iterable[Floats], rng: np.random.Generator, softness: float) -> Floats:
    """Return a map of the paths as soft furrows, whose depth varies along them around 1."""
    ink = stroke((_SIDE, _SIDE), [(smooth_curve(path) + 1) * RESOLUTION for path in paths])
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
