"""A sample on its way in: the record, which is for good, and what the matcher derives from it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any, NamedTuple, Self

from tegata.gallery.shelves import Entry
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


class Applicant(NamedTuple):
    """A person whose photos are ready."""

    person: str
    samples: list[NewSample]

    def beyond(self, known: Iterable[Entry]) -> list[NewSample]:
        """Return each sample once that is not among those."""
        digests = {sample.digest for sample in known}
        return list({each.digest: each for each in self.samples if each.digest not in digests}.values())
