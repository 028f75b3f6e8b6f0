"""Say why a photo shows no palm, or no face. This is asked only once the search has failed."""

from collections.abc import Callable, Mapping

import numpy as np

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.regions.framing import shrink

_GLANCE_SIDE = 224  # Pixels. What a photo was taken of fills enough of it to show at this size.
_DARK = 32  # Levels, which all but the brightest fiftieth of a dark photo stays below.


class AbsenceError(PhotoError):
    """A finder saw nothing of its kind, as against something that it cannot use."""


def explain(error: AbsenceError, pixels: Pixels, others: Mapping[str, Callable[[Pixels], object]]) -> str:
    """Return the best reason and advice for a failed search, given the finders of the other modalities."""
    small = shrink(pixels, _GLANCE_SIDE)
    if np.quantile(small, 0.98) < _DARK:
        return "the photo is too dark. Take it in more light, and check that nothing covers the lens."
    for name, find in others.items():
        if _is_present(find, small):
            return f"{error.reason} The photo shows a {name}: to match that, use --modality {name}."
    return error.reason


def _is_present(find: Callable[[Pixels], object], pixels: Pixels) -> bool:
    try:
        find(pixels)
    except PhotoError as error:
        return not isinstance(error, AbsenceError)
    return True
