"""Turn labelled photos into labelled templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tegata.defaults import DEFAULT_MODALITY
from tegata.evaluation.labels import LabelledPhoto
from tegata.folders import Failure, map_photos
from tegata.matching.base import Matcher
from tegata.parallel import Progress, no_progress
from tegata.regions import extract_region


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

    def template(path: Path) -> Any:
        return matcher.template(extract_region(path, modality=modality, cropped=cropped).pixels)

    outcomes = map_photos(template, [photo.path for photo in photos], progress)
    samples, failed = [], []
    for photo, outcome in zip(photos, outcomes, strict=True):
        if isinstance(outcome, Failure):
            failed.append(outcome)
        else:
            samples.append(Sample(photo.path, photo.label, outcome))
    return samples, failed
