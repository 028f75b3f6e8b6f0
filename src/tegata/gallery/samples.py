"""The rows of a gallery's samples: the record, which is for good, and the template that stems from it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from tegata._support.parallel import map_on_cores
from tegata.errors import PhotoError
from tegata.gallery.migration import upgraded_record
from tegata.gallery.rows import Place, SealedRows
from tegata.gallery.shelves import Entry, Sketched
from tegata.gallery.state import State

if TYPE_CHECKING:
    from tegata.pipeline import Pipeline
    from tegata.pipeline.record import Record

_RECORD, _TEMPLATE = b"r", b"t"  # kinds of row


@dataclass(frozen=True)
class SampleRows:
    """Those rows as one transaction sees them. The template of a sample without a sketch is never opened."""

    rows: SealedRows
    state: State

    def records(self, samples: Iterable[Entry]) -> Iterable[bytes]:
        return self.rows.read(list(map(self._record, samples)))

    def templates(self, samples: Iterable[Entry]) -> Iterable[bytes]:
        return self.rows.read(list(map(self._template, samples)))

    def add(self, records: Mapping[Entry, bytes], templates: Mapping[Entry, Any]) -> None:
        self.rows.write(
            {self._record(sample): record for sample, record in records.items()}
            | {self._template(sample): template.tobytes() for sample, template in templates.items()}
        )

    def delete(self, samples: Sequence[Entry]) -> None:
        self.rows.delete(map(self._record, samples))
        self.delete_templates(samples)

    def delete_templates(self, samples: Iterable[Entry]) -> None:
        self.rows.delete(map(self._template, samples))

    def take_over(self, old: SealedRows, sketched: Sketched, name: str | None = None) -> None:
        """Open samples' rows with the key of `old`, and seal them under this one and under any new name."""
        current = [sample for sample, sketch in sketched.items() if sketch is not None]
        self.delete_templates(sketched.keys() - current)
        for place, samples in ((self._record, list(sketched)), (self._template, current)):
            renamed = (sample._replace(person=name or sample.person) for sample in samples)
            self.rows.take_over(old, list(map(place, samples)), list(map(place, renamed)))

    def check(self, sketched: Sketched) -> None:
        list(self.records(sketched))
        list(self.templates(sample for sample, sketch in sketched.items() if sketch is not None))

    def _record(self, sample: Entry) -> Place:
        return Place.of(_RECORD, sample.id, sample.person)

    def _template(self, sample: Entry) -> Place:
        return Place.of(_TEMPLATE, sample.id, self.state.derivation, sample.person)


def parse_record(stored: bytes) -> Record:
    from tegata.pipeline.record import Record

    return Record.from_bytes(upgraded_record(stored))


def derive(pipeline: Pipeline, samples: Sequence[Entry], records: Iterable[bytes]) -> dict[Entry, Any]:
    """Return the template of each sample that the matcher takes, working on all cores."""

    def attempt(stored: bytes) -> Any:
        with suppress(PhotoError):
            return pipeline.template(parse_record(stored).surround)

    templates = zip(samples, map_on_cores(attempt, records), strict=True)
    return {sample: template for sample, template in templates if template is not None}
