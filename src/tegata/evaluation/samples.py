"""Turn labelled photos into labelled templates."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tegata._support.arrays import Floats
from tegata._support.parallel import Progress, no_progress
from tegata._support.sides import Side
from tegata.errors import PhotoError
from tegata.evaluation.duplicates import make_miniature
from tegata.images.folders import Failure, map_photos
from tegata.images.labels import LabelledPhoto
from tegata.pipeline import Pipeline, Template
from tegata.pipeline.pipeline import picture_of


@dataclass(frozen=True)
class Sample(LabelledPhoto):
    """A usable photo with its template, what shows its copies, and which hand it looks like."""

    template: Any = field(repr=False, compare=False)
    miniature: Floats | None = field(default=None, repr=False, compare=False)
    side: Side | None = None


def extract_samples(
    photos: Sequence[LabelledPhoto], pipeline: Pipeline, progress: Progress = no_progress
) -> tuple[list[Sample], list[Failure]]:
    """Return the samples of the usable photos and the failures of the others, both in the photos' order."""
    (samples,), failed = extract_for_each(photos, [pipeline], progress)
    return samples, failed


def extract_for_each(
    photos: Sequence[LabelledPhoto],
    pipelines: Sequence[Pipeline],
    progress: Progress = no_progress,
    spare: Pipeline | None = None,
) -> tuple[list[list[Sample]], list[Failure]]:
    """Return each pipeline's samples of the photos that all can use, finding each region once.

    Those of the `spare` pipeline come last. Where only it refuses a photo, the template is None.
    """
    by_path = {photo.path: photo for photo in photos}
    twin = pipelines.index(spare) if spare in pipelines else None
    everyone = [*pipelines, spare] if spare else pipelines

    def take(path: Path) -> tuple[list[Any], Floats, Side | None]:
        picture = picture_of(given := by_path[path].photo, str(path))
        probe = everyone[0].examine(given if isinstance(given, Template) else picture, picture.name)
        region, templates = probe.region, [probe.template]
        for at, other in enumerate(everyone[1:], start=1):
            try:
                if at == len(pipelines) and twin is not None:
                    templates.append(templates[twin])
                elif other.scrambling == region.scrambling:
                    templates.append(other.template(region.surround))
                else:
                    templates.append(other.examine(picture).template)
            except PhotoError:
                if at < len(pipelines):
                    raise
                templates.append(None)
        return templates, make_miniature(picture.pixels), region.detection.side if region.detection else None

    samples: list[list[Sample]] = [[] for _ in everyone]
    failed = []
    for photo, outcome in zip(
        photos, map_photos(take, [each.path for each in photos], progress), strict=True
    ):
        if isinstance(outcome, Failure):
            failed.append(outcome)
            continue
        templates, miniature, side = outcome
        for own, template in zip(samples, templates, strict=True):
            own.append(Sample(photo.path, photo.label, template, miniature, side, content=photo.content))
    return samples, failed
