"""A score's thresholds at any FMR, and those that are shipped, in one file for each matcher."""

import json
import math
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import numpy as np

from tegata.errors import UndecidedError


@dataclass(frozen=True)
class Calibration:
    """The `Thresholds` of one score.

    Attributes:
        subject: What to call the score in messages.
        curve: Its threshold at some values of log10 FMR, or None if it is not calibrated.
    """

    subject: str
    curve: dict[int, float] | None

    def at(self, fmr: float, attempts: int) -> float:
        """Return the threshold at which each of a stranger's attempts has its share of the FMR."""
        if not self.curve:
            raise UndecidedError(
                f"{self.subject} has no calibration, so it cannot decide. "
                "Make one with tegata calibrate, and pass it as --calibration."
            )
        exponents, thresholds = zip(*sorted(self.curve.items()), strict=True)
        if math.log10(fmr) < exponents[0] - 1e-9:
            raise UndecidedError(
                f"{self.subject} is calibrated down to an FMR of {10 ** exponents[0]:g}. Ask for more."
            )
        exponent = math.log10(fmr) - math.log10(attempts)
        slope = (thresholds[0] - thresholds[1]) / (
            exponents[1] - exponents[0]
        )  # The tail goes on as it ends.
        beyond = slope * max(exponents[0] - exponent, 0)
        return float(np.float32(np.interp(exponent, exponents, thresholds) + beyond))


@cache
def shipped_curve(matcher: str, modality: str, identity: str, score: str) -> dict[int, float] | None:
    """Return the curve that was fitted for exactly this `Pipeline.identity`, if there is one."""
    file = files(__package__).joinpath("calibrations", f"{matcher}.json")
    if not file.is_file():
        return None
    fitted = json.loads(file.read_bytes())
    thresholds = fitted["thresholds"].get(modality, {}).get(identity, {}).get(score)
    return dict(zip(fitted["exponents"], thresholds, strict=True)) if thresholds else None
