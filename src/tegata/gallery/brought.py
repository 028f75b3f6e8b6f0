"""The matcher and the calibration that a caller brings to a gallery, and the pipeline that results."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, Self

from tegata.errors import GalleryError, UnknownMatcherError
from tegata.gallery.state import State

if TYPE_CHECKING:
    from tegata.matching import Matcher, MatcherLike
    from tegata.pipeline import Pipeline
    from tegata.pipeline.own_calibration import CalibrationLike, OwnCalibration


@dataclass(frozen=True)
class Brought:
    """What takes the place of the matcher that a gallery names, and of the calibration that it keeps."""

    matcher: Matcher | None = None
    calibration: OwnCalibration | None = None
    _last: list[tuple[Any, Pipeline]] = field(default_factory=list, init=False, repr=False, compare=False)

    @classmethod
    def of(cls, matcher: MatcherLike | None, calibration: CalibrationLike | None) -> Self:
        """A matcher's name brings nothing, since the gallery has its own."""
        own = None if isinstance(matcher, str) else matcher
        if own is None and calibration is None:
            return cls()
        from tegata.matching import create_matcher
        from tegata.pipeline.own_calibration import read_calibration

        return cls(
            None if own is None else create_matcher(own),
            None if calibration is None else read_calibration(calibration),
        )

    def pipeline(self, state: State, name: str) -> Pipeline:
        """Return the gallery's. A kept calibration that has stopped fitting raises only at a decision."""
        choices = state.settings, state.calibration
        for made_for, pipeline in self._last[:]:
            if made_for == choices:
                return pipeline
        self._last[:] = [(choices, pipeline := self._make_pipeline(state, name))]
        return pipeline

    def _make_pipeline(self, state: State, name: str) -> Pipeline:
        from tegata.pipeline import Pipeline
        from tegata.pipeline.settings import agree, in_words

        try:
            found = Pipeline.from_settings(state.settings, name, self.matcher)
        except UnknownMatcherError:
            raise GalleryError(
                f"{name}: this gallery was made with the matcher {state.settings['matcher_name']}, which no "
                "installed package offers. Install that, or open the gallery in Python with matcher=."
            ) from None
        if not agree(state.settings, found.settings):
            raise GalleryError(
                f"{name}: this gallery was made with {in_words(state.settings)}, not with "
                f"{in_words(found.settings)}. Use the same matcher, or another gallery."
            )
        if self.calibration:
            return found.calibrated(self.calibration)
        return replace(found, calibration=kept_calibration(state, name))


def kept_calibration(state: State, name: str) -> OwnCalibration | None:
    """Return the calibration of the gallery of this name, if it has one."""
    from tegata.pipeline.own_calibration import parse_calibration

    document = state.calibration
    return parse_calibration(document, f"{name}: the gallery's calibration") if document else None
