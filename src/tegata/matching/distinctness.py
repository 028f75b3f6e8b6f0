"""Refuse a region that shows nothing to tell one person from another, since it would match its like."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata.errors import PhotoError
from tegata.matching.texture import GAIN, Scale


@dataclass(frozen=True)
class Limits:
    """
    Attributes:
        scale: Of the texture that is judged.
        least_covered: The share of the region that must have texture.
        repeats: Pixels. The lags between which a texture is compared with itself.
        most_repeated: Its correlation with itself there. Knuckles reach 0.31, and stripes or a ramp 1.
        most_aligned: How far gradients keep to one direction nearby, from 0 to 1, as in curved stripes.
        least_smooth: The correlation of neighbouring pixels. Skin has 0.3 or more, and noise none.
    """

    scale: Scale = Scale(side=96, shading=2.0, contrast=2.5)
    least_covered: float = 0.4
    repeats: tuple[int, int] = (10, 30)
    most_repeated: float = 0.5
    most_aligned: float = 0.9
    least_smooth: float = 0.12


LIMITS = Limits()

_PADDED = LIMITS.scale.side + LIMITS.repeats[1] + 2
_LAGS = np.abs(np.fft.fftfreq(_PADDED, 1 / _PADDED))
_FAR = np.digitize(np.hypot(_LAGS[:, None], _LAGS), LIMITS.repeats) == 1
_OVERLAP = np.outer(1 - _LAGS / LIMITS.scale.side, 1 - _LAGS / LIMITS.scale.side)[_FAR]


def require_distinct(texture: NDArray[np.int8]) -> None:
    """Raise `PhotoError` unless a texture at `LIMITS.scale` could be of a person."""
    values = texture.astype(np.float32)
    if np.mean(cv2.blur(np.abs(values), (8, 8)) > GAIN / 4) < LIMITS.least_covered:
        raise PhotoError("Most of the region is blank, black or blown out. Take a sharp photo in even light.")
    correlation = np.fft.irfft2(np.abs(np.fft.rfft2(values, (_PADDED, _PADDED))) ** 2)
    correlation /= correlation[0, 0]
    if (correlation[_FAR] / _OVERLAP).max() > LIMITS.most_repeated or _alignment(
        values
    ) > LIMITS.most_aligned:
        raise PhotoError("The region shows a regular pattern, which identifies nobody. Use a photo of skin.")
    if (correlation[0, 1] + correlation[1, 0]) / 2 < LIMITS.least_smooth:
        raise PhotoError("The region shows only noise. Take a sharp photo in more light.")


def _alignment(values: NDArray[np.float32]) -> float:
    x, y = cv2.Scharr(values, -1, 1, 0), cv2.Scharr(values, -1, 0, 1)
    across, along, energy = (cv2.blur(each, (12, 12)) for each in (x * x - y * y, 2 * x * y, x * x + y * y))
    return float(np.hypot(across, along).sum() / energy.sum())
