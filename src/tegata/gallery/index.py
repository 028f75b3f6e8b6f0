"""What a process keeps in memory to search a gallery: a row for each sample, with its sketch.

Rows are only added. So a change of people costs what it changes, and searches read them without a lock.
"""

import threading
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Integers
from tegata.gallery import rebuilding
from tegata.gallery.contents import Contents
from tegata.gallery.shelves import Entry
from tegata.gallery.state import SHELVES
from tegata.gallery.vault import Vault

STEP = 20_000
"""About how many samples' sketches are read in one transaction."""

_GROWTH, _SPARE = 1.25, 4096  # The room for rows, over the samples. When it is used up, all is read anew.
_NO_ROWS: Integers = np.empty(0, np.intp)


class Catalogue(NamedTuple):
    """The samples of one state of a gallery.

    Attributes:
        shelves: The rows of each shelf's samples.
        lines: Each row's sample, in one text, which takes half the memory of an `Entry`.
        sketches: (rows, bytes).
        gone: The rows that are on no shelf any more.
    """

    shelves: tuple[Integers, ...]
    lines: list[str]
    sketches: NDArray[np.uint8]
    gone: Integers

    @property
    def rows(self) -> Integers:
        return np.delete(np.arange(len(self.sketches)), self.gone)

    def samples(self, rows: Iterable[int]) -> list[Entry]:
        return [Entry(*self.lines[row].rsplit("\0", 2)) for row in rows]

    def extended(self, sketched: Mapping[Entry, bytes]) -> Self:
        """Return a copy with further rows, which are on no shelf."""
        if not sketched:
            return self
        joined = np.frombuffer(b"".join(sketched.values()), np.uint8)
        lines = self.lines[: len(self.sketches)] + list(map("\0".join, sketched))
        sketches = np.append(self.sketches, joined).reshape(len(lines), len(joined) // len(sketched))
        return self._replace(lines=lines, sketches=sketches)


class Index:
    """Threads share it."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._loading = threading.Lock()  # Never asked for inside a transaction.
        self._clear("", 0)

    @contextmanager
    def reading(self, vault: Vault) -> Iterator[tuple[Contents, Catalogue]]:
        """See one state of a gallery with its catalogue.

        Much that has changed is read in steps first, and what is outdated is derived between them. So no
        transaction keeps writers waiting for long.
        """
        while True:
            with vault.reading(current=True) as contents:
                due = self._due(contents)
                if len(due) <= (0 if contents.is_stale else _shelves_in_a_step(contents)):
                    yield contents, self.refresh(contents)
                    return
            with self._loading:
                self._take_step(vault)

    def refresh(self, contents: Contents) -> Catalogue:
        """Read the shelves that differ from those of the last call."""
        with self._lock:
            while due := self._due(contents):
                for number in due:
                    self._put(contents, number, *contents.fetch_sketches(number)())
            rows = len(self._lines)
            return Catalogue(tuple(self._shelves), self._lines, self._sketches[:rows], self._gone)

    def with_digests(self, contents: Contents, digests: Iterable[str]) -> list[Entry]:
        """Return the samples that have one of these digests."""
        with self._lock:
            catalogue = self.refresh(contents)
            for row in range(self._digested, len(self._lines)):
                self._by_digest[self._lines[row].rpartition("\0")[2]].append(row)
            self._digested: int = len(self._lines)
            rows = [row for digest in digests for row in self._by_digest.get(digest, ())]
        return catalogue.samples(row for row in rows if row not in catalogue.gone)

    def _take_step(self, vault: Vault) -> None:
        with vault.reading() as contents:
            due = self._due(contents)[: _shelves_in_a_step(contents)]
            fetched = list(map(contents.fetch_sketches, due))
        for number, finish in zip(due, fetched, strict=True):
            self._put(contents, number, *finish())

    def _due(self, contents: Contents) -> list[int]:
        ids = contents.state.shelves
        with self._lock:
            if contents.identity != self._identity or self._room > 2 * _room_for(contents):
                self._clear(contents.identity, _room_for(contents))
            return [] if ids == self._ids else [at for at in range(SHELVES) if ids[at] != self._ids[at]]

    def _clear(self, identity: str, room: int) -> None:
        self._identity, self._room = identity, room
        self._ids, self._shelves, self._gone = [""] * SHELVES, [_NO_ROWS] * SHELVES, _NO_ROWS
        self._lines: list[str] = []
        self._sketches = np.empty((0, 0), np.uint8)
        self._by_digest: dict[str, list[int]] = defaultdict(list)  # Filled only when it is asked.
        self._digested = 0

    def _put(self, contents: Contents, number: int, samples: list[Entry], joined: bytes) -> None:
        """Take in one shelf. If there is no room for it, begin anew."""
        lines = list(map("\0".join, samples))
        with self._lock:
            if contents.identity != self._identity:
                return
            known, first = {self._lines[row]: row for row in self._shelves[number].tolist()}, len(self._lines)
            rows = np.array([known.pop(line, -1) for line in lines], np.intp)
            if first + len(new := np.flatnonzero(rows < 0)) > self._room:
                self._clear(self._identity, _room_for(contents))
                return
            if len(new):
                sketches = np.frombuffer(joined, np.uint8).reshape(len(lines), len(joined) // len(lines))
                if not first:  # Room that is not written to takes no memory.
                    self._sketches = np.empty((self._room, sketches.shape[1]), np.uint8)
                rows[new] = np.arange(first, first + len(new))
                self._sketches[first : first + len(new)] = sketches[new]
                self._lines += [lines[at] for at in new.tolist()]
            if known:
                self._gone = np.append(self._gone, list(known.values()))
            self._ids[number], self._shelves[number] = contents.state.shelves[number], rows


def _room_for(contents: Contents) -> int:
    return int(_GROWTH * contents.state.samples) + _SPARE


def _shelves_in_a_step(contents: Contents) -> int:
    return max(
        (rebuilding.STEP if contents.is_stale else STEP) * SHELVES // max(contents.state.samples, 1), 1
    )
