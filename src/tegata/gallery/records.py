"""A sample as it is kept: the record, which is for good, and what the matcher derives from it."""

import hashlib
import json
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

import numpy as np

from tegata.gallery.migration import upgraded_record
from tegata.images import encode_image, read_photo
from tegata.pipeline import Probe
from tegata.regions import Detection, Surround
from tegata.regions.framing import Placement


@dataclass(frozen=True, eq=False)
class Record:
    """All that is kept of a photo.

    Attributes:
        detection: What the finder saw, or None for a photo that was a region already.
        enrolled: The time, in ISO 8601. A sample from format 1 has none, and no detection.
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
        line, _, images = upgraded_record(stored).partition(b"\n")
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


@dataclass(frozen=True, eq=False)
class NewSample:
    """A photo made ready for the store.

    Attributes:
        photo: Its name in messages, which is not kept.
        digest: Equal for equal surrounds, so that a photo is enrolled once.
    """

    photo: str
    digest: str
    record: bytes = field(repr=False)
    template: Any = field(repr=False)
    sketch: bytes = field(repr=False)

    @classmethod
    def of(cls, probe: Probe) -> Self:
        region, now = probe.region, datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        digest = hashlib.sha256(region.surround.pixels.tobytes()).hexdigest()[:32]
        record = Record(region.surround, region.detection, now).to_bytes()
        return cls(region.name, digest, record, probe.template, probe.pipeline.sketch(probe.template))
