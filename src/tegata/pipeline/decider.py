"""From scores and a false match rate (FMR) to a decision. Nothing here knows where the scores come from."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata._support.defaults import HIGHEST_FMR
from tegata.errors import TegataError
from tegata.matching.protocols import Thresholds
from tegata.pipeline.decision import Decision, Identification


def check_fmr(fmr: float) -> None:
    """Refuse an FMR that no matcher offers."""
    if not 0 < fmr <= HIGHEST_FMR:
        raise TegataError(
            f"An FMR of {fmr} is out of range. Give a fraction such as 1e-4, up to {HIGHEST_FMR}."
        )


@dataclass(frozen=True)
class Decider:
    """Takes the best score over samples. They share the FMR, so that more of them give a stranger no help."""

    thresholds: Thresholds
    fmr: float

    def __post_init__(self) -> None:
        check_fmr(self.fmr)

    def threshold(self, samples: int = 1) -> float:
        """Return what the best score over so many samples must reach, or raise `UndecidedError`."""
        return float(self.thresholds.at(self.fmr, max(samples, 1)))

    @staticmethod
    def best_of_each(scores: Floats, starts: Integers) -> Floats:
        """Reduce (..., samples) scores to (..., people), given where each person's samples begin."""
        return scores if len(starts) == scores.shape[-1] else np.maximum.reduceat(scores, starts, axis=-1)

    def verify(self, scores: Floats, advice: str = "") -> Decision:
        """Decide on the (samples,) scores of one person. The advice is passed on with a failure."""
        score, threshold = float(scores.max()), self.threshold(len(scores))
        match = score >= threshold
        return Decision(match, score, threshold, float(self.fmr), advice="" if match else advice)

    def identify(self, people: Sequence[str], scores: Floats, among: int, advice: str = "") -> Identification:
        """Rank those who match, given whose each score is. They are the best of `among` samples."""
        threshold = self.threshold(among)
        ranked = sorted((-scores[at], people[at]) for at in np.flatnonzero(scores >= threshold).tolist())
        names = tuple(dict.fromkeys(person for _, person in ranked))
        best = float(scores.max()) if len(scores) else None
        if not names:
            return Identification(None, best, threshold, advice=advice)
        return Identification(names[0], best, threshold, names[1:])
