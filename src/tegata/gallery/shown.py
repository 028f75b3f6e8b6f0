"""What a decision is made on: a photo, or what was made of one or of a stream of frames."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from tegata.errors import PhotoError
from tegata.images import Photo, file_of
from tegata.liveness import Evidence, watch_frames
from tegata.pipeline import Decision, Identification, Pipeline, Probe, Template

Shown: TypeAlias = Photo | Template | Probe | Evidence

Answer = TypeVar("Answer", Decision, Identification)


def examine(pipeline: Callable[[], Pipeline], photo: Shown | Iterable[Photo], live: bool) -> Probe | Evidence:
    """Ask for the pipeline only if this has not been examined yet."""
    given: Any = photo
    if not isinstance(given, Evidence if live else Probe | Evidence):
        given = watch_frames(pipeline(), given) if live else pipeline().examine(given)
    if isinstance(given, Evidence) and not given.probes:
        raise PhotoError(given.advice, file_of(photo) or None)
    return given


def weigh(
    judge: Callable[[Sequence[Probe], float], Callable[[float], Answer]], shown: Probe | Evidence, fmr: float
) -> Callable[[float], Answer]:
    """Make a judge's decisions say whether life was shown, and accept nobody where it was not."""
    decide = judge(shown.probes if isinstance(shown, Evidence) else [shown], fmr)
    decide(fmr)  # It raises now if it cannot.
    if not isinstance(shown, Evidence):
        return decide
    if shown.live:
        return lambda fmr: replace(decide(fmr), live=True)
    return lambda fmr: decide(fmr).refused(live=False, advice=shown.advice)
