"""Notice that regions which someone else has cut are faces."""

from collections.abc import Sequence
from typing import TypeVar

import cv2
import numpy as np

from tegata._support.arrays import Pixels
from tegata.networks import Window
from tegata.regions.face.mesh import look
from tegata.regions.preparation import prepare_face

Item = TypeVar("Item")

LOOKS = 9
"""Regions that speak for all. A third of them must be faces, as the darkest are not seen."""

_EVIDENCE = 2  # Log of the odds. Palms and knuckles of the tuning sets stay under it, and 98% of faces pass.
_PADDING = 1.4  # The network expects the whole head.


def spread(items: Sequence[Item]) -> list[Item]:
    """Return the few of many that are looked at."""
    return [items[at] for at in np.linspace(0, len(items) - 1, min(len(items), LOOKS), dtype=int)]


def are_faces(regions: Sequence[Pixels]) -> bool:
    """Tell whether some grey regions, which are all of one kind, show faces."""
    return 3 * sum(map(_is_face, regions)) >= len(regions) > 0


def _is_face(region: Pixels) -> bool:
    views = (
        np.asarray(cv2.equalizeHist(prepare_face(region, "none")), np.uint8),
        prepare_face(region, "corrected"),
    )
    return any(look(view, Window.around(view, _PADDING)).evidence > _EVIDENCE for view in views)
