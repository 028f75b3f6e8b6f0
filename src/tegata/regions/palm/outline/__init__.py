"""Find a hand on a plain background by its outline: segment, trace, find valleys, frame, judge."""

from tegata.regions.palm.outline.search import find_outline
from tegata.regions.palm.outline.segmentation import has_plain_rim, is_colourless
from tegata.regions.palm.outline.sightings import Sighting

__all__ = ["Sighting", "find_outline", "has_plain_rim", "is_colourless"]
