"""Save the region of every photo in a folder."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tegata._support.defaults import DEFAULT_MODALITY
from tegata._support.files import PathLike
from tegata._support.parallel import Progress, no_progress
from tegata.errors import PhotoError
from tegata.images import write_image
from tegata.images.folders import Failure, find_photos, map_photos, name_outputs
from tegata.regions.extraction import Region, extract_region


@dataclass(frozen=True)
class Cropping:
    """What `crop` did: how many photos it found, how many regions it wrote, and which photos it refused."""

    images: int
    written: int
    failed: tuple[Failure, ...]


def crop(
    folder: PathLike,
    out: PathLike,
    *,
    modality: str = DEFAULT_MODALITY,
    cropped: bool = False,
    progress: Progress = no_progress,
) -> Cropping:
    """Write the region of each photo below `folder` to the same place below `out`, as a PNG.

    An unusable photo is listed as failed and the run goes on.

    Raises:
        TegataError: There are no photos, or a region would replace a photo or another photo's region.
    """
    photos = find_photos(folder)
    outputs = name_outputs(photos, Path(folder), Path(out), ".png")
    outcomes = map_photos(partial(_plain_region, modality=modality, cropped=cropped), photos, progress)
    failed = []
    for output, outcome in zip(outputs, outcomes, strict=True):
        if isinstance(outcome, Failure):
            failed.append(outcome)
        else:
            write_image(output, outcome.pixels)
    return Cropping(len(photos), len(photos) - len(failed), tuple(failed))


def _plain_region(photo: Path, modality: str, cropped: bool) -> Region:
    region = extract_region(photo, modality=modality, cropped=cropped)
    if region.scrambling:  # A copy without its header would pass for a plain face.
        raise PhotoError("an EtC face is a region already. Use it as it is.", region.name)
    return region
