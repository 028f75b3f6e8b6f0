"""A sample on its way in: the record, which is for good, and what the matcher derives from it."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, Self

from tegata.pipeline import Probe
from tegata.pipeline.record import Record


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
        probe.pipeline.pack(probe.template)  # It raises for one that could not be read back.
        return cls(region.name, digest, record, probe.template, probe.pipeline.sketch(probe.template))
