"""Picture photos for readers who do not have the folder."""

import base64
import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tegata._support.files import PathLike
from tegata.errors import PhotoError
from tegata.evaluation.results import EvaluationSettings
from tegata.evaluation.sources import Sources
from tegata.images import encode_image, read_photo
from tegata.images.folders import Failure
from tegata.pipeline import Template
from tegata.pipeline.pipeline import picture_of
from tegata.regions.extraction import extract_region

_THUMBNAIL_SIDE = 128  # pixels: enough to tell palms apart by their main lines
_THUMBNAIL_QUALITY = 80
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


@dataclass(frozen=True)
class Photos:
    """The photos of one evaluation."""

    settings: EvaluationSettings
    sources: Sources

    @staticmethod
    def folder_name(folder: PathLike) -> str:
        """Return the last part of a folder's path, even if it was given as "."."""
        return Path(folder).resolve().name

    def thumbnail(self, path: PathLike) -> str | None:
        """Return a data URL of the region or, for want of one, of the photo; None if it cannot be read."""
        try:
            picture = picture_of(photo := self.sources.photo(path))
        except PhotoError:
            return None
        shown, cropped = picture.pixels, self.settings.cropped or isinstance(photo, Template)
        with suppress(PhotoError):
            shown = extract_region(picture, modality=self.settings.modality, cropped=cropped).pixels
        small = read_photo(shown, max_side=_THUMBNAIL_SIDE).pixels
        jpeg = encode_image(small, quality=_THUMBNAIL_QUALITY)
        return f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}"


def group_by_reason(failed: Sequence[Failure]) -> list[tuple[str, list[str]]]:
    """Return each reason with its paths, the commonest first. Reasons that differ only in numbers are one."""
    groups = defaultdict(list)
    for failure in failed:
        groups[_NUMBER.sub("…", failure.reason)].append(failure)
    named = [
        (
            group[0].reason if len({each.reason for each in group}) == 1 else gist,
            [each.path for each in group],
        )
        for gist, group in groups.items()
    ]
    return sorted(named, key=lambda group: -len(group[1]))
