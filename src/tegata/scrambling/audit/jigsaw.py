"""Put scrambled images back together without the key, as a jigsaw.

Like Gallagher's solver (2012) it joins the surest pieces first. Every side along a seam votes for a join,
and the images that share a pattern are judged together.
"""

from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers, Pixels
from tegata.scrambling.audit.pieces import Pieces, Poses
from tegata.scrambling.audit.seams import Links, propose_links, roughness, trace_sides
from tegata.scrambling.cipher import as_blocks


@dataclass(frozen=True)
class _Effort:
    reaches: tuple[float, ...] = (0.5, 0.25, 0.0, 0.75)
    """Pixels by which slopes are continued, one attempt each. Smooth images want more, noisy ones less."""
    rounds: int = 100
    """Of voting, for one set of proposals."""
    share: float = 0.3
    """Of the joins that win their vote, the part made before the next. Larger pieces vote more surely."""
    proposals: int = 6
    """How often partners are sought for the sides that are still open."""


_THOROUGH = _Effort()
_QUICK = _Effort(reaches=(0.5,), proposals=2)

SMALL_PUZZLE = 256
"""Blocks. A larger puzzle gets one quick attempt."""


@dataclass(frozen=True, eq=False)
class Solution:
    """Where the blocks belong, up to an overall turn, flip and inversion.

    Attributes:
        layout: (rows, columns): the scrambled block at each place.
        poses: How each scrambled block must be flipped, turned and inverted.
        block: The side of a block.
    """

    layout: Integers
    poses: Poses
    block: int

    def apply(self, scrambled: Pixels) -> Pixels:
        """Reassemble (images, height, width) grey images that have the solved pattern."""
        blocks = _cut(scrambled, self.block)
        blocks[self.poses.mirrored] = blocks[self.poses.mirrored, :, ::-1]
        blocks[self.poses.inverted] ^= 255
        for quarters, turn in enumerate((1j, -1, -1j), start=1):
            chosen = self.poses.turns == turn
            blocks[chosen] = np.rot90(blocks[chosen], quarters, axes=(2, 3))
        height = len(self.layout) * self.block
        return blocks[self.layout].transpose(2, 0, 3, 1, 4).reshape(len(scrambled), height, -1)


def solve(scrambled: Pixels, block: int) -> Solution:
    """Find the layout of (images, height, width) grey images that share one pattern."""
    rows, columns = scrambled.shape[1] // block, scrambled.shape[2] // block
    centred = _cut(scrambled, block) - np.float32(127.5)
    effort = _THOROUGH if rows * columns <= SMALL_PUZZLE else _QUICK
    attempts = [_assemble(trace_sides(centred, reach), rows, columns, effort) for reach in effort.reaches]
    solutions = [Solution(_lay_out(pieces, rows, columns), pieces.poses, block) for pieces in attempts]
    return min(solutions, key=lambda each: np.log(roughness(each.apply(scrambled), block)).sum())


def _cut(images: Pixels, block: int) -> Pixels:
    """Copy (images, height, width) to (blocks, images, block, block)."""
    return np.stack([as_blocks(each, block).reshape(-1, block, block) for each in images], axis=1)


def _assemble(profiles: Floats, rows: int, columns: int, effort: _Effort) -> Pieces:
    pieces = Pieces(rows, columns)
    for proposal in range(effort.proposals):
        if len(pieces.cells) == 1:
            break
        if proposal >= effort.proposals // 2:
            pieces.break_up_small()
        _grow(pieces, propose_links(profiles, pieces.open_sides()), effort)
    return pieces


def _grow(pieces: Pieces, links: Links, effort: _Effort) -> None:
    """Join pieces by these links until none is left that fits."""
    for _ in range(effort.rounds):
        is_open: Flags = np.zeros(4 * len(pieces.owners), bool)
        is_open[pieces.open_sides()] = True
        apart = pieces.owners[links.sides // 4] != pieces.owners[links.partners // 4]
        links = links[apart & is_open[links.sides] & is_open[links.partners]]
        if not len(links.sides):
            return
        joins = _name_joins(pieces, links)
        tried = _surest(links, joins, effort.share)
        for index in tried.tolist():
            pieces.join(links, index)
        links = links[~np.isin(joins, joins[tried])]


def _name_joins(pieces: Pieces, links: Links) -> Integers:
    """Number the links so that those which would join two pieces in the same way get the same number."""
    first, second = pieces.owners[links.sides // 4], pieces.owners[links.partners // 4]
    forth = pieces.motions(links)
    motion = Poses(*(np.where(first < second, *pair) for pair in zip(forth, forth.inverse(), strict=True)))
    names = np.minimum(first, second) * len(pieces.owners) + np.maximum(first, second)
    for part in (motion.places.real, motion.places.imag, motion.turns.real + 2 * motion.turns.imag):
        whole = (part - part.min()).astype(int)
        names = names * (whole.max() + 1) + whole  # Wrapping round is harmless: these are only names.
    return np.unique(names * 4 + motion.mirrored * 2 + motion.inverted, return_inverse=True)[1]


def _surest(links: Links, joins: Integers, share: float) -> Integers:
    """Return one link for each of the joins whose votes lead those of their rivals most, best first."""
    votes = np.bincount(joins, links.weights)
    sides, claims = np.append(links.sides, links.partners), np.tile(joins, 2)
    best, second = np.zeros((2, sides.max() + 1))
    np.maximum.at(best, sides, votes[claims])
    beaten = votes[claims] < best[sides]
    np.maximum.at(second, sides[beaten], votes[claims[beaten]])
    rivals = np.zeros(len(votes))
    np.maximum.at(rivals, claims, np.where(beaten, best[sides], second[sides]))
    leads = votes - rivals
    count = max(1, round(share * np.count_nonzero(leads >= 0)))
    examples = np.empty(len(votes), int)
    examples[joins] = np.arange(len(joins))
    return examples[np.argsort(-leads, kind="stable")[:count]]


def _lay_out(pieces: Pieces, rows: int, columns: int) -> Integers:
    """Put the largest piece in the frame, and the blocks that found no place in its gaps."""
    placed = pieces.owners == pieces.largest()
    places = pieces.poses.places[placed]
    row, column = (places.imag.max() - places.imag).astype(int), (places.real - places.real.min()).astype(int)
    fits = row.max() < rows and column.max() < columns
    layout = np.full((rows, columns) if fits else (columns, rows), -1)
    layout[row, column] = np.flatnonzero(placed)
    layout[layout < 0] = np.flatnonzero(~placed)
    return layout
