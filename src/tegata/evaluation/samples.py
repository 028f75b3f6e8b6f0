"""Turn labelled photos into labelled templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tegata.arrays import Floats
from tegata.defaults import DEFAULT_MODALITY
from tegata.evaluation.duplicates import make_miniature
from tegata.folders import Failure, map_photos
from tegata.images import read_photo
from tegata.labels import LabelledPhoto
from tegata.matching.base import Matcher
from tegata.matching.intake import Intake, first_source
from tegata.parallel import Progress, no_progress
from tegata.regions.extraction import MAX_PHOTO_SIDE


@dataclass(frozen=True)
class Sample(LabelledPhoto):
    """A usable photo, with its template and, where it was read from a file, what shows its copies."""

    template: Any = field(repr=False, compare=False)
    miniature: Floats | None = field(default=None, repr=False, compare=False)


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

    def take(path: Path) -> tuple[Any, Floats]:
        picture = read_photo(path, max_side=MAX_PHOTO_SIDE)
        return intake.take(picture)[1], make_miniature(picture.pixels)

    outcomes = map_photos(take, paths, progress)
    samples, failed = [], []
    for photo, outcome in zip(photos, outcomes, strict=True):
        if isinstance(outcome, Failure):
            failed.append(outcome)
        else:
            samples.append(Sample(photo.path, photo.label, *outcome))
    return samples, failed
