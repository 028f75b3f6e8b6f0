"""Which way round a probe is tried, since a front camera may have mirrored either photo.

A region's *leaning* is the part of its lines' directions that changes sign in a mirror. Two photos of one
palm lean alike, or in opposite ways if one is mirrored. So most pairs need only one search. A face or a
knuckle is nearly symmetric, and leans too little to tell.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags
from tegata._support.compiling import kernel
from tegata.matching.poc.parameters import MIRRORING

LEANING_BYTES = MIRRORING.cells**2

_LENGTH = 127
_UNSURE = MIRRORING.unsure * _LENGTH**2


def find_leaning(texture: NDArray[np.int8]) -> NDArray[np.int8]:
    """Give the (`LEANING_BYTES`,) leaning of a coarse texture."""

    def pool(values: NDArray[np.float32]) -> NDArray[np.float32]:
        smooth = cv2.GaussianBlur(values, (0, 0), MIRRORING.smoothing, borderType=cv2.BORDER_CONSTANT)
        return np.asarray(cv2.resize(smooth, (MIRRORING.cells,) * 2, interpolation=cv2.INTER_AREA))

    x, y = (np.asarray(cv2.Scharr(texture.astype(np.float32), -1, *axis)) for axis in ((1, 0), (0, 1)))
    upright, slanting = pool(x * x - y * y), pool(2 * x * y)
    odd = np.stack([upright - upright[:, ::-1], slanting + slanting[:, ::-1]])[..., : MIRRORING.cells // 2]
    typical = MIRRORING.typical * np.sqrt(2) * np.linalg.norm([upright, slanting])
    return np.rint(odd.ravel() * (_LENGTH / (max(np.linalg.norm(odd), typical) + 1))).astype(np.int8)


@kernel
def choose_ways(probe: NDArray[np.int8], references: NDArray[np.int8]) -> Flags:
    """Give (2, references): whether each may match the probe as it is, and whether mirrored.

    Args:
        references: Rows that each end with a leaning.
    """
    ways, start = np.empty((2, len(references)), np.bool_), np.uintp(references.shape[1] - LEANING_BYTES)
    for column in range(len(references)):
        alike = np.int32(0)
        for each in range(np.uintp(LEANING_BYTES)):
            alike = np.int32(alike + probe[each] * references[column, start + each])
        ways[0, column], ways[1, column] = alike > -_UNSURE, alike < _UNSURE
    return ways
