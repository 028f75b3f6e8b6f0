"""The shape of a synthetic right hand, seen from the palm side.

Lengths are in palm widths. The origin is the middle of the palm, x runs towards the thumb and y towards
the wrist. Angles are in radians, clockwise from the direction of the middle finger.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tegata._support.arrays import Floats

JOINTS = (0.05, 0.38, 0.68)
"""Where a finger folds, as fractions of its length."""

_CLOSING = -0.3  # radians per palm width from the middle finger: fingers that touch lean towards it
_CURLING = (0.3, 0.6, 0.55, 0.2, 0.1)  # what a curl hides of each digit, from the little finger on


@dataclass(frozen=True)
class Digit:
    """A finger or the thumb: a tapering rod from (x, y) with a round tip, bent by `curl` on its way."""

    x: float
    y: float
    angle: float
    length: float
    radius: float
    curl: float

    def at(self, along: Floats, across: Floats) -> Floats:
        """Return (n, 2) points, `along` from 0 (base) to 1 (tip) and `across` from -1 to 1 (the edges)."""
        knuckles = np.interp(along, (-0.15, 0, 0.38, 0.55, 0.7, 1), (0.85, 1.04, 0.98, 0.9, 0.87, 0.79))
        tip = np.clip(1 - (1 - along) * self.length / self.radius, 0, 1)
        sideways = across * self.radius * knuckles * np.sqrt(1 - tip**2) + self.curl * along**2
        sin, cos = np.sin(self.angle), np.cos(self.angle)
        ahead = along * self.length
        return np.column_stack([self.x + ahead * sin + sideways * cos, self.y - ahead * cos + sideways * sin])

    def outline(self) -> Floats:
        """Return the (n, 2) corners of the digit's polygon, which starts inside the palm."""
        along = 1 - 1.15 * np.linspace(1, 0, 40) ** 2
        edge = np.ones_like(along)
        return np.vstack([self.at(along, -edge), self.at(along, edge)[::-1]])


@dataclass(frozen=True)
class Anatomy:
    """A hand: the (n, 2) control points around its palm and forearm, and its digits."""

    palm: Floats
    fingers: tuple[Digit, ...]
    thumb: Digit

    def posed(self, spread: float, rng: np.random.Generator) -> Self:
        """Return the hand with its fingers closed (`spread` 0) or open (1), each digit a little astray."""
        fingers = []
        for finger in self.fingers:
            closed = _CLOSING * (finger.x - self.fingers[2].x)
            opening = (finger.angle - closed) * spread * rng.uniform(0.88, 1.12)
            fingers.append(replace(finger, angle=closed + opening))
        thumb = replace(self.thumb, angle=self.thumb.angle * rng.uniform(0.9, 1.1))
        return replace(self, fingers=tuple(fingers), thumb=thumb)

    def curled(self, curl: float) -> Self:
        """Return the hand with its digits bent towards the camera, each by its own share of `curl`."""
        *fingers, thumb = (
            replace(digit, length=digit.length * (1 - share * curl))
            for digit, share in zip((*self.fingers, self.thumb), _CURLING, strict=True)
        )
        return replace(
            self, fingers=tuple(fingers), thumb=replace(thumb, angle=thumb.angle * (1 - 0.9 * curl))
        )

    def outlines(self) -> list[Floats]:
        """Return polygons whose union is the hand."""
        return [smooth_curve(self.palm), *(digit.outline() for digit in (*self.fingers, self.thumb))]


_FINGERS = (
    Digit(x=-0.405, y=-0.39, angle=-0.40, length=0.72, radius=0.098, curl=0.02),
    Digit(x=-0.160, y=-0.51, angle=-0.16, length=0.88, radius=0.107, curl=0.01),
    Digit(x=0.100, y=-0.56, angle=0.01, length=0.94, radius=0.112, curl=0.0),
    Digit(x=0.365, y=-0.51, angle=0.20, length=0.86, radius=0.112, curl=-0.02),
)
_THUMB = Digit(x=0.52, y=0.19, angle=0.80, length=0.76, radius=0.135, curl=0.06)
_FOREARM_AND_HEEL = ((-0.50, 6), (-0.38, 1.5), (-0.31, 0.82), (-0.34, 0.66), (-0.50, 0.36), (-0.53, -0.1))
_KNUCKLES = ((-0.49, -0.38), (-0.40, -0.42), (-0.28, -0.47), (-0.03, -0.56), (0.24, -0.56), (0.47, -0.52))
_THUMB_SIDE = ((0.47, -0.3), (0.50, -0.07), (0.66, -0.04), (0.74, 0.17), (0.56, 0.46), (0.36, 0.66))
_FOREARM = ((0.32, 0.82), (0.39, 1.5), (0.50, 6))


def random_anatomy(rng: np.random.Generator) -> Anatomy:
    """Return an adult's hand, a little unlike the average one."""
    palm = np.array([*_FOREARM_AND_HEEL, *_KNUCKLES, *_THUMB_SIDE, *_FOREARM])
    length, girth = rng.uniform(0.93, 1.04), rng.uniform(0.94, 1.04)
    *fingers, thumb = (
        replace(
            digit,
            y=digit.y + rng.uniform(-0.012, 0.012),
            length=digit.length * length * rng.uniform(0.97, 1.03),
            radius=digit.radius * girth,
            curl=digit.curl + rng.uniform(-0.015, 0.015),
        )
        for digit in (*_FINGERS, _THUMB)
    )
    return Anatomy(palm + rng.uniform(-0.015, 0.015, palm.shape), tuple(fingers), thumb)


def smooth_curve(points: Floats) -> Floats:
    """Round off open paths of (..., n, 2) points by Chaikin's corner cutting. Their ends stay."""
    weights = np.eye(points.shape[-2])
    for _ in range(3):
        steps = np.diff(weights, axis=0)
        cuts = np.stack([weights[:-1] + steps / 4, weights[1:] - steps / 4], axis=1)
        weights = np.vstack([weights[0], *cuts, weights[-1]])
    return weights @ points
