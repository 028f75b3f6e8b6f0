"""Guess the overall turn and inversion that a jigsaw leaves open, so that faces are easy to look at."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tegata._support.arrays import Pixels


@dataclass(frozen=True)
class Posture:
    """What to do to a reassembled image, in this order."""

    transpose: bool
    flip: bool
    invert: bool

    @classmethod
    def guess(cls, images: Pixels, shape: tuple[int, ...]) -> Self:
        """Judge (images, height, width) whose upright shape is known, as if they showed faces.

        Within its outline, a face changes more from row to row than from column to column: in its upper half
        at the sides, where the eyes are, and in its lower half in the middle. Its thin features are dark.
        """
        levels = images.astype(np.float32)
        rows, columns = (slice(length // 5, length - length // 5) for length in images.shape[1:])
        down, across = (np.abs(np.diff(levels[:, rows, columns], axis=axis)).sum() for axis in (1, 2))
        transpose = across > down if shape[0] == shape[1] else images.shape[1:] != shape
        levels = levels.swapaxes(1, 2) if transpose else levels
        changes, side = np.abs(np.diff(levels, axis=1)).sum(axis=0), 2 * levels.shape[2] // 5
        off_centre = changes.mean(axis=1) - changes[:, side : levels.shape[2] - side].mean(axis=1)
        upper, lower = (half.sum() for half in np.array_split(off_centre, 2))
        ridges = 2 * levels[:, 3:-3] - levels[:, :-6] - levels[:, 6:]
        return cls(bool(transpose), bool(lower > upper), bool(np.sum(ridges**3) > 0))

    def apply(self, image: Pixels) -> Pixels:
        """Return a (height, width) image in this posture."""
        image = image.T if self.transpose else image
        image = image[::-1] if self.flip else image
        return ~image if self.invert else image
