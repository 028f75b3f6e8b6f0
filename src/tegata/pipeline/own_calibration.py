"""Thresholds that `tegata calibrate` has fitted on a user's own photos, and the file that holds them."""

import json
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeAlias

from tegata._support.files import PathLike, open_atomic
from tegata.errors import TegataError, UndecidedError
from tegata.pipeline.settings import Settings, agree, checked_settings, in_words

_MARK, _FORMAT = "tegata-calibration", 1
_MAX_BYTES = 65_536


@dataclass(frozen=True)
class OwnCalibration:
    """The thresholds of one score of one pipeline. It holds nothing of any photo or person.

    Attributes:
        settings: The `Pipeline.settings` that it is for.
        derivation: The `Pipeline.identity` that it is for.
        score: The name of the score.
        exponents: log10 of some FMRs, falling.
        thresholds: One for each of them.
        measured_fmr: The lowest FMR that the photos could show. The thresholds below it are extrapolated.
        identities: How many it rests on.
        impostor: On how many pairs of them.
        name: How a message about it begins.
    """

    settings: Settings
    derivation: str
    score: str
    exponents: list[int]
    thresholds: list[float]
    measured_fmr: float
    identities: int
    impostor: int
    name: str = field(default="The calibration", kw_only=True, compare=False, repr=False)

    def document(self) -> dict[str, Any]:
        """Return what the file holds, and a gallery keeps."""
        return {_MARK: _FORMAT} | {key: getattr(self, key) for key in _KEYS}

    def save(self, file: PathLike) -> None:
        """Write the file that --calibration takes."""
        with open_atomic(file) as stream:
            stream.write(json.dumps(self.document(), indent=2, allow_nan=False).encode() + b"\n")

    def require_fit(self, settings: Settings, derivation: str, remedy: str = "") -> None:
        """Raise `UndecidedError` unless it is for the pipeline of these settings and this identity."""
        if not agree(self.settings, settings):
            raise UndecidedError(
                f"{self.name} is for {in_words(self.settings)}, not for {in_words(settings)}. "
                "Use the same options, or run tegata calibrate with these."
            )
        if self.derivation != derivation:
            raise UndecidedError(
                f"{self.name} is for another version of the matcher ({self.derivation}, not {derivation}), "
                f"whose scores differ. Run tegata calibrate again{remedy}."
            )

    def require_score(self, asked: Sequence[str]) -> None:
        """Raise `UndecidedError` unless it is for one of these scores."""
        if self.score not in asked:
            raise UndecidedError(
                f"{self.name} is for --score {self.score}, not for {asked[0]}. Use the same score, or run "
                f"tegata calibrate with --score {asked[0]}."
            )


_KEYS = [each.name for each in fields(OwnCalibration) if each.compare]

CalibrationLike: TypeAlias = PathLike | OwnCalibration


def read_calibration(given: CalibrationLike) -> OwnCalibration:
    """Return a calibration as it is, or from its file."""
    if isinstance(given, OwnCalibration):
        return given
    try:
        with Path(given).expanduser().open("rb") as file:
            document = json.loads(file.read(_MAX_BYTES))
    except OSError as error:
        raise TegataError(f"{given}: the calibration cannot be read ({error.strerror}).") from error
    except (ValueError, RecursionError):
        document = None
    return parse_calibration(document, f"{given}: this calibration")


def parse_calibration(document: Any, name: str) -> OwnCalibration:
    """Undo `OwnCalibration.document`. Messages about it begin with `name`."""
    if isinstance(document, dict) and isinstance(document.get(_MARK), int) and document[_MARK] != _FORMAT:
        raise TegataError(f"{name} has format {document[_MARK]}. Upgrade Tegata to use it.")
    try:
        found = OwnCalibration(**{key: document[key] for key in _KEYS}, name=name)
        checked_settings(found.settings)
        if (
            len(found.exponents) == len(found.thresholds) > 1
            and all(map(math.isfinite, [*found.exponents, *found.thresholds, found.measured_fmr]))
            and found.exponents == sorted(set(found.exponents), reverse=True)
            and found.exponents[0] == -1
            and found.thresholds == sorted(found.thresholds)
        ):
            return found
    except (ValueError, LookupError, TypeError, OverflowError):
        pass
    raise TegataError(f"{name} is damaged, or is none. Make one with tegata calibrate.")
