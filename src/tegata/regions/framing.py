"""Cut an upright square from a photo, placed by two anchors.

Anchors are arrays of shape (2, 2): the (x, y) of the one that ends up on the left, then of the right one.
Only turning, scaling and shifting are applied, so a region is never mirrored.
"""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.images import to_grey
from tegata.images.decoders import fitted

CROPPED_VERSION = 0
"""The version of a `Surround` that the user cut: it is the region, and its anchors are its top corners."""


class Placement(NamedTuple):
    """Where a surround lay: its anchors in the photo, and the photo's width and height as it was read."""

    anchors: Floats
    photo_size: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Surround:
    """A region with a margin around it, from which this framing or a later one can cut the region again.

    Attributes:
        pixels: Grey and upright, at the scale of the region.
        anchors: Where they lie in `pixels`.
        version: That of the `Framing` which made it.
        colour: The same pixels in RGB, for a face in a colour photo.
        placement: None for a sample that was enrolled in a gallery of format 1.
    """

    pixels: Pixels
    anchors: Floats
    version: int
    colour: Pixels | None = None
    placement: Placement | None = None


@dataclass(frozen=True)
class Framing:
    """Where a region lies relative to its anchors. All lengths are in pixels of the region.

    Attributes:
        size: The side of the region.
        span: The distance between the anchors, which lie level and evenly about the centre line.
        height: The row of the anchors; negative if they lie above the region.
        margin: What a `Surround` keeps on each side of the region.
        version: Raised whenever the same anchors would give other pixels.
    """

    size: int
    span: float
    height: float
    margin: int
    version: int

    def anchors(self, margin: int = 0) -> Floats:
        """Return where the anchors lie in a region with this margin."""
        centre = (self.size - 1) / 2
        return (
            np.array([[centre - self.span / 2, self.height], [centre + self.span / 2, self.height]]) + margin
        )

    def cut(self, pixels: Pixels, anchors: Floats, margin: int = 0, in_colour: bool = False) -> Pixels:
        """Return the region at these anchors. It is grey unless `in_colour` lets RGB pixels stay so."""
        return warp(pixels, similarity(self.anchors(margin), anchors), self.size + 2 * margin, in_colour)

    def surround(self, pixels: Pixels, anchors: Floats, in_colour: bool = False) -> Surround:
        """Return the region at these anchors with its margin."""
        grey = self.cut(pixels, anchors, self.margin)
        colour = self.cut(pixels, anchors, self.margin, True) if in_colour and pixels.ndim == 3 else None
        placement = Placement(anchors, (pixels.shape[1], pixels.shape[0]))
        return Surround(grey, self.anchors(self.margin), self.version, colour, placement)

    def locate(self, placement: Placement) -> tuple[complex, complex]:
        """Return the region's centre and its top edge as x + iy, in diagonals from the photo's middle."""
        size = complex(*placement.photo_size)
        left, right = (placement.anchors @ [1, 1j] - (size - 1 - 1j) / 2) / abs(size)
        pixel = (right - left) / self.span
        return (left + right) / 2 + 1j * pixel * ((self.size - 1) / 2 - self.height), pixel * self.size

    def recut(self, surround: Surround, in_colour: bool = False) -> Pixels:
        """Cut the region from a surround of any framing. One of this framing gives back its own exactly."""
        pixels = surround.colour if in_colour and surround.colour is not None else surround.pixels
        is_region = surround.version == CROPPED_VERSION
        return pixels if is_region else self.cut(pixels, surround.anchors, in_colour=in_colour)


def similarity(source: Floats, target: Floats) -> Floats:
    """Return the 2x3 matrix that turns, scales and shifts one pair of anchors onto another."""
    (a, b), (c, d) = source @ [1, 1j], target @ [1, 1j]
    turn = (d - c) / (b - a)
    shift = c - turn * a
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def warp(pixels: Pixels, to_photo: Floats, size: int, in_colour: bool = False) -> Pixels:
    """Sample a square through a similarity from its coordinates to the photo's.

    Where that shrinks the photo, it is sampled at about its own resolution and averaged down, so that
    detail too fine for the square does not alias.
    """
    samples = max(1, int(np.ceil(np.hypot(*to_photo[:, 0]) - 0.25)))
    start = (1 / samples - 1) / 2
    fine = to_photo @ [[1 / samples, 0, start], [0, 1 / samples, start], [0, 0, 1]]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(pixels, fine, (size * samples,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return resize(np.asarray(square) if in_colour else to_grey(np.asarray(square)), size, size)


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Return the image at another size, averaging the pixels that merge."""
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA))


def shrink(pixels: Pixels, max_side: int) -> Pixels:
    """Return the image with no side longer than `max_side`."""
    height, width = pixels.shape[:2]
    return resize(pixels, *fitted((width, height), max_side)) if max(height, width) > max_side else pixels
