"""The traits that Tegata finds in photos."""

from collections.abc import Callable
from dataclasses import dataclass

from tegata._support.arrays import Pixels
from tegata.errors import TegataError
from tegata.regions import face, palm
from tegata.regions.detection import Detection
from tegata.regions.framing import Framing


@dataclass(frozen=True)
class Modality:
    """A trait that can be found in a photo.

    Attributes:
        find: Searches grey or RGB pixels, or raises `PhotoError` with advice.
        framing: Places the region by what was found.
        warm: Loads and compiles all that `find` needs.
        in_colour: Whether a `Surround` keeps the photo's colour too.
    """

    find: Callable[[Pixels], Detection]
    framing: Framing
    warm: Callable[[], None] = lambda: None
    in_colour: bool = False


MODALITIES = {
    "palm": Modality(palm.find_palm, palm.PALM_FRAMING, palm.warm),
    "face": Modality(face.find_face, face.FACE_FRAMING, face.warm, in_colour=True),
}


def find_modality(name: str) -> Modality:
    """Return the modality of this name, or raise."""
    if name not in MODALITIES:
        raise TegataError(f"There is no modality {name!r}. Choose from {', '.join(MODALITIES)}.")
    return MODALITIES[name]
