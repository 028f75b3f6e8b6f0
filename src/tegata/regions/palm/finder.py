"""The stages from a photo to the landmarks of its palm."""

from tegata.arrays import Floats, Pixels
from tegata.regions.framing import Framing

PALM_FRAMING = Framing(size=160, span=136, height=-22, margin=40, version=1)


def find_palm(pixels: Pixels) -> Floats:
    """Return the two landmarks of the palm."""
    raise NotImplementedError
