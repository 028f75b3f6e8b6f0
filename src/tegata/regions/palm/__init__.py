"""Find the palm in a photo of a hand."""

from tegata.regions.palm.finder import PALM_FRAMING, find_palm

__all__ = ["PALM_FRAMING", "find_palm"]
