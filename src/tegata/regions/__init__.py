"""Find, align and judge the part of a photo that is matched."""

from tegata.regions.extraction import MODALITIES, Modality, Region, extract_region
from tegata.regions.framing import Framing, Surround

__all__ = ["MODALITIES", "Framing", "Modality", "Region", "Surround", "extract_region"]
