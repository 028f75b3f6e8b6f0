"""Cut an upright square from a photo, placed by two landmarks.

Landmarks are arrays of shape (2, 2): the (x, y) of the one that ends up on the left, then of the right one.
Only turning, scaling and shifting are applied, so a region is never mirrored.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from tegata.arrays import Floats, Pixels
from tegata.images import to_grey


@dataclass(frozen=True, eq=False)
class Surround:
    """A region with a margin around it, from which this framing or a later one can cut the region again.

    Attributes:
        pixels: Grey and upright, at the scale of the region.
        landmarks: Where the two landmarks lie in `pixels`.
        version: That of the `Framing` which made it.
    """

    pixels: Pixels
    landmarks: Floats
    version: int


@dataclass(frozen=True)
class Framing:
    """Where a region lies relative to its landmarks. All lengths are in pixels of the region.

    Attributes:
        size: The side of the region.
        span: The distance between the landmarks, which lie level and evenly about the centre line.
        height: The row of the landmarks; negative if they lie above the region.
        margin: What a `Surround` keeps on each side of the region.
        version: Raised whenever the same landmarks would give other pixels.
    """

    size: int
    span: float
    height: float
    margin: int
    version: int

    def landmarks(self, margin: int = 0) -> Floats:
        """Return where the landmarks lie in a region with this margin."""
        centre = (self.size - 1) / 2
        return (
            np.array([[centre - self.span / 2, self.height], [centre + self.span / 2, self.height]]) + margin
        )

    def cut(self, pixels: Pixels, landmarks: Floats, margin: int = 0) -> Pixels:
        """Return the grey region at these landmarks. Cutting a `Surround` gives back its region exactly."""
        return warp(pixels, similarity(self.landmarks(margin), landmarks), self.size + 2 * margin)

    def surround(self, pixels: Pixels, landmarks: Floats) -> Surround:
        """Return the region at these landmarks with its margin."""
        return Surround(self.cut(pixels, landmarks, self.margin), self.landmarks(self.margin), self.version)


def similarity(source: Floats, target: Floats) -> Floats:
    """Return the 2x3 matrix that turns, scales and shifts one pair of landmarks onto another."""
    (a, b), (c, d) = source @ [1, 1j], target @ [1, 1j]
    turn = (d - c) / (b - a)
    shift = c - turn * a
    return np.array([[turn.real, -turn.imag, shift.real], [turn.imag, turn.real, shift.imag]])


def warp(pixels: Pixels, to_photo: Floats, size: int) -> Pixels:
    """Sample a grey square through a similarity from its coordinates to the photo's.

    Where that shrinks the photo, it is sampled at about its own resolution and averaged down, so that
    detail too fine for the square does not alias.
    """
    samples = max(1, int(np.ceil(np.hypot(*to_photo[:, 0]) - 0.25)))
    start = (1 / samples - 1) / 2
    fine = to_photo @ [[1 / samples, 0, start], [0, 1 / samples, start], [0, 0, 1]]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    square = cv2.warpAffine(pixels, fine, (size * samples,) * 2, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    return resize(to_grey(np.asarray(square)), size, size)


def resize(pixels: Pixels, width: int, height: int) -> Pixels:
    """Return the image at another size, averaging the pixels that merge."""
    return np.asarray(cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA))


def shrink(pixels: Pixels, max_side: int) -> Pixels:
    """Return the image with no side longer than `max_side`."""
    height, width = pixels.shape[:2]
    scale = max_side / max(height, width)
    return (
        resize(pixels, max(1, round(width * scale)), max(1, round(height * scale))) if scale < 1 else pixels
    )
