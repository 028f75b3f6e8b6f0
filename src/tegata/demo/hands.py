"""Synthetic photos of hands, for the demo and for tests. The same arguments always give the same pixels."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.demo.anatomy import JOINTS, Anatomy, random_anatomy
from tegata.demo.painting import blur, fill, smooth_noise, stroke
from tegata.demo.skin import RESOLUTION, Skin, random_skin

_PALM_WIDTH = 0.39  # of the photo's shorter side: the hand fits at any angle
_HAND_CENTRE = np.array([0.12, -0.32])  # in palm widths, like the lengths below
_BENDING = 0.005
_EDGE_RADIUS = 0.12
_REGION_WIDTH = 0.72
_REGION_SIDE = 160  # pixels
_ABSORPTION = (0.85, 1.05, 1.1)  # of red, green and blue: skin is redder in its shadows


def draw_hand(
    person: int,
    shot: int = 0,
    *,
    angle: float = 0,
    scale: float = 1,
    spread: float = 1,
    curl: float = 0,
    left: bool = False,
    background: tuple[int, int, int] | Pixels = (34, 40, 50),
    size: tuple[int, int] = (640, 480),
) -> Pixels:
    """Return a synthetic (height, width, 3) RGB photo of an open hand.

    Args:
        person: Whose hand it is, from 0 up. Each person has their own shape, tone and lines.
        shot: Which photo of that hand, from 0 up. Shots differ a little in pose, light and noise.
        angle: Degrees anticlockwise. At 0 the fingers point up.
        scale: The hand's size. Above 1, the frame may cut off fingers.
        spread: How far apart the fingers are. At 0 they are closed.
        curl: How far the fingers and the thumb are curled. At 1 the hand is half closed.
        left: Draw the mirror image of the person's right hand.
        background: An RGB colour, or an RGB image of the photo's size.
        size: The photo's width and height in pixels.
    """
    anatomy, skin = _person(person)
    rng = np.random.default_rng([person, shot, 1])
    anatomy = anatomy.posed(spread * (1 - curl), rng).curled(curl)
    view = _View(
        shape=size[::-1],
        centre=_HAND_CENTRE + rng.uniform(-0.03, 0.03, 2),
        zoom=_PALM_WIDTH * min(size) * scale * rng.uniform(0.94, 1.02),
        angle=angle + rng.uniform(-8, 8),
        mirrored=left,
    )
    cover = _silhouette(anatomy, view)
    marks, relief = view.project(skin, rng)
    light = _light(relief + _roundness(cover, view.zoom), view.zoom, rng)
    light *= 1 - marks - _joint_folds(anatomy, view)
    hand = [np.float32(tone) * (1 - k + k * light) for tone, k in zip(skin.tone, _ABSORPTION, strict=True)]
    backdrop = np.broadcast_to(np.asarray(background, np.float32), (*view.shape, 3))
    noise = _sensor_noise(rng, view.shape)
    planes = [cover * hand[c] + (1 - cover) * backdrop[..., c] + noise for c in range(3)]
    return np.dstack([_quantise(plane) for plane in planes])


def draw_palm(person: int, shot: int = 0) -> Pixels:
    """Return a synthetic (160, 160) grey region of that person's palm, without drawing the hand."""
    _, skin = _person(person)
    rng = np.random.default_rng([person, shot, 2])
    view = _View(
        shape=(_REGION_SIDE, _REGION_SIDE),
        centre=rng.uniform(-0.015, 0.015, 2),
        zoom=_REGION_SIDE / _REGION_WIDTH * rng.uniform(0.985, 1.015),
        angle=rng.uniform(-1.5, 1.5),
    )
    marks, relief = view.project(skin, rng)
    light = _light(relief, view.zoom, rng) * (1 - marks)
    return _quantise(skin.tone.mean() * light + _sensor_noise(rng, view.shape))


@lru_cache(maxsize=16)
def _person(person: int) -> tuple[Anatomy, Skin]:
    rng = np.random.default_rng(person)
    return random_anatomy(rng), random_skin(rng)


@dataclass(frozen=True)
class _View:
    """A camera that looks at the point `centre` of a hand, with `zoom` pixels to a palm width."""

    shape: tuple[int, int]
    centre: Floats
    zoom: float
    angle: float
    mirrored: bool = False

    def to_pixels(self, points: Floats) -> Floats:
        """Return where (..., 2) points of the hand appear in the photo."""
        sin, cos = np.sin(np.radians(self.angle)), np.cos(np.radians(self.angle))
        offsets = (points - self.centre) * (-self.zoom if self.mirrored else self.zoom, self.zoom)
        return np.asarray(offsets @ np.array([[cos, -sin], [sin, cos]]) + np.array(self.shape[::-1]) / 2)

    def project(self, skin: Skin, rng: np.random.Generator) -> tuple[Floats, Floats]:
        """Return the skin's marks and relief as they appear in the photo, the marks slightly bent."""
        side = len(skin.marks)
        x, y = (_BENDING * RESOLUTION * smooth_noise(rng, (side, side), RESOLUTION / 2) for _ in "xy")
        steps = np.arange(side, dtype=np.float32)
        bent = cv2.remap(skin.marks, x + steps, y + steps[:, None], cv2.INTER_LINEAR)
        corner, right, below = self.to_pixels(np.array([(0, 0), (1, 0), (0, 1)]) / RESOLUTION - 1)
        matrix = np.column_stack([right - corner, below - corner, corner])
        marks, relief = (cv2.warpAffine(layer, matrix, self.shape[::-1]) for layer in (bent, skin.relief))
        return np.asarray(marks, np.float32), np.asarray(relief, np.float32)


def _silhouette(anatomy: Anatomy, view: _View) -> Floats:
    """Return how much of each pixel the hand covers. Blurring and sharpening rounds the finger valleys."""
    sigma = 0.012 * view.zoom
    soft = blur(fill(view.shape, map(view.to_pixels, anatomy.outlines())), sigma)
    return np.clip((soft - 0.5) * max(1.5 * sigma, 1) + 0.5, 0, 1)


def _roundness(cover: Floats, zoom: float) -> Floats:
    """Return the height, in palm widths, of a slab with that outline and rounded edges."""
    inset = cv2.distanceTransform((cover > 0.1).astype(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) / zoom
    return blur(_EDGE_RADIUS * (1 - np.exp(-inset / (0.6 * _EDGE_RADIUS))), 0.016 * zoom)


def _joint_folds(anatomy: Anatomy, view: _View) -> Floats:
    """Return the share of light lost in the folds across the digits."""
    across = np.linspace(-0.9, 0.9, 7)
    folds = [(finger, along) for finger in anatomy.fingers for along in (*JOINTS, JOINTS[1] + 0.035)]
    folds += [(anatomy.thumb, 0.55), (anatomy.thumb, 0.59)]
    paths = view.to_pixels(np.array([digit.at(along + 0.012 * across**2, across) for digit, along in folds]))
    return blur(stroke(view.shape, paths), 0.006 * view.zoom) * (0.0015 * view.zoom)


def _light(height: Floats, zoom: float, rng: np.random.Generator) -> Floats:
    """Return the brightness, up to about 1, of a matt surface under a lamp near the camera."""
    slope_y, slope_x = np.gradient(height * zoom)
    lamp_x, lamp_y = rng.uniform(-0.45, -0.1), rng.uniform(-0.35, -0.05)
    facing = (1 - lamp_x * slope_x - lamp_y * slope_y) / np.sqrt(1 + slope_x**2 + slope_y**2)
    return np.asarray(rng.uniform(0.92, 1.02) * (0.3 + 0.7 * facing))


def _sensor_noise(rng: np.random.Generator, shape: tuple[int, int]) -> Floats:
    return 5 * (rng.random(shape, np.float32) - 0.5)


def _quantise(image: Floats) -> Pixels:
    return np.asarray(np.clip(image + 0.5, 0, 255), np.uint8)
