"""What a gallery holds, as a tree of sealed rows: the head names the shelves, and a shelf its people's rows.

A row's id is random, and new whenever a shelf or a note changes. So a row that the host alters, moves,
deletes or brings back either fails to open or is never asked for, and checking that takes only the rows
in use. docs/formats.md gives the layout.
"""

import json
import logging
import secrets
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Pixels
from tegata.errors import GalleryError, PhotoError, TwinsError, UndecidedError, UnknownPersonError
from tegata.gallery.brought import Brought
from tegata.gallery.migration import shelved_as, upgraded_record
from tegata.gallery.names import as_read
from tegata.gallery.records import NewSample
from tegata.gallery.rows import Place, SealedRows
from tegata.gallery.sealing import Sealer
from tegata.gallery.state import FORMAT, SHELVES, State
from tegata.gallery.store import Transaction
from tegata.pipeline import Decider, Pipeline
from tegata.pipeline.record import Record
from tegata.regions.face.noticing import LOOKS

MODEL = "model"
"""The note that holds what a matcher has learnt. Any change of people deletes it."""

TOKENS = "tokens"

_ASIDE = "aside"  # the note that lists the samples on no shelf
_SHELF, _SKETCHES, _RECORD, _TEMPLATE, _NOTE = b"s", b"k", b"r", b"t", b"n"  # kinds of row

_log = logging.getLogger(__name__)


class Entry(NamedTuple):
    """A sample as its shelf lists it: whose it is, the id of its rows, and the digest of its pixels."""

    person: str
    id: str
    digest: str


class Contents:
    """A gallery as one transaction sees it. Methods that change it need one that holds the write lock."""

    def __init__(
        self, transaction: Transaction, sealer: Sealer, state: State, brought: Brought | None = None
    ) -> None:
        self.transaction = transaction
        self.sealer = sealer
        self.state = state
        self._brought = brought or Brought()

    @cached_property
    def pipeline(self) -> Pipeline:
        """Made only on demand, since a matcher is slow to import."""
        return self._brought.pipeline(self.state, self.transaction.name)

    @property
    def is_stale(self) -> bool:
        """Whether the stored templates and sketches stem from another version of matcher or framing."""
        return self.state.derivation != self.pipeline.identity

    def decider(self, fmr: float) -> Decider:
        """Return the decider for what the samples show, whatever they were called."""
        faces = self.state.faces if self.state.format == FORMAT else self._holds_faces()
        return (self.pipeline.for_faces() if faces else self.pipeline).decider(fmr)

    def shelf(self, number: int) -> list[Entry]:
        """Return the samples on one shelf. Each person's are all on one."""
        if not (id := self.state.shelves[number]):
            return []
        return _parse_samples(self._rows.read_one(Place.of(_SHELF, id)))

    def sketches(self, number: int) -> tuple[list[Entry], bytes]:
        """Return one shelf's usable samples, and their sketches joined in that order."""
        if not self.is_stale:
            return self.shelf(number), self._stored_sketches(number)
        templates = self._derive(self.shelf(number))
        return list(templates), b"".join(map(self.pipeline.sketch, templates.values()))

    def all_samples(self) -> list[Entry]:
        """Return the samples on all shelves."""
        return [sample for number in range(SHELVES) for sample in self.shelf(number)]

    def samples_aside(self) -> list[Entry]:
        """Return the samples that the last rebuild's matcher refused. They have a record and no template."""
        return _parse_samples(self.note(_ASIDE) or b"[]")

    def samples_of(self, person: str) -> list[Entry]:
        """Return a person's samples, also those set aside, or none."""
        near = self.shelf(self._shelf_of(person)) + self.samples_aside()
        return [sample for sample in near if sample.person == person]

    def people(self) -> Counter[str]:
        """Return how many samples each person has."""
        return Counter(sample.person for sample in self.all_samples() + self.samples_aside())

    def spellings(self, name: str) -> list[str]:
        """Return the enrolled names that read as this one. Only a gallery from format 1 can hold several."""
        near = self.shelf(self._shelf_of(name)) if self.state.format == FORMAT else self.all_samples()
        people, read = {sample.person for sample in near + self.samples_aside()}, as_read(name)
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
        start = self._shelf_of(person)
        numbers = (number % SHELVES for number in range(start, start + SHELVES))
        nearest = next((number for number in numbers if self.state.shelves[number]), start)
        people = [sample.person for sample in self.shelf(nearest)]
        return person if person in people else next(iter(people), None)

    def require_samples(self, person: str) -> list[Entry]:
        """Return a person's samples, or raise `UnknownPersonError`."""
        if samples := self.samples_of(person):
            return samples
        raise UnknownPersonError(
            f"{self.transaction.name}: nobody called '{person}' is enrolled. Check the name with tegata list."
        )

    def require_usable(self, person: str) -> list[Entry]:
        """Return those of a person's samples that today's matcher takes, one at least."""
        samples = self.require_samples(person)
        taken = (
            self._derive(samples).keys() if self.is_stale else set(samples).difference(self.samples_aside())
        )
        if not taken:
            raise UndecidedError(
                f"{self.transaction.name}: no sample of '{person}' suits this version of Tegata. "
                "Enrol new photos under that name."
            )
        return [sample for sample in samples if sample in taken]

    def templates(self, samples: Sequence[Entry]) -> NDArray[Any]:
        """Return usable samples' templates along the first axis of a read-only array."""
        if self.is_stale:
            derived = self._derive(samples)
            parts = [derived[sample].tobytes() for sample in samples]
        else:
            parts = list(self._rows.read([self._template_place(sample) for sample in samples]))
        return np.frombuffer(b"".join(parts), self.pipeline.matcher.template_type)

    def records(self, samples: Sequence[Entry]) -> Iterable[Record]:
        """Yield what is kept of each sample's photo."""
        stored = self._rows.read([self._record_place(sample) for sample in samples])
        return (Record.from_bytes(upgraded_record(each)) for each in stored)

    def note(self, name: str) -> bytes | None:
        """Return what `set_note` kept under this name."""
        id = self.state.notes.get(name)
        return self._rows.read_one(Place.of(_NOTE, id, name)) if id else None

    def set_note(self, name: str, value: bytes | None) -> None:
        """Keep bytes, sealed and proof against replay like the rest, or delete them with None."""
        if old := self.state.notes.pop(name, None):
            self._rows.delete([Place.of(_NOTE, old)])
        if value is not None:
            self.state.notes[name] = id = _new_id()
            self._rows.write({Place.of(_NOTE, id, name): value})

    def adopt(self, pipeline: Pipeline) -> None:
        """Make sure that this pipeline's samples fit. An empty gallery takes their scrambling."""
        if pipeline == self.pipeline:
            return
        if self.state.samples or pipeline != self.pipeline.like(pipeline.origin, pipeline.scrambling):
            raise GalleryError(
                f"{self.transaction.name}: another enrolment has just given it other settings. Try again."
            )
        self.pipeline, self.state.settings, self.state.derivation = (
            pipeline,
            pipeline.settings,
            pipeline.identity,
        )

    def add(self, people: Mapping[str, Sequence[NewSample]]) -> None:
        """Add samples to people, new or known. The contents must not be stale."""
        added: dict[Entry, bytes] = {}
        for person, new_samples in people.items():
            rows = {}
            for new in new_samples:
                sample = Entry(person, _new_id(), new.digest)
                rows[self._record_place(sample)] = new.record
                rows[self._template_place(sample)] = new.template.tobytes()
                added[sample] = new.sketch
            self._rows.write(rows)
        self._shelve(added)
        self._changed(len(added))
        if self.state.samples - len(added) < LOOKS:
            self.state.faces = self._holds_faces()

    def remove(self, samples: Sequence[Entry]) -> None:
        """Delete some samples of one person, with all that stems from them."""
        self._rows.delete(self._places_of(samples))
        self._unshelve(samples)
        self._put_aside([sample for sample in self.samples_aside() if sample not in samples])
        self._changed(-len(samples))

    def move(self, samples: Sequence[Entry], name: str) -> None:
        """Put all samples of a person under another name."""
        moved, sketched = {each: each._replace(person=name) for each in samples}, self._unshelve(samples)
        for place, chosen in ((self._record_place, samples), (self._template_place, list(sketched))):
            self._rows.take_over(
                self._rows, list(map(place, chosen)), [place(moved[each]) for each in chosen]
            )
        self._shelve({moved[each]: sketch for each, sketch in sketched.items()})
        self._put_aside([moved.get(each, each) for each in self.samples_aside()])
        self._changed(0)

    def check(self) -> None:
        """Open every row, which raises `TamperingError` for one that is missing or damaged."""
        for number in range(SHELVES):
            list(self._rows.read(self._places_of(self._sketched(number))))
        list(self._rows.read([self._record_place(sample) for sample in self.samples_aside()]))
        for name in self.state.notes:
            self.note(name)

    def rebuild(self) -> None:
        """Derive all templates and sketches afresh from the records.

        A sample that the matcher refuses is set aside, so that it holds up nobody else, and is tried again
        at the next rebuild.
        """
        self.state.derivation = self.pipeline.identity
        waiting: dict[int, list[Entry]] = defaultdict(list)
        for sample in self.samples_aside():
            waiting[self._shelf_of(sample.person)].append(sample)
        refused = []
        for number in range(SHELVES):
            templates = self._derive(samples := self.shelf(number) + waiting[number])
            refused += [each for each in samples if each not in templates]
            self._rows.delete(map(self._template_place, samples))
            self._rows.write({self._template_place(each): templates[each].tobytes() for each in templates})
            self._set_shelf(number, {each: self.pipeline.sketch(templates[each]) for each in templates})
        self._put_aside(refused)
        self._changed(0)
        for person in sorted({sample.person for sample in refused}):
            _log.warning("A sample of '%s' does not suit this version of Tegata. Enrol a new photo.", person)

    def reseal(self, sealer: Sealer) -> None:
        """Seal everything under another key, which also moves people to other shelves."""
        old = Contents(self.transaction, self.sealer, replace(self.state, notes=dict(self.state.notes)))
        self.sealer = sealer
        places = [self._record_place(sample) for sample in old.samples_aside()]
        self._rows.take_over(old._rows, places)
        for name in old.state.notes:
            self.set_note(name, old.note(name))
        for number in range(SHELVES):
            self._rows.take_over(old._rows, self._places_of(old.shelf(number)))
        self._reshelve(old)

    def migrate(self) -> None:
        """Bring a gallery of an earlier format up to this one."""
        self.state.format = FORMAT
        self._reshelve(self)
        self.state.faces = self._holds_faces()

    def _holds_faces(self) -> bool:
        def regions() -> Iterator[Pixels]:
            first = islice((sample for number in range(SHELVES) for sample in self.shelf(number)), LOOKS)
            yield from (record.surround.pixels for record in self.records(list(first)))

        return bool(self.state.settings["cropped"]) and self.pipeline.misjudges(regions())

    def _reshelve(self, old: "Contents") -> None:
        everyone: dict[Entry, bytes] = {}
        for number in range(SHELVES):
            everyone |= old._sketched(number)
            self._set_shelf(number, {})
        self._shelve(everyone)

    def _derive(self, samples: Sequence[Entry]) -> dict[Entry, Any]:
        """Return the template of each sample that the matcher takes."""
        templates = {}
        for sample, record in zip(samples, self.records(samples), strict=True):
            with suppress(PhotoError):
                templates[sample] = self.pipeline.template(record.surround)
        return templates

    def _put_aside(self, samples: Sequence[Entry]) -> None:
        self.set_note(_ASIDE, json.dumps(samples).encode() if samples else None)

    def _changed(self, samples: int) -> None:
        self.state.samples += samples
        self.state.stamp = _new_id()
        self.set_note(MODEL, None)

    def _shelf_of(self, person: str) -> int:
        return int.from_bytes(self.sealer.hash_name(shelved_as(person, self.state.format))) % SHELVES

    def _stored_sketches(self, number: int) -> bytes:
        id = self.state.shelves[number]
        return self._rows.read_one(Place.of(_SKETCHES, id)) if id else b""

    def _sketched(self, number: int) -> dict[Entry, bytes]:
        samples, sketches = self.shelf(number), self._stored_sketches(number)
        size = len(sketches) // max(len(samples), 1)
        return {sample: sketches[row * size : (row + 1) * size] for row, sample in enumerate(samples)}

    def _shelve(self, sketched: Mapping[Entry, bytes]) -> None:
        arrivals: dict[int, dict[Entry, bytes]] = defaultdict(dict)
        for sample, sketch in sketched.items():
            arrivals[self._shelf_of(sample.person)][sample] = sketch
        for number, arrived in arrivals.items():
            self._set_shelf(number, self._sketched(number) | arrived)

    def _unshelve(self, samples: Sequence[Entry]) -> dict[Entry, bytes]:
        """Take some of a person's samples off their shelf, and return the sketches of those it had."""
        shelved = self._sketched(number := self._shelf_of(samples[0].person))
        taken = {sample: shelved.pop(sample) for sample in samples if sample in shelved}
        self._set_shelf(number, shelved)
        return taken

    def _set_shelf(self, number: int, sketched: Mapping[Entry, bytes]) -> None:
        if old := self.state.shelves[number]:
            self._rows.delete(Place.of(kind, old) for kind in (_SHELF, _SKETCHES))
        self.state.shelves[number] = id = _new_id() if sketched else ""
        if sketched:
            listing, sketches = json.dumps(list(sketched)).encode(), b"".join(sketched.values())
            self._rows.write({Place.of(_SHELF, id): listing, Place.of(_SKETCHES, id): sketches})

    @property
    def _rows(self) -> SealedRows:
        return SealedRows(self.transaction, self.sealer)

    def _places_of(self, samples: Iterable[Entry]) -> list[Place]:
        return [place(each) for each in samples for place in (self._record_place, self._template_place)]

    def _record_place(self, sample: Entry) -> Place:
        return Place.of(_RECORD, sample.id, sample.person)

    def _template_place(self, sample: Entry) -> Place:
        return Place.of(_TEMPLATE, sample.id, self.state.derivation, sample.person)


def _parse_samples(listing: bytes) -> list[Entry]:
    return [Entry(*each) for each in json.loads(listing)]


def _new_id() -> str:
    return secrets.token_hex(16)
