"""From a photo to its region, for every modality."""

from dataclasses import dataclass, field

import numpy as np

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.images import Photo, Picture, read_photo, to_grey
from tegata.regions.absence import AbsenceError, explain
from tegata.regions.detection import Detection
from tegata.regions.framing import CROPPED_VERSION, Placement, Surround, shrink
from tegata.regions.modalities import MODALITIES, find_modality
from tegata.scrambling.header import Scrambling
from tegata.scrambling.recognition import Scrambled, scrambled_face

MAX_PHOTO_SIDE = 2000
"""Pixels. A hand that spans a fifth of such a photo still fills its region."""

MIN_CROPPED_SIDE = 16
MAX_CROPPED_SIDE = 512
"""Pixels. No matcher looks at finer detail."""


@dataclass(frozen=True, eq=False)
class Region:
    """The aligned grey crop of a photo.

    Attributes:
        pixels: For a palm, 160x160 with the fingers at the top, never mirrored.
        name: The photo's name, for messages.
        surround: What to keep so that `Framing.recut` can cut the region again.
        detection: What the finder saw, or None if the photo was a region already.
        scrambling: None for a plain photo. For an EtC face, how it was made; `pixels` are then its own.
    """

    pixels: Pixels = field(repr=False)
    name: str
    surround: Surround = field(repr=False)
    detection: Detection | None = None
    scrambling: Scrambling | None = None


def extract_region(photo: Photo, *, modality: str = "palm", cropped: bool = False) -> Region:
    """Find the region of a photo. The same photo always gives the same pixels.

    Args:
        photo: Anything that `read_photo` takes, or what it returned.
        modality: A key of `MODALITIES`.
        cropped: The photo is a region already. It is only made grey, and smaller if it is huge.

    Raises:
        PhotoError: The photo cannot be read or shows no usable region; the message says what to change.
    """
    picture = read_photo(photo, max_side=MAX_PHOTO_SIDE)
    return region_in(picture, scrambled_face(picture), modality, cropped)


def region_in(picture: Picture, scrambled: Scrambled | None, modality: str, cropped: bool) -> Region:
    """Like `extract_region`, for a picture that is known to be plain or to be this EtC face."""
    trait, detection = find_modality(modality), None
    try:
        if scrambled or cropped:
            surround = _as_it_is((scrambled or picture).pixels, trait.in_colour)
        else:
            detection = trait.find(picture.pixels)
            surround = trait.framing.surround(picture.pixels, detection.anchors, trait.in_colour)
    except AbsenceError as error:
        others = {name: other.find for name, other in MODALITIES.items() if other is not trait}
        raise PhotoError(explain(error, picture.pixels, others), picture.name) from None
    except PhotoError as error:
        raise error.about(picture.name) from None
    scrambling = scrambled.header.scrambling if scrambled else None
    return Region(trait.framing.recut(surround), picture.name, surround, detection, scrambling)


def _as_it_is(pixels: Pixels, in_colour: bool) -> Surround:
    (height, width), grey = pixels.shape[:2], shrink(to_grey(pixels), MAX_CROPPED_SIDE).copy()
    if min(grey.shape) < MIN_CROPPED_SIDE:
        raise PhotoError(
            f"at {width}x{height} pixels it is too small or too narrow to be a region. "
            f"Use a crop of at least {MIN_CROPPED_SIDE} pixels a side."
        )
    colour = shrink(pixels, MAX_CROPPED_SIDE).copy() if in_colour and pixels.ndim == 3 else None
    corners, top_edge = (np.array([[0.0, 0.0], [side - 1, 0.0]]) for side in (grey.shape[1], width))
    return Surround(grey, corners, CROPPED_VERSION, colour, Placement(top_edge, (width, height)))
