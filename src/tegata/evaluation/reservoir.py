"""Keep a bounded number of pairs that stand for all of them, whatever order they come in.

Errors come from the hardest pairs, so those are kept outright. Of the rest, a lottery on each pair's
number makes an even draw.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers
from tegata.evaluation.tally import sortable_bits

KEPT_PAIRS = 2**17
"""How many hardest pairs are kept for each kind and score, and how many by lottery."""


@dataclass(frozen=True, eq=False)
class Pairs:
    """Some scored pairs.

    Attributes:
        numbers: (pairs,) the probe's position times the number of targets, plus the target's.
        scores: (names, pairs).
    """

    numbers: Integers
    scores: Floats

    @staticmethod
    def join(parts: Sequence["Pairs"]) -> "Pairs":
        """Put pairs end to end."""
        return Pairs(np.hstack([part.numbers for part in parts]), np.hstack([part.scores for part in parts]))

    def __len__(self) -> int:
        return len(self.numbers)

    def __getitem__(self, which: slice | Flags | Integers) -> "Pairs":
        return Pairs(self.numbers[which], self.scores[:, which])


@dataclass(frozen=True, eq=False)
class Stratum:
    """Pairs of which each stands for `weight` pairs."""

    pairs: Pairs
    weight: float


class Reservoir:
    """What is kept of the genuine pairs, or of the impostor pairs. `pairs` counts all that were offered."""

    def __init__(self, names: int, *, genuine: bool) -> None:
        self.pairs = 0
        self.genuine = genuine
        self._hardest = [_Lowest(names) for _ in range(names)]
        self._drawn = _Lowest(names)

    def add(self, pairs: Pairs) -> None:
        """Offer more pairs."""
        self.pairs += len(pairs)
        lots = _lots(pairs.numbers)
        self._drawn.add(lots, pairs)
        for hardest, scores in zip(self._hardest, pairs.scores, strict=True):
            ease = sortable_bits(scores if self.genuine else -scores).astype(np.uint64)
            hardest.add(ease << 32 | lots >> 32, pairs)  # The lot breaks ties.

    def hardest(self, score: int) -> Pairs:
        """Return the hardest pairs by one of the scores, the hardest first."""
        return self._hardest[score].in_order()

    def drawn(self) -> Pairs:
        """Return the even draw. Its first pairs, however many, are an even draw too."""
        return self._drawn.in_order()

    def strata(self, *scores: int) -> list[Stratum]:
        """Return the hardest pairs by any of the scores, and a draw of the others if there are any."""
        hard = Pairs.join([self.hardest(score) for score in scores])
        hard = hard[np.unique(hard.numbers, return_index=True)[1]]
        drawn = self.drawn()
        rest = drawn[~np.isin(drawn.numbers, hard.numbers)]
        if not len(rest):
            return [Stratum(hard, 1)]
        return [Stratum(hard, 1), Stratum(rest, (self.pairs - len(hard)) / len(rest))]


class _Lowest:
    """The `KEPT_PAIRS` pairs with the lowest keys."""

    def __init__(self, names: int) -> None:
        self._keys: Integers = np.empty(0, np.uint64)
        self._pairs = Pairs(np.empty(0, np.int64), np.empty((names, 0), np.float32))
        self._limit = np.uint64(2**64 - 1)

    def add(self, keys: Integers, pairs: Pairs) -> None:
        low = np.flatnonzero(keys <= self._limit)
        self._keys, self._pairs = np.hstack([self._keys, keys[low]]), Pairs.join([self._pairs, pairs[low]])
        if len(self._keys) > 2 * KEPT_PAIRS:
            self._limit = np.partition(self._keys, KEPT_PAIRS)[KEPT_PAIRS]
            low = np.flatnonzero(self._keys <= self._limit)
            self._keys, self._pairs = self._keys[low], self._pairs[low]

    def in_order(self) -> Pairs:
        return self._pairs[np.lexsort([self._pairs.numbers, self._keys])[:KEPT_PAIRS]]


def _lots(numbers: Integers) -> Integers:
    """Give each number its own random-looking one, with the mixing steps of SplitMix64."""
    lots: Integers = numbers.astype(np.uint64) + np.uint64(0x9E3779B97F4A7C15)
    lots = (lots ^ lots >> 30) * np.uint64(0xBF58476D1CE4E5B9)
    lots = (lots ^ lots >> 27) * np.uint64(0x94D049BB133111EB)
    return lots ^ lots >> 31
