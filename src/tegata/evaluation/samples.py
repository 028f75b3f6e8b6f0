"""Turn labelled photos into labelled templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tegata._support.arrays import Floats
from tegata._support.parallel import Progress, no_progress
from tegata.evaluation.duplicates import make_miniature
from tegata.images import read_photo
from tegata.images.folders import Failure, map_photos
from tegata.images.labels import LabelledPhoto
from tegata.pipeline import Pipeline
from tegata.regions.extraction import MAX_PHOTO_SIDE


@dataclass(frozen=True)
class Sample(LabelledPhoto):
    """A usable photo, with its template and, where it was read from a file, what shows its copies."""

    template: Any = field(repr=False, compare=False)
    miniature: Floats | None = field(default=None, repr=False, compare=False)


def extract_samples(
    photos: Sequence[LabelledPhoto], pipeline: Pipeline, progress: Progress = no_progress
) -> tuple[list[Sample], list[Failure]]:
    """Return the samples of the usable photos and the failures of the others, both in the photos' order."""

    def take(path: Path) -> tuple[Any, Floats]:
        picture = read_photo(path, max_side=MAX_PHOTO_SIDE)
        return pipeline.examine(picture).template, make_miniature(picture.pixels)

    outcomes = map_photos(take, [photo.path for photo in photos], progress)
    samples, failed = [], []
    for photo, outcome in zip(photos, outcomes, strict=True):
        if isinstance(outcome, Failure):
            failed.append(outcome)
        else:
            samples.append(Sample(photo.path, photo.label, *outcome))
    return samples, failed
