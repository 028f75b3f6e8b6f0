"""Find the face of a photo's subject."""

from tegata.regions.face.finder import find_face, warm
from tegata.regions.face.parameters import FACE_FRAMING

__all__ = ["FACE_FRAMING", "find_face", "warm"]
