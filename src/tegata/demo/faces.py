"""Synthetic portraits, for the demo and for tests. The same arguments always give the same pixels.

Lengths are in *spans*, the distance between the eyes, from the point midway between them; y points down.
"""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.demo.painting import blur, smooth_noise
from tegata.images import to_grey
from tegata.regions.face import FACE_FRAMING
from tegata.regions.framing import similarity

_SPAN = 64  # pixels of the canvas on which a head is painted
_X = np.arange(-1.9, 1.9, 1 / _SPAN, dtype=np.float32)[None, :]
_Y = np.arange(-1.9, 2.9, 1 / _SPAN, dtype=np.float32)[:, None]
_CANVAS = (_Y.size, _X.size)
_EYES = (np.array([[-0.5, 0], [0.5, 0]]) + 1.9) * _SPAN
_PHOTO_SPAN = 0.18  # of the photo's shorter side
_FAIR, _DARK = np.array([236, 196, 170]), np.array([112, 74, 54])
_HAIRS = np.array([[30, 24, 22], [84, 58, 40], [150, 76, 38], [196, 164, 104], [170, 168, 166]])

_CAST = (64, 191, 155, 290, 78, 140, 187, 67, 13, 201, 202, 150)
"""The seeds of the first people. The face model takes some drawn people for each other, but not these."""


@dataclass(frozen=True, eq=False)
class _Head:
    """Maps over the canvas: RGB `colour`, `relief` in spans towards the camera, and `cover` from 0 to 1."""

    colour: Floats
    relief: Floats
    cover: Floats


def draw_face(
    person: int,
    shot: int = 0,
    *,
    angle: float = 0,
    turn: float = 0,
    scale: float = 1,
    background: tuple[int, int, int] | Pixels = (196, 208, 220),
    size: tuple[int, int] = (400, 480),
) -> Pixels:
    """Return a synthetic (height, width, 3) RGB portrait.

    Args:
        person: Whose face it is, from 0 up. Each person has their own features, tone and freckles.
        shot: Which photo of that face, from 0 up. Shots differ a little in pose, light and noise.
        angle: Degrees by which the head leans anticlockwise.
        turn: Degrees by which it turns to the right of the photo, up to about 35.
        scale: The head's size.
        background: An RGB colour, or an RGB image of the photo's size.
        size: The photo's width and height in pixels.
    """
    rng = np.random.default_rng([person, shot, 3])
    span = _PHOTO_SPAN * min(size) * scale * rng.uniform(0.94, 1.04)
    across = span * np.exp(-1j * np.radians(angle + rng.uniform(-5, 5)))
    middle = complex(*size) / 2 + across * (complex(*rng.uniform(-0.1, 0.1, 2)) - 0.4j)
    head = _turned(_head(person), turn) if turn else _head(person)
    eyes = middle + across * np.array([-0.5, 0.5])
    view = similarity(_EYES, np.column_stack([eyes.real, eyes.imag]))
    cover = cv2.warpAffine(head.cover, view, size)[..., None]
    lit = cv2.warpAffine(head.colour * _light(head.relief, rng)[..., None], view, size)
    return _expose(cover * lit + (1 - cover) * np.asarray(background, np.float32), rng)


def draw_face_region(person: int, shot: int = 0) -> Pixels:
    """Return a synthetic grey region of that person's face, without drawing the portrait."""
    rng = np.random.default_rng([person, shot, 4])
    head = _head(person)
    view = similarity(_EYES + rng.normal(0, 0.008 * _SPAN, (2, 2)), FACE_FRAMING.anchors())
    lit = head.colour * _light(head.relief, rng)[..., None]
    region = np.asarray(cv2.warpAffine(lit, view, (FACE_FRAMING.size,) * 2), np.float32)
    return to_grey(_expose(region, rng))


@lru_cache(maxsize=32)
def _head(person: int) -> _Head:
    rng = np.random.default_rng([_CAST[person], 6] if person < len(_CAST) else [person, 5])
    width, chin, nose = rng.uniform([0.95, 1.6, 0.54], [1.3, 2.05, 0.84])
    mouth = nose + rng.uniform(0.36, 0.46)
    skin = _FAIR + (_DARK - _FAIR) * rng.uniform()
    hair = rng.choice(_HAIRS) * rng.uniform(0.8, 1.1)
    face = _oval(0, 0.25, width, chin - 0.25)
    crown = _oval(0, -0.35, width + 0.2, 1.4)
    neck = _oval(0, 1.8, 0.68, 1)

    colour = np.zeros((*_CANVAS, 3), np.float32)
    _paint(colour, np.ones(_CANVAS, np.float32), hair)
    _paint(colour, neck, 0.75 * skin)
    _paint(colour, face * _oval(rng.uniform(-0.2, 0.2), 0.6, 1.5, rng.uniform(1.5, 1.75)), skin)
    colour *= _complexion(rng)[..., None]
    _paint_beard(colour, face, mouth, hair, rng)
    _paint_eyes(colour, hair, rng)
    _paint_nose_and_mouth(colour, nose, mouth, skin, rng)
    return _Head(colour, _relief(width, nose, rng), np.maximum.reduce([face, crown, neck]))


def _turned(head: _Head, turn: float) -> _Head:
    """Return the head from one side: what stands out moves furthest, and hides what lies behind it."""
    inset = cv2.distanceTransform((head.cover > 0.5).astype(np.uint8), cv2.DIST_L2, 5) / _SPAN
    depth = head.relief + 0.3 * _bump(0, 0.55, 0.13, 0.25) + np.sqrt(np.minimum(blur(inset, 4), 1)) - 1.2
    sense, columns = int(np.sign(turn)), np.arange(_X.size)
    moved = sense * (_X * np.cos(np.radians(turn)) + depth * np.sin(np.radians(turn)))[:, ::sense]
    seen = [np.interp(sense * _X[0], row, columns[::sense]) for row in np.maximum.accumulate(moved, axis=1)]
    x, y = np.array(seen, np.float32), np.indices(_CANVAS, np.float32)[0]
    layers = (head.colour, head.relief, head.cover)
    return _Head(*(np.asarray(cv2.remap(layer, x, y, cv2.INTER_LINEAR), np.float32) for layer in layers))


def _complexion(rng: np.random.Generator) -> Floats:
    """Return the share of light that blotches and freckles leave."""
    freckles = blur((rng.random(_CANVAS) < 0.006).astype(np.float32), 1.1)
    return 1 + sum(0.025 * smooth_noise(rng, _CANVAS, grain) for grain in (4, 9, 22)) - 1.3 * freckles


def _paint_beard(colour: Floats, face: Floats, mouth: float, hair: Floats, rng: np.random.Generator) -> None:
    beard, moustache = rng.uniform(-0.9, 0.9, 2).clip(0)
    _paint(colour, beard * blur(face * _oval(0, mouth + 0.7, rng.uniform(0.4, 1.5), 0.55, -0.5), 3), hair)
    _paint(colour, moustache * blur(_oval(0, mouth - 0.17, 0.48, 0.09, 0.6), 1.5), hair)


def _paint_eyes(colour: Floats, hair: Floats, rng: np.random.Generator) -> None:
    wide, tall, brow, thick, arch = rng.uniform([0.17, 0.05, 0.18, 0.02, 0], [0.26, 0.11, 0.44, 0.09, 1.4])
    iris = rng.uniform([35, 30, 25], [80, 100, 125])
    for x in (-0.5, 0.5):
        colour *= (1 - 0.35 * _bump(x, -0.03, 0.26, 0.15))[..., None]
        _paint(colour, _oval(x, -brow, 0.31, thick, arch), hair)
        _paint(colour, _oval(x, -0.015, wide + 0.025, tall + 0.02), _HAIRS[0])
        opening = _oval(x, 0, wide, tall)
        _paint(colour, opening, np.array([176, 170, 166]))
        _paint(colour, opening * _oval(x, 0, 0.1, 0.1), iris)
        _paint(colour, _oval(x, 0, 0.045, 0.045), np.zeros(3))


def _paint_nose_and_mouth(
    colour: Floats, nose: float, mouth: float, skin: Floats, rng: np.random.Generator
) -> None:
    nostril, wide, full, smile = rng.uniform([0.09, 0.28, 0.05, -0.5], [0.22, 0.52, 0.18, 0.2])
    colour *= (1 - 0.25 * _bump(0, nose + 0.03, 0.24, 0.07))[..., None]
    for x in (-nostril, nostril):
        _paint(colour, _oval(x, nose, 0.07, 0.035), 0.35 * skin)
    _paint(colour, _oval(0, mouth, wide, full, smile), skin * [0.8, 0.58, 0.6])
    _paint(colour, _oval(0, mouth, wide, 0.02, smile), 0.25 * skin)


def _relief(width: float, nose: float, rng: np.random.Generator) -> Floats:
    relief = 0.9 * _bump(0, 0.3, width, 1.7) + 0.2 * _bump(0, nose - 0.25, rng.uniform(0.11, 0.16), 0.25)
    for side in (-1, 1):
        relief += 0.07 * _bump(0.6 * side, 0.5, 0.25, 0.22) - 0.1 * _bump(0.45 * side, 0, 0.25, 0.17)
    return relief


def _light(relief: Floats, rng: np.random.Generator) -> Floats:
    """Return the shading of a matt surface under daylight and one lamp, somewhere above the camera."""
    lamp_x, lamp_y = rng.uniform([-0.45, -0.45], [0.45, -0.05]).tolist()
    slope_y, slope_x = np.gradient(relief, 1 / _SPAN)
    facing = (1 - lamp_x * slope_x - lamp_y * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    return rng.uniform(0.85, 1.02) * (0.35 + 0.65 * np.maximum(facing, 0))


def _expose(image: Floats, rng: np.random.Generator) -> Pixels:
    noise = 1.5 * rng.standard_normal((*image.shape[:2], 1), np.float32)
    return np.clip(image + noise, 0, 255).astype(np.uint8)


def _oval(x: float, y: float, wide: float, tall: float, arch: float = 0) -> Floats:
    """Return 1 inside an ellipse with these half axes, whose ends droop by `arch`, and 0 outside."""
    radius = np.hypot((_X - x) / wide, (_Y - y - arch * (_X - x) ** 2) / tall)
    return np.clip((1 - radius) * min(wide, tall) * _SPAN + 0.5, 0, 1).astype(np.float32)


def _bump(x: float, y: float, wide: float, tall: float) -> Floats:
    return (np.exp(-(((_X - x) / wide) ** 2) / 2) * np.exp(-(((_Y - y) / tall) ** 2) / 2)).astype(np.float32)


def _paint(colour: Floats, where: Floats, tone: Floats) -> None:
    rows = where.any(axis=1)
    colour[rows] += where[rows, :, None] * (tone.astype(np.float32) - colour[rows])
