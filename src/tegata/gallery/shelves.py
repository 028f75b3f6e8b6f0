"""The shelves, which list a gallery's samples and hold their sketches. Each person's are all on one."""

import json
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from tegata.gallery.migration import shelved_as
from tegata.gallery.rows import Place, SealedRows, new_id
from tegata.gallery.state import SHELVES, State

_LISTING, _SKETCHES = b"s", b"k"  # kinds of row


class Entry(NamedTuple):
    """A sample as its shelf lists it: whose it is, the id of its rows, and the digest of its pixels."""

    person: str
    id: str
    digest: str


Sketched: TypeAlias = Mapping[Entry, bytes | None]
"""Samples with their sketches. None marks one whose sketch and template have to be derived afresh."""


class Shelves:
    """The shelves as one transaction sees them. A single sample without a sketch makes its shelf outdated."""

    def __init__(self, rows: SealedRows, state: State) -> None:
        self._rows, self._state = rows, state
        self._last: tuple[str, list[Entry]] = "", []  # The work on one person asks for it again and again.

    def number_of(self, person: str) -> int:
        return int.from_bytes(self._rows.sealer.hash_name(shelved_as(person, self._state.format))) % SHELVES

    def samples(self, number: int) -> list[Entry]:
        if not (id := self._state.shelves[number]):
            return []
        if id != self._last[0]:
            self._last = id, parse_samples(self._rows.read_one(Place.of(_LISTING, id)))
        return self._last[1].copy()

    def everyone(self) -> Iterator[Entry]:
        return (sample for number in range(SHELVES) for sample in self.samples(number))

    def owners(self) -> Iterator[str]:
        """Yield the person of each sample, much sooner than `everyone` could."""
        listings = self._rows.read([Place.of(_LISTING, id) for id in self._state.shelves if id])
        return map(itemgetter(0), chain.from_iterable(map(json.loads, listings)))

    def sketches(self, number: int) -> bytes:
        """Return those of a shelf that is not outdated, joined in the order of its samples."""
        id = self._state.shelves[number]
        return self._rows.read_one(Place.of(_SKETCHES, id)) if id else b""

    def sketched(self, number: int) -> dict[Entry, bytes | None]:
        samples, sketches = self.samples(number), self.sketches(number)
        if number in self._state.outdated:
            return dict.fromkeys(samples)
        size = len(sketches) // max(len(samples), 1)
        return {sample: sketches[row * size : (row + 1) * size] for row, sample in enumerate(samples)}

    def add(self, sketched: Sketched) -> None:
        arrivals: dict[int, dict[Entry, bytes | None]] = defaultdict(dict)
        for sample, sketch in sketched.items():
            arrivals[self.number_of(sample.person)][sample] = sketch
        for number, arrived in arrivals.items():
            self.replace(number, self.sketched(number) | arrived)

    def take(self, samples: Sequence[Entry]) -> Sketched:
        """Take some of a person's samples off their shelf, and return those that it had."""
        shelved = self.sketched(number := self.number_of(samples[0].person))
        taken = {sample: shelved.pop(sample) for sample in samples if sample in shelved}
        self.replace(number, shelved)
        return taken

    def take_all(self) -> Sketched:
        everyone: dict[Entry, bytes | None] = {}
        for number in range(SHELVES):
            everyone |= self.sketched(number)
            self.replace(number, {})
        return everyone

    def replace(self, number: int, sketched: Sketched) -> None:
        state, is_outdated = self._state, None in sketched.values()
        if old := state.shelves[number]:
            self._rows.delete(Place.of(kind, old) for kind in (_LISTING, _SKETCHES))
        state.shelves[number] = id = new_id() if sketched else ""
        state.outdated = [each for each in state.outdated if each != number] + [number] * is_outdated
        if sketched:
            sketches = b"" if is_outdated else b"".join(filter(None, sketched.values()))
            listing = json.dumps(samples := list(sketched)).encode()
            self._rows.write({Place.of(_LISTING, id): listing, Place.of(_SKETCHES, id): sketches})
            self._last = id, samples


def parse_samples(listing: bytes) -> list[Entry]:
    return list(map(Entry._make, json.loads(listing)))
