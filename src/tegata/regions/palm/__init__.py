"""Find the palm in a photo of a hand."""

from tegata.regions.palm.finder import find_palm, warm
from tegata.regions.palm.parameters import PALM_FRAMING

__all__ = ["PALM_FRAMING", "find_palm", "warm"]
