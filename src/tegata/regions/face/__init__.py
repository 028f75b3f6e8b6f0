"""Find the face in a frontal photo."""

from tegata.regions.face.settings import FACE_FRAMING

__all__ = ["FACE_FRAMING"]
