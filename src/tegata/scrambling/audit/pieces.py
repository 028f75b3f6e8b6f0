"""Blocks joined into rigid pieces.

Places are complex numbers, x + iy with y upwards, in blocks. A block lies in its piece as if it were flipped
upside down where `mirrored`, multiplied by `turns` (a power of i), moved to `places`, and negated where
`inverted`.
"""

from typing import Any, NamedTuple

import numpy as np

from tegata._support.arrays import Flags, Integers
from tegata.scrambling.audit.seams import Links

_OUTWARDS = np.array([1j, 1, -1j, -1])


class Poses(NamedTuple):
    """Rigid motions, as arrays of one shape."""

    places: Any
    turns: Any
    mirrored: Any
    inverted: Any

    def at(self, index: Any) -> "Poses":
        """Return some of the poses."""
        return Poses(*(values[index] for values in self))

    def direct(self, vectors: Any) -> Any:
        """Flip and turn vectors, without moving them."""
        return self.turns * np.where(self.mirrored, np.conj(vectors), vectors)

    def after(self, first: "Poses") -> "Poses":
        """Return the motions that do `first`, then these."""
        return Poses(
            self.places + self.direct(first.places),
            self.direct(first.turns),
            self.mirrored ^ first.mirrored,
            self.inverted ^ first.inverted,
        )

    def inverse(self) -> "Poses":
        """Return the motions that undo these."""
        back = self._replace(turns=np.where(self.mirrored, self.turns, np.conj(self.turns)))
        return back._replace(places=-back.direct(self.places))


class Pieces:
    """Starts with each block alone. No piece overlaps itself or outgrows the frame, whichever way it lies."""

    def __init__(self, rows: int, columns: int) -> None:
        count = rows * columns
        self.frame = sorted((rows, columns))
        self.owners = np.arange(count)
        self.poses = Poses(np.zeros(count, complex), np.ones(count, complex), *np.zeros((2, count), bool))
        self.cells: dict[int, dict[complex, int]] = {block: {0j: block} for block in range(count)}
        self._corners = {block: np.zeros(2, complex) for block in range(count)}

    def motions(self, links: Links) -> Poses:
        """Return how each link would move the partner's piece into the side's."""
        outwards, facing = _OUTWARDS[links.sides % 4], _OUTWARDS[links.partners % 4]
        turns = -outwards * np.where(links.mirrored, facing, np.conj(facing))
        beside = Poses(outwards, turns, links.mirrored, links.inverted)
        return (
            self.poses.at(links.sides // 4).after(beside).after(self.poses.at(links.partners // 4).inverse())
        )

    def join(self, links: Links, index: int) -> bool:
        """Join two pieces by one link, if they fit."""
        kept, moved = (int(self.owners[ends[index] // 4]) for ends in (links.sides, links.partners))
        if kept == moved:
            return False
        motion = self.motions(links[index : index + 1])
        if len(self.cells[moved]) > len(self.cells[kept]):
            kept, moved, motion = moved, kept, motion.inverse()
        corners = _corners(
            np.append(self._corners[kept], motion.places + motion.direct(self._corners[moved]))
        )
        extent = corners[1] - corners[0]
        if min(extent.real, extent.imag) >= self.frame[0] or max(extent.real, extent.imag) >= self.frame[1]:
            return False
        blocks = list(self.cells[moved].values())
        poses = motion.after(self.poses.at(blocks))
        if not self.cells[kept].keys().isdisjoint(poses.places.tolist()):
            return False
        for values, new in zip(self.poses, poses, strict=True):
            values[blocks] = new
        self.owners[blocks] = kept
        self.cells[kept].update(zip(poses.places.tolist(), blocks, strict=True))
        self._corners[kept] = corners
        del self.cells[moved], self._corners[moved]
        return True

    def open_sides(self) -> Integers:
        """Return the sides that have no neighbour yet."""
        beyond = self.poses.places + self.poses.direct(_OUTWARDS[:, None])
        taken: Flags = np.isin(self._name_cells(beyond), self._name_cells(self.poses.places))
        return np.flatnonzero(~taken.T)

    def _name_cells(self, places: Any) -> Integers:
        """Give each cell of each piece a number, for places (..., blocks) in the pieces of those blocks."""
        span = 2 * self.frame[1] + 1
        return (self.owners * span + places.real.astype(int)) * span + places.imag.astype(int)

    def largest(self) -> int:
        """Return the piece with the most blocks."""
        return max(self.cells, key=lambda piece: len(self.cells[piece]))

    def break_up_small(self) -> None:
        """Take all pieces but the largest apart, so that their blocks can fill its gaps."""
        for block in np.flatnonzero(self.owners != self.largest()).tolist():
            self.owners[block], self.poses.places[block] = block, 0
            self.cells[block], self._corners[block] = {0j: block}, np.zeros(2, complex)


def _corners(places: Any) -> Any:
    return np.array(
        [complex(places.real.min(), places.imag.min()), complex(places.real.max(), places.imag.max())]
    )
