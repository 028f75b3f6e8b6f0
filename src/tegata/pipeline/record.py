"""What a gallery or a `Template` keeps of a photo for good, so that any later matcher can work from it."""

import json
from dataclasses import dataclass
from typing import Self

import numpy as np

from tegata.images import encode_image, read_photo
from tegata.regions import Detection, Surround
from tegata.regions.framing import Placement


@dataclass(frozen=True, eq=False)
class Record:
    """All that is kept of a photo.

    Attributes:
        detection: What the finder saw, or None for a photo that was a region already.
        enrolled: The time, in ISO 8601. A `Template` has none, nor has a sample of a gallery of format 1.
    """

    surround: Surround
    detection: Detection | None
    enrolled: str | None

    def to_bytes(self) -> bytes:
        surround, grey = self.surround, encode_image(self.surround.pixels)
        facts = {
            "framing": surround.version,
            "anchors": surround.anchors,
            "grey_bytes": len(grey),
            "placement": surround.placement,
            "detection": self.detection and vars(self.detection),
            "enrolled": self.enrolled,
        }
        colour = b"" if surround.colour is None else encode_image(surround.colour)
        return json.dumps(facts, default=np.ndarray.tolist).encode() + b"\n" + grey + colour

    @classmethod
    def from_bytes(cls, stored: bytes) -> Self:
        line, _, images = stored.partition(b"\n")
        facts = json.loads(line)
        parts = images[: facts["grey_bytes"]], images[facts["grey_bytes"] :]
        grey, *colour = (read_photo(part).pixels for part in parts if part)
        placed, seen = facts.get("placement"), facts.get("detection")
        placement = Placement(np.array(placed[0]), tuple(placed[1])) if placed else None
        surround = Surround(
            grey, np.array(facts["anchors"]), facts["framing"], next(iter(colour), None), placement
        )
        points = {name: np.array(seen[name]) for name in ("anchors", "landmarks") if seen and seen[name]}
        return cls(surround, Detection(**seen | points) if seen else None, facts.get("enrolled"))
