"""What a process keeps in memory to search a gallery: a row for each sample, with its sketch.

Rows are only added. So a change of people costs what it changes, and searches read them without a lock.
"""

import threading
from collections.abc import Container, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Integers
from tegata.gallery.contents import Contents
from tegata.gallery.shelves import Entry
from tegata.gallery.state import SHELVES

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

    def with_digests(self, digests: Container[str]) -> list[Entry]:
        return self.samples(
            row for row in self.rows.tolist() if self.lines[row].rpartition("\0")[2] in digests
        )


class Index:
    """Threads share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._clear("", 0)

    def refresh(self, contents: Contents) -> Catalogue:
        """Read the shelves that differ from those of the last call."""
        identity, room = contents.pipeline.identity, int(_GROWTH * contents.state.samples) + _SPARE
        with self._lock:
            if identity != self._identity or self._room > 2 * room or not self._catch_up(contents):
                self._clear(identity, room)
                self._catch_up(contents)
            rows = len(self._lines)
            return Catalogue(tuple(self._shelves), self._lines, self._sketches[:rows], self._gone)

    def _clear(self, identity: str, room: int) -> None:
        self._identity, self._room = identity, room
        self._ids, self._shelves, self._gone = [""] * SHELVES, [_NO_ROWS] * SHELVES, _NO_ROWS
        self._lines: list[str] = []
        self._sketches = np.empty((0, 0), np.uint8)

    def _catch_up(self, contents: Contents) -> bool:
        """Tell whether there was room."""
        ids = contents.state.shelves
        changed = (number for number in range(SHELVES) if ids[number] != self._ids[number])
        return ids == self._ids or all(self._read(contents, number) for number in changed)

    def _read(self, contents: Contents, number: int) -> bool:
        samples, joined = contents.sketches(number)
        lines, first = list(map("\0".join, samples)), len(self._lines)
        known = {self._lines[row]: row for row in self._shelves[number].tolist()}
        rows = np.array([known.pop(line, -1) for line in lines], np.intp)
        if first + len(new := np.flatnonzero(rows < 0)) > self._room:
            return False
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
        return True
