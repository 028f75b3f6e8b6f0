"""Find the photos that may be left out of a calibration, because they are no strangers to another folder.

A high score alone never excuses a pair: that is just what a false match looks like.
"""

from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata.pipeline.calibration import bounded, unbounded


@dataclass(frozen=True)
class Straying:
    """When two photos surely show the same, and when that puts one of them in another folder."""

    high: float = 0.9
    """The quantile of strangers that is taken for high. Misfiled photos hardly move it."""
    steps: float = 4
    """A sure score lies this many times further above that than it lies above the median: over 6 sigma."""
    way: float = 1 / 3
    """It also lies this far from there towards the best score that a usual photo has in its own folder."""
    own: float = 1 / 4
    """A stray matches less than this share of its own folder. One of two hands matches a third or more."""
    other: float = 1 / 3
    """It matches at least this share of another."""


STRAYING = Straying()


def of_strangers(table: Floats, labels: Integers) -> Floats:
    """Return the score of each pair across two folders, from a symmetric (photos, photos) table."""
    return table[labels[:, None] < labels]


def best_of_own(table: Floats, labels: Integers) -> Floats:
    """Return each photo's best score in its own folder, from (photos, photos) with -inf on the diagonal."""
    return table.max(axis=1, where=labels[:, None] == labels, initial=-np.inf)


def sure_score(table: Floats, labels: Integers, best: float | None) -> float:
    """Return a score that chance does not explain, or infinity if the usual photo does not reach one."""
    impostor, own = of_strangers(table, labels), best_of_own(table, labels)
    if not len(own := own[np.isfinite(own)]):
        return np.inf
    middle, high, usual = unbounded(np.r_[np.quantile(impostor, [0.5, STRAYING.high]), np.median(own)], best)
    sure = high + max(STRAYING.steps * (high - middle), STRAYING.way * (usual - high))
    return np.inf if sure >= usual else float(bounded(sure, best))


def find_strays(table: Floats, labels: Integers, sure: float) -> dict[int, int]:
    """Return, by the row of each photo that belongs elsewhere, the label that it matches."""
    sizes, strays = np.bincount(labels), {}
    for row, label in enumerate(labels.tolist()):
        matches = np.bincount(labels[table[row] >= sure], minlength=len(sizes))
        if matches[label] < STRAYING.own * (sizes[label] - 1):
            shares = matches / np.maximum(sizes, 1)
            if shares.max() >= STRAYING.other:
                strays[row] = int(shares.argmax())
    return strays
