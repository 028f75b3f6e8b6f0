"""Find copies of one picture, also those that were resized or compressed again.

Whole photos are compared, not regions or scores: two shots of a hand that keeps still can give regions
more alike than those of a photo and its copy. So no protocol or matcher hides a copy, either.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.images.labels import LabelledPhoto


@dataclass(frozen=True)
class Copying:
    """When two photos are one picture."""

    side: int = 16
    """Cells across a miniature. Each averages the noise of compression away, and still shows a movement."""
    distance: float = 0.012
    """Between miniatures of length 1. Half-size JPEGs of tuning hands stay near 0.005 or below, and the
    closest separate shots that were measured, of a still hand, are nearly 0.015 apart."""
    rows: int = 128
    """Photos that are compared with all earlier ones at once."""


COPYING = Copying()


def make_miniature(pixels: Pixels) -> Floats:
    """Return a photo's (cells,) grey levels, with a mean of 0 and, unless it is blank, a length of 1."""
    grey = pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)
    small = cv2.resize(grey.astype(np.float32), (COPYING.side, COPYING.side), interpolation=cv2.INTER_AREA)
    cells: Floats = np.asarray(small - small.mean(), np.float32).ravel()
    return cells / max(float(np.linalg.norm(cells)), 1)


def find_duplicates(
    photos: Sequence[LabelledPhoto], miniatures: Floats
) -> tuple[tuple[LabelledPhoto, ...], ...]:
    """Put each photo in the group of the first that it is a copy of, by their (photos, cells) miniatures."""
    originals = list(range(len(photos)))
    for start in range(0, len(photos), COPYING.rows):
        stop = start + COPYING.rows
        same = miniatures[start:stop] @ miniatures[:stop].T >= 1 - COPYING.distance**2 / 2
        for row in np.flatnonzero(same.any(axis=1)).tolist():
            originals[start + row] = originals[int(same[row].argmax())]
    groups = defaultdict(list)
    for photo, original in zip(photos, originals, strict=True):
        groups[original].append(LabelledPhoto(photo.path, photo.label))
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)
