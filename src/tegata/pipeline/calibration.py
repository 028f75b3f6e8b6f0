"""A score's thresholds at any FMR, and those that are shipped, in one file for each matcher."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tegata._support.arrays import Floats
from tegata.errors import UndecidedError


@dataclass(frozen=True)
class Calibration:
    """The `Thresholds` of one score.

    Attributes:
        subject: What to call the score in messages.
        curve: Its threshold at some values of log10 FMR, or None if it is not calibrated.
        best: Where the scores end, if they do.
    """

    subject: str
    curve: dict[int, float] | None
    best: float | None = None

    def at(self, fmr: float, attempts: int) -> float:
        """Return the threshold at which each of a stranger's attempts has its share of the FMR."""
        if not self.curve:
            raise UndecidedError(
                f"{self.subject} has no calibration, so it cannot decide. "
                "Make one with tegata calibrate, and pass it as --calibration."
            )
        exponents, thresholds = zip(*sorted(self.curve.items()), strict=True)
        exponent = math.log10(fmr) - math.log10(attempts)
        if (math.log10(fmr) if len(exponents) > 1 else exponent) < exponents[0] - 1e-9:
            raise UndecidedError(
                f"{self.subject} is calibrated down to an FMR of {10 ** exponents[0]:g}. Ask for more."
            )
        threshold = np.interp(exponent, exponents, thresholds)
        if exponent < exponents[0] - 1e-9:  # The tail goes on as it ends.
            last, before = unbounded(np.array(thresholds[:2]), self.best)
            slope = (last - before) / (exponents[1] - exponents[0])
            threshold = np.maximum(threshold, bounded(last + slope * (exponents[0] - exponent), self.best))
        return float(np.float32(threshold))


def unbounded(scores: Floats, best: float | None) -> Floats:
    """Stretch scores that end at `best`, so that their tail is about exponential like that of others."""
    return scores if best is None else -np.log(np.maximum(best - scores, 1e-9, dtype=np.float64))


def bounded(scores: Floats, best: float | None) -> Floats:
    """Undo `unbounded`."""
    return scores if best is None else best - np.exp(-scores)


@cache
def shipped_curve(matcher: str, modality: str, identity: str, score: str) -> dict[int, float] | None:
    """Return the curve that was fitted for exactly this `Pipeline.identity`, if there is one."""
    file = files(__package__).joinpath("calibrations", f"{matcher}.json")
    if not file.is_file():
        return None
    fitted = json.loads(file.read_bytes())
    thresholds = fitted["thresholds"].get(modality, {}).get(identity, {}).get(score)
    return dict(zip(fitted["exponents"], thresholds, strict=True)) if thresholds else None
