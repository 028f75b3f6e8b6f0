"""Find, align and judge the part of a photo that is matched."""

from tegata.regions.detection import Detection
from tegata.regions.extraction import Region, extract_region
from tegata.regions.framing import Framing, Surround
from tegata.regions.modalities import MODALITIES, Modality

__all__ = ["MODALITIES", "Detection", "Framing", "Modality", "Region", "Surround", "extract_region"]
