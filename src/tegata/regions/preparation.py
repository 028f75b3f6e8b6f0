"""Prepare a face region for eigenfaces: one size, and even light. This comes before any scrambling.

EtC images record their lighting by name, and are matched with images made years later. So the pixels
that a name gives must never change: a better correction gets a new name.
"""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from tegata._support.arrays import Pixels
from tegata._support.defaults import DEFAULT_LIGHTING
from tegata.errors import TegataError
from tegata.scrambling.header import FACE_SIDE


@dataclass(frozen=True)
class _Correction:
    """After Tan and Triggs (2010): compress the range, keep a band of detail, and limit the contrast."""

    black: float = 2.0
    """Grey levels added before the logarithm, so that the noise in shadows is not blown up."""
    fine: float = 0.5
    """Pixels: the blur that removes noise."""
    coarse: float = 10.0
    """Pixels: the blur that is taken for the light. Less suits harsh light, and more suits turned heads."""
    neighbourhood: float = 6.0
    """Pixels: contrast is evened out over this distance, so that a shaded cheek counts like a lit one."""
    floor: float = 0.2
    """Of the whole face's contrast: added to the local one, so that smooth skin stays smooth."""

    def __call__(self, face: Pixels) -> Pixels:
        logs = np.log(face + self.black)
        detail = cv2.GaussianBlur(logs, (0, 0), self.fine) - cv2.GaussianBlur(logs, (0, 0), self.coarse)
        strength = np.maximum(np.abs(detail), 1e-6)  # A blank image stays blank.
        contrast = cv2.GaussianBlur(strength, (0, 0), self.neighbourhood) + self.floor * strength.mean()
        return np.rint(127.5 + 127.5 * np.tanh(detail / contrast)).astype(np.uint8)


LIGHTINGS: dict[str, Callable[[Pixels], Pixels]] = {"corrected": _Correction(), "none": np.copy}
"""The ways to treat the light on a face. "none" leaves the paper's plain pixels."""


def check_lighting(lighting: str) -> None:
    """Raise unless this is a key of `LIGHTINGS`."""
    if lighting not in LIGHTINGS:
        raise TegataError(f"There is no lighting {lighting!r}. Choose from {', '.join(LIGHTINGS)}.")


def prepare_face(region: Pixels, lighting: str = DEFAULT_LIGHTING) -> Pixels:
    """Turn a grey region of any size into the (64, 64) pixels that are matched or scrambled."""
    check_lighting(lighting)
    face = cv2.resize(region, (FACE_SIDE, FACE_SIDE), interpolation=cv2.INTER_AREA)
    return LIGHTINGS[lighting](np.asarray(face, np.uint8))
