"""From a photo to its region, for every modality."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from tegata.arrays import Floats, Pixels
from tegata.errors import PhotoError, TegataError
from tegata.images import Photo, Picture, read_photo, to_grey
from tegata.regions.absence import AbsenceError, explain
from tegata.regions.face import FACE_FRAMING, find_face
from tegata.regions.framing import Framing, Surround, shrink
from tegata.regions.palm import PALM_FRAMING, find_palm
from tegata.scrambling.header import Scrambling
from tegata.scrambling.recognition import scrambled_face

MAX_PHOTO_SIDE = 2000
"""Pixels. A hand that spans a fifth of such a photo still fills its region."""

MIN_CROPPED_SIDE = 16
MAX_CROPPED_SIDE = 512
"""Pixels. No matcher looks at finer detail."""

CROPPED_VERSION = 0
"""The version of a `Surround` that the user cut: it is the region, and its landmarks are its top corners."""


@dataclass(frozen=True)
class Modality:
    """A trait that can be found in a photo.

    Attributes:
        locate: Returns the two landmarks in grey or RGB pixels, or raises `PhotoError` with advice.
        framing: Places the region by those landmarks.
    """

    locate: Callable[[Pixels], Floats]
    framing: Framing

    def region_of(self, surround: Surround) -> Pixels:
        """Cut the region from a surround, which may stem from an earlier framing."""
        if surround.version == CROPPED_VERSION:
            return surround.pixels
        return self.framing.cut(surround.pixels, surround.landmarks)


MODALITIES = {
    "palm": Modality(find_palm, PALM_FRAMING),
    "face": Modality(find_face, FACE_FRAMING),
}


def find_modality(name: str) -> Modality:
    """Return the modality of this name, or raise."""
    if name not in MODALITIES:
        raise TegataError(f"There is no modality {name!r}. Choose from {', '.join(MODALITIES)}.")
    return MODALITIES[name]


@dataclass(frozen=True, eq=False)
class Region:
    """The aligned grey crop of a photo.

    Attributes:
        pixels: For a palm, 160x160 with the fingers at the top, never mirrored.
        name: The photo's name, for messages.
        surround: What to keep so that `Modality.region_of` can cut the region again.
        scrambling: None for a plain photo. For an EtC face, how it was made; `pixels` are then its own.
    """

    pixels: Pixels = field(repr=False)
    name: str
    surround: Surround = field(repr=False)
    scrambling: Scrambling | None = None


def extract_region(photo: Photo | Picture, *, modality: str = "palm", cropped: bool = False) -> Region:
    """Find the region of a photo. The same photo always gives the same pixels.

    Args:
        photo: Anything that `read_photo` takes, or what it returned.
        modality: A key of `MODALITIES`.
        cropped: The photo is a region already. It is only made grey, and smaller if it is huge.

    Raises:
        PhotoError: The photo cannot be read or shows no usable region; the message says what to change.
    """
    trait = find_modality(modality)
    picture = photo if isinstance(photo, Picture) else read_photo(photo, max_side=MAX_PHOTO_SIDE)
    if face := scrambled_face(picture):
        surround = _as_it_is(face.pixels)
        return Region(surround.pixels, picture.name, surround, face.header.scrambling)
    try:
        if cropped:
            surround = _as_it_is(picture.pixels)
        else:
            surround = trait.framing.surround(picture.pixels, trait.locate(picture.pixels))
    except AbsenceError as error:
        others = {name: other.locate for name, other in MODALITIES.items() if other is not trait}
        raise PhotoError(explain(error, picture.pixels, others), picture.name) from None
    except PhotoError as error:
        raise error.about(picture.name) from None
    return Region(trait.region_of(surround), picture.name, surround)


def _as_it_is(pixels: Pixels) -> Surround:
    grey = shrink(to_grey(pixels), MAX_CROPPED_SIDE).copy()
    if min(grey.shape) < MIN_CROPPED_SIDE:
        raise PhotoError(
            f"at {pixels.shape[1]}x{pixels.shape[0]} pixels it is too small or too narrow to be a region. "
            f"Use a crop of at least {MIN_CROPPED_SIDE} pixels a side."
        )
    return Surround(grey, np.array([[0.0, 0.0], [grey.shape[1] - 1, 0.0]]), CROPPED_VERSION)
