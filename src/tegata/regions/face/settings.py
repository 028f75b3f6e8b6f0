"""The tuned constants of the face finder."""

from tegata.regions.framing import Framing

FACE_FRAMING = Framing(size=128, span=56, height=44, margin=32, version=1)
