"""The constants that `benchmarks/calibrate.py` fits on the tuning sets, read from calibration.json."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from tegata.matching.fusion import Fusion


@cache
def _constants() -> Any:
    return json.loads(files(__package__).joinpath("calibration.json").read_bytes())


def find_fusion(variant: str) -> Fusion:
    """Give the fusion of a matcher's variant."""
    return Fusion(**_constants()["fusion"][variant])


def find_curve(modality: str, variant: str, score: str) -> list[list[float]] | None:
    """Give the [log10 FMR, threshold] knots of a score, from high FMR to low, if it is calibrated."""
    curve: list[list[float]] | None = _constants()["thresholds"].get(modality, {}).get(variant, {}).get(score)
    return curve
