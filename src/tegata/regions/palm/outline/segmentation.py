"""Guesses at which pixels are hand, where it stands out from a plain background.

Each guess is a 0/1 mask, and may hold other things too: the later stages decide whether it shows a hand.
"""

from collections.abc import Iterator, Sequence
from functools import reduce

import cv2
import numpy as np
from cv2.typing import MatLike

from tegata._support.arrays import Floats, Pixels
from tegata.images import to_grey
from tegata.regions.framing import shrink
from tegata.regions.palm.outline.parameters import OUTLINE
from tegata.regions.sampling import quantile

_BOX = np.ones((3, 3), np.uint8)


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

    def __init__(self, pixels: Pixels) -> None:
        small = _brightened(shrink(pixels, OUTLINE.side))
        self.grey = to_grey(small)
        self.chroma = _chroma(small)
        self.planes = np.dstack([self.grey, *self.chroma])
        self.slopes = _slopes([cv2.GaussianBlur(plane, (3, 3), 0) for plane in (self.grey, *self.chroma)])
        self.edges = cv2.dilate(self.slopes, _BOX)
        self.zoom = max(pixels.shape[:2]) / max(self.grey.shape)
        self._edgy = [self.slopes > strength for strength in OUTLINE.clutter_strengths]

    def is_explained_by(self, mask: Pixels) -> bool:
        """Tell whether nearly all edges run along a mask's outline, as they do on a plain background."""
        outside, inside = (cv2.erode(np.asarray(side), _BOX, iterations=4) > 0 for side in (mask ^ 1, mask))
        faint, strong = self._edgy
        clutter = np.count_nonzero(outside & faint | inside & strong) / mask.size
        return bool(clutter < OUTLINE.max_clutter and outside.mean() > OUTLINE.min_background)


def is_colourless(pixels: Pixels) -> bool:
    """Tell from a few pixels whether a photo is all of one colour, as those of scanners are."""
    return not _chroma(_brightened(_glimpse(pixels)))


def has_plain_rim(pixels: Pixels) -> bool:
    """Tell from a few pixels whether a photo may have a plain background."""
    few, (levels, share) = np.atleast_3d(_glimpse(pixels)), OUTLINE.rim
    rim = _rim(few[1:-1, 1:-1] if min(few.shape[:2]) > 2 else few)  # Many photos have a thin border.
    return bool(np.mean(np.abs(rim - np.median(rim, axis=0)).max(axis=1) < levels) > share)


def _glimpse(pixels: Pixels) -> Pixels:
    step = max(1, max(pixels.shape[:2]) // 100)
    return np.ascontiguousarray(pixels[::step, ::step])


def _rim(image: Pixels) -> Pixels:
    return np.concatenate([image[0], image[-1], image[:, 0], image[:, -1]])


def segment(scene: Scene) -> Iterator[Pixels]:
    """Yield a mask at each level of each plane, the likeliest first."""
    for plane in _standing_out(scene):
        smooth = np.asarray(cv2.GaussianBlur(plane, (0, 0), 0.8), np.uint8)
        marks = _marks(smooth)
        for level in OUTLINE.levels:
            yield (smooth > int(np.interp(level, [0, 1, 2], marks))).view(np.uint8)


def _standing_out(scene: Scene) -> Iterator[Pixels]:
    """The hand is redder, as skin of every tone is; of another colour than the rim; lighter; or darker."""
    if scene.chroma:
        yield scene.chroma[0]
        red, blue = (plane - np.float32(quantile(_rim(plane), 0.5)) for plane in scene.chroma)
        yield np.asarray(cv2.convertScaleAbs(cv2.magnitude(red, blue), alpha=2))
    yield scene.grey
    yield ~scene.grey


def _marks(plane: Pixels) -> list[float]:
    """Return the thresholds of the levels 0 (the plane's dark part), 1 (Otsu's) and 2 (its light part)."""
    sample = np.sort(plane[::4, ::4], axis=None, kind="stable")
    otsu, light = cv2.threshold(sample, 0, 1, cv2.THRESH_OTSU)
    split = len(sample) - np.count_nonzero(light)
    return [sample[split // 2], otsu, sample[(split + len(sample) - 1) // 2]]


def _brightened(pixels: Pixels) -> Pixels:
    """Bring a dim photo up to the usual exposure, so that thresholds in levels hold for it."""
    gain = OUTLINE.exposure / max(quantile(pixels[::4, ::4], 0.98), 8)
    return np.asarray(cv2.convertScaleAbs(pixels, alpha=gain)) if gain > 1 else pixels


def _chroma(pixels: Pixels) -> list[Pixels]:
    if pixels.ndim == 2:
        return []
    planes = [
        np.asarray(plane, np.uint8) for plane in cv2.split(cv2.cvtColor(pixels, cv2.COLOR_RGB2YCrCb))[1:]
    ]
    return planes if max(plane[::4, ::4].std() for plane in planes) > OUTLINE.min_colour else []


def _slopes(planes: Sequence[MatLike]) -> Floats:
    """Brightness comes first. Chroma counts double, as it spans about half as many levels."""
    slopes = [
        cv2.magnitude(*(cv2.Sobel(plane, cv2.CV_32F, dx, 1 - dx, scale=weight / 8) for dx in (0, 1)))
        for plane, weight in zip(planes, (1, 2, 2), strict=False)
    ]
    return np.asarray(reduce(np.maximum, slopes))
