"""Turn labelled photos into labelled templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from tegata.defaults import DEFAULT_MODALITY
from tegata.folders import Failure, map_photos
from tegata.labels import LabelledPhoto
from tegata.matching.base import Matcher
from tegata.matching.intake import Intake, first_source
from tegata.parallel import Progress, no_progress


@dataclass(frozen=True)
class Sample(LabelledPhoto):
    """A usable photo, with its template."""

    template: Any = field(repr=False, compare=False)


def extract_samples(
    photos: Sequence[LabelledPhoto],
    matcher: Matcher,
    *,
    modality: str = DEFAULT_MODALITY,
    cropped: bool = False,
    progress: Progress = no_progress,
) -> tuple[list[Sample], list[Failure]]:
    """Return the samples of the usable photos and the failures of the others, both in the photos' order."""
    paths = [photo.path for photo in photos]
    intake = Intake(matcher, modality, cropped, first_source(paths))
    outcomes = map_photos(lambda path: intake.take(path)[1], paths, progress)
    samples, failed = [], []
    for photo, outcome in zip(photos, outcomes, strict=True):
        if isinstance(outcome, Failure):
            failed.append(outcome)
        else:
            samples.append(Sample(photo.path, photo.label, outcome))
    return samples, failed
