"""Find the face in a frontal photo."""

from contextlib import suppress

import numpy as np

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.regions.detection import Detection
from tegata.regions.face.parameters import FACE_FRAMING

__all__ = ["FACE_FRAMING", "find_face", "warm"]


def find_face(pixels: Pixels) -> Detection:
    """Find the one face in a grey or RGB photo. Its eyes are the anchors of `FACE_FRAMING`.

    Raises:
        PhotoError: There is no frontal face, or several of like size, or the frame cuts it off.
    """
    from tegata.regions.face import finder  # Numba is slow to load, and finding a palm does not need it.

    return Detection(finder.locate(pixels))


def warm() -> None:
    """Load the cascade, and compile its kernels."""
    with suppress(PhotoError):
        find_face(np.random.default_rng(0).integers(0, 256, (128, 128), np.uint8))
