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


def find_curve(modality: str, variant: str, score: str) -> dict[int, float] | None:
    """Give a score's threshold at some values of log10 FMR, if it is calibrated."""
    thresholds = _constants()["thresholds"].get(modality, {}).get(variant, {}).get(score)
    return dict(sorted(zip(_constants()["exponents"], thresholds, strict=True))) if thresholds else None
