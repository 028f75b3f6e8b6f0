"""Find the face in a frontal photo."""

from tegata.arrays import Floats, Pixels
from tegata.regions.face.parameters import FACE_FRAMING

__all__ = ["FACE_FRAMING", "find_face"]


def find_face(pixels: Pixels) -> Floats:
    """Return the eyes of the one face in a grey or RGB photo, for `FACE_FRAMING`.

    Raises:
        PhotoError: There is no frontal face, or several of like size, or the frame cuts it off.
    """
    from tegata.regions.face import finder  # Numba is slow to load, and finding a palm does not need it.

    return finder.locate(pixels)
