"""How strangers score against some enrolled people, and so the threshold for an FMR.

An SVM has learnt to reject the other enrolled people, so their scores say nothing of a stranger's.
Each person plays the stranger here, to a model that was fitted without them.
"""

import math
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import ROUND_CEILING, Context
from statistics import median_low

import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata._support.defaults import HIGHEST_FMR
from tegata.errors import UndecidedError
from tegata.matching.eigenface.parameters import EIGENFACE, OPEN_SET
from tegata.matching.protocols import Matcher

_STEP, _REACH = 1 / 512, 8  # Scores are counted in bins, lest memory grow with photos times people.
_EDGES = np.arange(-_REACH, _REACH, _STEP)
_PHOTOS_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Strangers:
    """The scores of people who were left out of training, each against those who were not.

    Attributes:
        people: How many are enrolled.
        pairs: How many pairs of a stranger and an enrolled person were scored.
        photos: The median number for a person.
        shares: (bins,) how the scores fall. Every pair weighs the same, however many photos it has.
    """

    people: int
    pairs: int
    photos: int
    shares: Floats

    def at(self, fmr: float, attempts: int) -> float:
        """Return the score that a stranger reaches at this rate: with one person, or with any of several.

        The best of all people's scores passes no more often than each of them does, added up.
        """
        require_evidence(self.people, fmr, identifying=attempts > 1)
        rate = fmr / attempts if attempts > 1 else fmr * EIGENFACE.caution
        tail = min(EIGENFACE.tail_share, EIGENFACE.tail_pairs / self.pairs)
        seen = self._reached_by(rate)
        return max(seen, self._extrapolate(tail, rate)) if rate < tail else seen

    def _reached_by(self, rate: float) -> float:
        """Return the lowest edge of a bin that at most this share of the scores reach."""
        above = np.cumsum(self.shares[::-1])
        return _REACH - _STEP * int(np.searchsorted(above, rate, side="right"))

    def _extrapolate(self, tail: float, rate: float) -> float:
        """Take the highest `tail` of the scores to fall off exponentially, at a scale known from few pairs.

        A further score then follows Lomax's distribution, which is the wider the fewer they are. A pair
        counts once each way round at most, and with single photos both ways compare the same two.
        """
        start, pairs = self._reached_by(tail), tail * self.pairs * self.photos / (self.photos + 2)
        scale = float((self.shares * (_EDGES + _STEP - start).clip(min=0)).sum()) / tail
        return start + scale * pairs * math.expm1(math.log(tail / rate) / pairs)


def try_strangers(matcher: Matcher, faces: Sequence[Pixels], labels: Sequence[str]) -> Strangers:
    """Leave each of three or more people out of training once, and count their scores."""
    counts = np.zeros(len(_EDGES))
    for scores, weights in _left_out_scores(matcher, faces, labels):
        bins = ((scores + _REACH) / _STEP).clip(0, len(_EDGES) - 1).astype(int)
        counts += np.bincount(bins.ravel(), weights.repeat(scores.shape[1]), len(_EDGES))
    photos = Counter(labels).values()
    return Strangers(len(photos), round(counts.sum()), median_low(photos), counts / counts.sum())


def _left_out_scores(
    matcher: Matcher, faces: Sequence[Pixels], labels: Sequence[str]
) -> Iterator[tuple[Floats, Floats]]:
    """Yield (photos, people) scores and (photos,) weights, which add up to one for each stranger."""
    numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
    people = np.array([numbers[label] for label in labels])
    weights = 1 / np.bincount(people)[people]
    folds = people % EIGENFACE.folds
    for fold in np.unique(folds):
        kept, left_out = np.flatnonzero(folds != fold).tolist(), np.flatnonzero(folds == fold).tolist()
        model = matcher.references([faces[i] for i in kept], [labels[i] for i in kept])
        for start in range(0, len(left_out), _PHOTOS_AT_ONCE):
            some = left_out[start : start + _PHOTOS_AT_ONCE]
            yield matcher.score([faces[i] for i in some], model, [OPEN_SET])[0], weights[some]


def lowest_fmr(people: int, *, identifying: bool) -> float:
    """Return the lowest FMR that so many people can support, rounded up to two digits.

    It is one in the number of their pairs. More photos of the same people add no evidence.
    """
    evidence = math.comb(people, 2)
    if identifying:
        evidence = min(evidence, EIGENFACE.identify_reach * people)
    return float(Context(prec=2, rounding=ROUND_CEILING).divide(1, max(evidence, 1)))


def require_evidence(people: int, fmr: float, *, identifying: bool) -> None:
    """Refuse to decide at an FMR that so many enrolled people cannot support."""
    lowest = lowest_fmr(people, identifying=identifying)
    if fmr >= lowest:
        return

    def needed(rate: float) -> int:
        return bisect_left(range(2**62), True, key=lambda n: lowest_fmr(n, identifying=identifying) <= rate)

    verb = "identify" if identifying else "verify"
    if lowest > HIGHEST_FMR:
        raise UndecidedError(
            f"An eigenface gallery learns from its people how strangers score, and this one has {people}. "
            f"To {verb}, enrol at least {needed(HIGHEST_FMR)} and give --fmr {HIGHEST_FMR}; "
            f"an FMR of {fmr:g} takes {needed(fmr):,} people."
        )
    raise UndecidedError(
        f"With {people:,} people, this eigenface gallery can {verb} down to an FMR of {lowest:g}, "
        f"not {fmr:g}. Give --fmr {lowest:g} or more, or enrol {needed(fmr):,} people in all."
    )
