"""What a gallery holds, as a tree of sealed rows: the head names the shelves, and a shelf its people's rows.

A row's id is random, and new whenever a shelf or a note changes. So a row that the host alters, moves,
deletes or brings back either fails to open or is never asked for, and checking that takes only the rows
in use. docs/formats.md gives the layout.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, TypeAlias

from tegata.errors import GalleryError, TwinsError, UndecidedError, UnknownPersonError
from tegata.gallery.brought import Brought
from tegata.gallery.names import as_read
from tegata.gallery.rows import Place, SealedRows, new_id
from tegata.gallery.samples import SampleRows, derive, parse_record
from tegata.gallery.sealing import Sealer
from tegata.gallery.shelves import Entry, Shelves, Sketched, parse_samples
from tegata.gallery.state import FORMAT, SHELVES, State
from tegata.gallery.store import Transaction

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from tegata._support.arrays import Pixels
    from tegata.gallery.records import NewSample
    from tegata.pipeline import Decider, Pipeline
    from tegata.pipeline.record import Record

MODEL = "model"
"""The note that holds what a matcher has learnt. Any change of people deletes it."""

TOKENS = "tokens"

Fetched: TypeAlias = Callable[[], tuple[list[Entry], "NDArray[Any]"]]
"""Gives those of some samples that the matcher takes, and their templates along the first axis.

It needs no transaction. So what is outdated can be derived when that has ended, and holds up no writer.
"""

_ASIDE = "aside"  # the note that lists the samples on no shelf
_NOTE = b"n"  # the kind of row


class Contents:
    """A gallery as one transaction sees it. Methods that change it need one that holds the write lock."""

    def __init__(
        self, transaction: Transaction, sealer: Sealer, state: State, brought: Brought | None = None
    ) -> None:
        self.transaction = transaction
        self.state = state
        self._use(sealer)
        self._brought = brought or Brought()

    @cached_property
    def pipeline(self) -> Pipeline:
        """Made only on demand, since a matcher is slow to import."""
        return self._brought.pipeline(self.state, self.transaction.name)

    @cached_property
    def identity(self) -> str:
        """That of the pipeline."""
        return self.pipeline.identity

    @property
    def is_stale(self) -> bool:
        """Whether any stored templates and sketches stem from another version of matcher or framing."""
        return self.state.derivation != self.identity or bool(self.state.outdated)

    def decider(self, fmr: float) -> Decider:
        """Return the decider for what the samples show, whatever they were called."""
        faces = self.state.faces if self.state.format == FORMAT else self._holds_faces()
        return (self.pipeline.for_faces() if faces else self.pipeline).decider(fmr)

    def fetch_sketches(self, number: int) -> Callable[[], tuple[list[Entry], bytes]]:
        """Like `fetch`, for one shelf's samples and their sketches, which are joined in that order."""
        samples = self.shelves.samples(number)
        if not self._is_outdated(number):
            joined = self.shelves.sketches(number)
            return lambda: (samples, joined)
        fetched = self.fetch(samples)

        def finish() -> tuple[list[Entry], bytes]:
            taken, templates = fetched()
            return taken, b"".join(map(self.pipeline.sketch, templates))

        return finish

    def samples_aside(self) -> list[Entry]:
        """Return the samples that the last rebuild's matcher refused. They have a record and no template."""
        return parse_samples(self.note(_ASIDE) or b"[]")

    def samples_of(self, person: str) -> list[Entry]:
        """Return a person's samples, also those set aside, or none."""
        near = self._near(person) + self.samples_aside()
        return [sample for sample in near if sample.person == person]

    def owners(self) -> list[str]:
        """Return the person of each sample, also of those set aside."""
        return [*self.shelves.owners(), *(sample.person for sample in self.samples_aside())]

    def spellings(self, name: str) -> list[str]:
        """Return the enrolled names that read as this one. Only a gallery from format 1 can hold several."""
        near = self._near(name) if self.state.format == FORMAT else self.shelves.everyone()
        people, read = {sample.person for sample in chain(near, self.samples_aside())}, as_read(name)
        return sorted(each for each in people if as_read(each) == read)

    def resolve(self, name: str) -> str:
        """Return the name as it was enrolled, or as it is if it was not. Among twins it must be exact."""
        if self.samples_of(name):
            return name
        spelt, *twins = self.spellings(name) or [name]
        if twins:
            raise TwinsError(
                f"{self.transaction.name}: '{name}' could be {' or '.join(map(repr, [spelt, *twins]))}. "
                "Write one of them exactly, and give the other a new name with tegata rename."
            )
        return spelt

    def stand_in(self, person: str) -> str | None:
        """Return the person if they are enrolled, or else someone who is, in about the same time."""
        start = self.shelves.number_of(person)
        numbers = (number % SHELVES for number in range(start, start + SHELVES))
        nearest = next((number for number in numbers if self.state.shelves[number]), start)
        people = [sample.person for sample in self.shelves.samples(nearest)]
        return person if person in people else next(iter(people), None)

    def require_samples(self, person: str) -> list[Entry]:
        """Return a person's samples, or raise `UnknownPersonError`."""
        if samples := self.samples_of(person):
            return samples
        raise UnknownPersonError(
            f"{self.transaction.name}: nobody called '{person}' is enrolled. Check the name with tegata list."
        )

    def usable_of(self, person: str) -> list[Entry]:
        """Return a person's samples that are not set aside."""
        return [sample for sample in self._near(person) if sample.person == person]

    def unsuited(self, person: str) -> UndecidedError:
        """Return the error for a person of whose samples the matcher takes none."""
        return UndecidedError(
            f"{self.transaction.name}: no sample of '{person}' suits this version of Tegata. "
            "Enrol new photos under that name."
        )

    def fetch(self, samples: Sequence[Entry]) -> Fetched:
        """Read the templates of samples that are on a shelf, or the records of those that are outdated."""
        import numpy as np

        pipeline, layout = self.pipeline, self.pipeline.matcher.template_type
        stale = {
            at: sample
            for at, sample in enumerate(samples if self.is_stale else ())
            if self._is_outdated(self.shelves.number_of(sample.person))
        }
        records = list(self.sample_rows.records(stale.values()))
        joined = np.empty((len(samples), layout.itemsize), np.uint8)
        current = [at for at in range(len(samples)) if at not in stale]
        for at, stored in zip(
            current, self.sample_rows.templates(samples[at] for at in current), strict=True
        ):
            joined[at] = memoryview(stored)

        def finish() -> tuple[list[Entry], NDArray[Any]]:
            if not stale:
                return list(samples), np.frombuffer(joined, layout)
            derived = derive(pipeline, list(stale.values()), records)
            for at, sample in stale.items():
                if sample in derived:
                    joined[at] = memoryview(derived[sample].tobytes())
            taken = [at for at, sample in enumerate(samples) if at not in stale or sample in derived]
            return [samples[at] for at in taken], np.frombuffer(joined[taken], layout)

        return finish

    def templates(self, samples: Sequence[Entry]) -> NDArray[Any]:
        """Return usable samples' templates along the first axis of an array."""
        return self.fetch(samples)()[1]

    def derive(self, samples: Sequence[Entry]) -> dict[Entry, Any]:
        """Return, from its record, the template of each sample that the matcher takes."""
        return derive(self.pipeline, samples, self.sample_rows.records(samples)) if samples else {}

    def records(self, samples: Sequence[Entry]) -> Iterable[Record]:
        """Yield what is kept of each sample's photo."""
        return map(parse_record, self.sample_rows.records(samples))

    def note(self, name: str) -> bytes | None:
        """Return what `set_note` kept under this name."""
        id = self.state.notes.get(name)
        return self.rows.read_one(Place.of(_NOTE, id, name)) if id else None

    def set_note(self, name: str, value: bytes | None) -> None:
        """Keep bytes, sealed and proof against replay like the rest, or delete them with None."""
        if old := self.state.notes.pop(name, None):
            self.rows.delete([Place.of(_NOTE, old)])
        if value is not None:
            self.state.notes[name] = id = new_id()
            self.rows.write({Place.of(_NOTE, id, name): value})

    def adopt(self, pipeline: Pipeline) -> None:
        """Make sure that this pipeline's samples fit. An empty gallery takes their scrambling."""
        if pipeline is self.pipeline or pipeline == self.pipeline:
            return
        if self.state.samples or pipeline != self.pipeline.like(pipeline.origin, pipeline.scrambling):
            raise GalleryError(
                f"{self.transaction.name}: another enrolment has just given it other settings. Try again."
            )
        self.pipeline, self.state.settings = pipeline, pipeline.settings
        self.identity = self.state.derivation = pipeline.identity

    def add(self, people: Mapping[str, Sequence[NewSample]]) -> None:
        """Add samples to people, new or known. The contents must not be stale."""
        from tegata.regions.face.noticing import LOOKS

        added = {Entry(person, new_id(), new.digest): new for person in people for new in people[person]}
        records = {sample: new.record for sample, new in added.items()}
        self.sample_rows.add(records, {sample: new.template for sample, new in added.items()})
        self.shelves.add({sample: new.sketch for sample, new in added.items()})
        self.note_change(len(added))
        if self.state.samples - len(added) < LOOKS:
            self.state.faces = self._holds_faces()

    def remove(self, samples: Sequence[Entry]) -> None:
        """Delete some samples of one person, with all that stems from them."""
        self.sample_rows.delete(samples)
        self.shelves.take(samples)
        self.put_aside([sample for sample in self.samples_aside() if sample not in samples])
        self.note_change(-len(samples))

    def move(self, samples: Sequence[Entry], name: str) -> None:
        """Put all samples of a person under another name."""
        moved, sketched = {each: each._replace(person=name) for each in samples}, self.shelves.take(samples)
        self.sample_rows.take_over(self.rows, {each: sketched.get(each) for each in samples}, name)
        self.shelves.add({moved[each]: sketch for each, sketch in sketched.items()})
        self.put_aside([moved.get(each, each) for each in self.samples_aside()])
        self.note_change()

    def put_aside(self, samples: Sequence[Entry]) -> None:
        """Set what `samples_aside` returns."""
        self.set_note(_ASIDE, json.dumps(samples).encode() if samples else None)

    def note_change(self, more_samples: int = 0) -> None:
        """Mark that the people or their templates have changed."""
        self.state.samples += more_samples
        self.state.stamp = new_id()
        self.set_note(MODEL, None)

    def check(self) -> None:
        """Open every row, which raises `TamperingError` for one that is missing or damaged."""
        for sketched in self._all_sketched():
            self.sample_rows.check(sketched)
        for name in self.state.notes:
            self.note(name)

    def reseal(self, sealer: Sealer) -> None:
        """Seal everything under another key, which also moves people to other shelves."""
        old = Contents(self.transaction, self.sealer, replace(self.state, notes=dict(self.state.notes)))
        shelves = self.shelves
        self._use(sealer)
        for sketched in old._all_sketched():
            self.sample_rows.take_over(old.rows, sketched)
        for name in old.state.notes:
            self.set_note(name, old.note(name))
        self.shelves.add(shelves.take_all())

    def migrate(self) -> None:
        """Bring a gallery of an earlier format up to this one."""
        self.state.format = FORMAT
        self.shelves.add(self.shelves.take_all())
        self.state.faces = self._holds_faces()

    def _use(self, sealer: Sealer) -> None:
        self.sealer, self.rows = sealer, SealedRows(self.transaction, sealer)
        self.shelves, self.sample_rows = Shelves(self.rows, self.state), SampleRows(self.rows, self.state)

    def _near(self, person: str) -> list[Entry]:
        return self.shelves.samples(self.shelves.number_of(person))

    def _is_outdated(self, number: int) -> bool:
        return self.state.derivation != self.identity or number in self.state.outdated

    def _all_sketched(self) -> Iterator[Sketched]:
        yield dict.fromkeys(self.samples_aside())
        yield from map(self.shelves.sketched, range(SHELVES))

    def _holds_faces(self) -> bool:
        from tegata.regions.face.noticing import LOOKS

        def regions() -> Iterator[Pixels]:
            first = list(islice(self.shelves.everyone(), LOOKS))
            yield from (record.surround.pixels for record in self.records(first))

        return bool(self.state.settings["cropped"]) and self.pipeline.misjudges(regions())
