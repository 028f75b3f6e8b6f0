"""Guesses at which pixels are hand, the likeliest and cheapest first.

No one rule separates every hand from every background. Each guess is a 0/1 mask, and may hold other things
too: the later stages decide whether there is a hand in it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from cv2.typing import MatLike

from tegata._support.arrays import Flags, Floats, Pixels
from tegata.images import to_grey
from tegata.regions.framing import shrink
from tegata.regions.palm.parameters import PALM
from tegata.regions.palm.sampling import quantile

_BOX = np.ones((3, 3), np.uint8)
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


class Scene:
    """A small copy of the photo, with the planes that the stages share.

    Attributes:
        grey: Its brightness.
        chroma: Its redness and blueness, or nothing if it is all of one colour.
        planes: Both, as (height, width, 1 or 3).
        slopes: The steepest change in any plane, in levels per pixel.
        edges: The steepest slope within a pixel's distance.
        zoom: Pixels of the photo to one of the copy.
    """

    def __init__(self, pixels: Pixels, max_side: int) -> None:
        small = _brightened(shrink(pixels, max_side))
        self.grey = to_grey(small)
        self.chroma = _chroma(small)
        self.planes = np.dstack([self.grey, *self.chroma])
        self.slopes = _slopes([cv2.GaussianBlur(plane, (3, 3), 0) for plane in (self.grey, *self.chroma)])
        self.edges = cv2.dilate(self.slopes, _BOX)
        self.zoom = max(pixels.shape[:2]) / max(self.grey.shape)

    def is_blank(self) -> bool:
        """Tell whether there are too few edges, even of the faintest kind, to outline any hand."""
        edges = np.count_nonzero(self.slopes > min(PALM.edge_strengths))
        return bool(edges < PALM.min_outline)

    def is_explained_by(self, mask: Pixels) -> bool:
        """Tell whether nearly all edges run along a mask's outline, as they do on a plain background."""
        outside, inside = (cv2.erode(np.asarray(side), _BOX, iterations=4) > 0 for side in (mask ^ 1, mask))
        faint, strong = (self.slopes > strength for strength in PALM.clutter_strengths)
        clutter = np.count_nonzero(outside & faint | inside & strong) / mask.size
        return bool(clutter < PALM.max_clutter and outside.mean() > PALM.min_background)


class Guess(NamedTuple):
    """A mask, and whether edges alone drew it. Any web of lines encloses shapes, some of them like hands."""

    mask: Pixels
    by_edges: bool


def segment(scene: Scene) -> Iterator[Guess]:
    """Yield guesses at the hand. Each is only computed when asked for."""
    for masks, by_edges in (
        (_by_level(scene, PALM.levels[:2]), False),
        (_by_edges(scene), True),
        (_by_level(scene, PALM.levels[2:]), False),
        (_by_slits(scene), False),
    ):
        yield from (Guess(mask.view(np.uint8), by_edges) for mask in masks)


def _by_level(scene: Scene, levels: Sequence[float]) -> Iterator[Flags]:
    """A plain background, from which the hand stands out in one way or another."""
    for plane in _standing_out(scene):
        for level in levels:
            yield _above(plane, level)


def _standing_out(scene: Scene) -> Iterator[Pixels]:
    """The hand is redder, as skin of every tone is; of another colour than the rim; lighter; or darker."""
    if scene.chroma:
        yield scene.chroma[0]
        rims = (np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]]) for plane in scene.chroma)
        red, blue = (
            plane - np.float32(quantile(rim, 0.5)) for plane, rim in zip(scene.chroma, rims, strict=True)
        )
        yield np.asarray(cv2.convertScaleAbs(cv2.magnitude(red, blue), alpha=2))
    yield scene.grey
    yield ~scene.grey


def _by_edges(scene: Scene) -> Iterator[Flags]:
    """A cluttered background: the hand is a smooth patch with an edge around it."""
    planes = [cv2.medianBlur(plane, 5) for plane in (scene.grey, *scene.chroma)]  # drops the creases
    slopes = [_slopes(planes)]
    if scene.chroma:  # colour alone is blind to shadows and folds
        slopes.append(_slopes([np.zeros_like(scene.grey), *planes[1:]]))
    crests = [slope * (slope > 0.6 * cv2.dilate(slope, _BOX)) for slope in slopes]
    for strength in PALM.edge_strengths:
        for crest in crests:
            yield cv2.morphologyEx((crest < strength).view(np.uint8), cv2.MORPH_OPEN, _CROSS) > 0


def _by_slits(scene: Scene) -> Iterator[Flags]:
    """Fingers that touch: only a thin dark line parts them."""
    grey = cv2.GaussianBlur(scene.grey, (0, 0), 0.8)
    filled = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, np.ones((7, 7), np.uint8))
    for mask in _by_level(scene, PALM.levels[:1]):
        for depth in PALM.slit_depths:
            yield mask & (grey > filled * np.float32(1 - depth))


def _above(plane: Pixels, level: float) -> Flags:
    """Threshold a plane at a level from 0 (its dark part) through 1 (Otsu's) to 2 (its light part)."""
    smooth = cv2.GaussianBlur(plane, (0, 0), 0.8)
    sample = np.sort(smooth[::4, ::4], axis=None, kind="stable")
    otsu, light = cv2.threshold(sample, 0, 1, cv2.THRESH_OTSU)
    split = len(sample) - np.count_nonzero(light)
    anchors = [sample[split // 2], otsu, sample[(split + len(sample) - 1) // 2]]
    return smooth > int(np.interp(level, [0, 1, 2], anchors))


def _brightened(pixels: Pixels) -> Pixels:
    """Bring a dim photo up to the usual exposure, so that thresholds in levels hold for it."""
    gain = PALM.exposure / max(quantile(pixels[::4, ::4], 0.98), 8)
    return np.asarray(cv2.convertScaleAbs(pixels, alpha=gain)) if gain > 1 else pixels


def _chroma(pixels: Pixels) -> list[Pixels]:
    if pixels.ndim == 2:
        return []
    planes = [
        np.asarray(plane, np.uint8) for plane in cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))[1:]
    ]
    return planes if max(plane[::4, ::4].std() for plane in planes) > PALM.min_colour else []


def _slopes(planes: Sequence[MatLike]) -> Floats:
    """Brightness comes first. Chroma counts double, as it spans about half as many levels."""
    slopes = [
        cv2.magnitude(*(cv2.Sobel(plane, cv2.CV_32F, dx, 1 - dx, scale=weight / 8) for dx in (0, 1)))
        for plane, weight in zip(planes, (1, 2, 2), strict=False)
    ]
    return np.asarray(np.maximum.reduce(slopes))
