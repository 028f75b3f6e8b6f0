"""Names for the kinds of array that pass between modules."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8]
"""An image: (height, width) grey or (height, width, 3) RGB."""

Floats: TypeAlias = NDArray[np.floating]
Points: TypeAlias = NDArray[np.complexfloating]
"""Places in an image, as x + iy."""

Integers: TypeAlias = NDArray[np.integer]
Flags: TypeAlias = NDArray[np.bool_]
