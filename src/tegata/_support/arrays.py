"""Names for the kinds of array that pass between modules, and how to work through large ones."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""An image: (height, width) grey or (height, width, 3) RGB."""

Floats: TypeAlias = NDArray[np.floating]
Points: TypeAlias = NDArray[np.complexfloating]
"""Places or moves in an image, as x + iy."""

Integers: TypeAlias = NDArray[np.integer]
Flags: TypeAlias = NDArray[np.bool_]

# Once glibc has seen a block of this size freed, it keeps twice as much for reuse. Otherwise it hands
# short-lived arrays back to the system, and their page faults take up to a third of the time.
np.empty(24 * 2**20, np.uint8)


def slices(count: int, size: int) -> list[slice]:
    """Cut so many items into parts of at most a size."""
    return [slice(start, start + size) for start in range(0, count, size)]
