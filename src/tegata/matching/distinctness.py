"""Refuse a region that shows nothing to tell one person from another, since it would match its like."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats, Pixels
from tegata.errors import PhotoError
from tegata.matching.texture import GAIN, Scale


@dataclass(frozen=True)
class DistinctnessParameters:
    """What a region must show, and what it must not.

    Attributes:
        scale: Of the texture that is judged.
        least_covered: The share of the region that must have texture.
        least_typical: Its median detail over its strongest, which is low for lines on a flat ground.
        repeats: Pixels. The lags between which a texture is compared with itself.
        most_repeated: Its correlation with itself there. Knuckles reach 0.31, and stripes or a ramp 1.
        most_aligned: How far gradients keep to one direction nearby, from 0 to 1, as in curved stripes.
        least_smooth: The correlation of neighbouring pixels. Skin has 0.3 or more, and noise none.
    """

    scale: Scale = Scale(side=96, shading=2.0, contrast=2.5)
    least_covered: float = 0.4
    least_typical: float = 0.04
    repeats: tuple[int, int] = (10, 46)
    most_repeated: float = 0.5
    most_aligned: float = 0.9
    least_smooth: float = 0.12


DISTINCTNESS = DistinctnessParameters()

_PADDED = DISTINCTNESS.scale.side + DISTINCTNESS.repeats[1] + 2
_LAGS = np.abs(np.fft.fftfreq(_PADDED, 1 / _PADDED))
_FAR = np.digitize(np.hypot(_LAGS[:, None], _LAGS), DISTINCTNESS.repeats) == 1
_OVERLAP = np.outer(1 - _LAGS / DISTINCTNESS.scale.side, 1 - _LAGS / DISTINCTNESS.scale.side)[_FAR]


def require_distinct(region: Pixels, texture: NDArray[np.int8]) -> None:
    """Raise `PhotoError` unless a region, with its texture at `DISTINCTNESS.scale`, could be a person's."""
    values, detail = texture.astype(np.float32), _own_detail(region)
    covered = cv2.blur(np.abs(values), (8, 8)) > GAIN / 4
    sparse = covered.mean() < DISTINCTNESS.least_covered
    if sparse or _typical_share(detail, covered) < DISTINCTNESS.least_typical:
        raise PhotoError("Most of the region is blank, black or blown out. Take a sharp photo in even light.")
    if _repetition(values) > DISTINCTNESS.most_repeated or _alignment(values) > DISTINCTNESS.most_aligned:
        raise PhotoError("The region shows a regular pattern, which identifies nobody. Use a photo of skin.")
    neighbours = (detail[1:] * detail[:-1]).sum() + (detail[:, 1:] * detail[:, :-1]).sum()
    if neighbours < DISTINCTNESS.least_smooth * 2 * (detail * detail).sum():
        raise PhotoError("The region shows only noise. Take a sharp photo in more light.")


def _own_detail(region: Pixels) -> Floats:
    """Remove the lighting, but neither enlarge, which makes noise smooth, nor even out the contrast."""
    height, width = np.minimum(region.shape, DISTINCTNESS.scale.side).tolist()
    small = cv2.resize(region.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
    return small - cv2.GaussianBlur(small, (0, 0), DISTINCTNESS.scale.shading)


def _typical_share(detail: Floats, covered: Flags) -> float:
    """Give the median detail over the strongest, clear of the edges of blank parts."""
    inner = cv2.erode(covered.astype(np.uint8), np.ones((9, 9)))
    inner = cv2.resize(inner, detail.shape[::-1], interpolation=cv2.INTER_NEAREST)
    typical, strong = np.percentile(np.abs(detail[inner > 0]), [50, 95]) if inner.any() else (0, 1)
    return float(typical / (strong + 1e-6))


def _repetition(values: NDArray[np.float32]) -> float:
    correlation = np.fft.irfft2(np.abs(np.fft.rfft2(values, (_PADDED, _PADDED))) ** 2)
    return float((correlation[_FAR] / _OVERLAP).max() / correlation[0, 0])


def _alignment(values: NDArray[np.float32]) -> float:
    x, y = cv2.Scharr(values, -1, 1, 0), cv2.Scharr(values, -1, 0, 1)
    across, along, energy = (cv2.blur(each, (12, 12)) for each in (x * x - y * y, 2 * x * y, x * x + y * y))
    return float(np.hypot(across, along).sum() / energy.sum())
