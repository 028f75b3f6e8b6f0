"""Refuse a region that shows nothing to tell one person from another, since it would match its like."""

from dataclasses import dataclass
from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats, Integers
from tegata.errors import PhotoError
from tegata.matching.texture import GAIN, Scale, Textures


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
        thumbnail: Of the texture in which noise and compression no longer hide a pattern.
        thumbnail_repeats: As `repeats`, in its pixels.
        most_repeated_there: A straight shadow across a faint palm reaches 0.72.
        most_symmetric: Its correlation with both its mirror images. Knuckles reach 0.6.
        least_swept: The share of its gradients that the best turn or shift brings to light: none in rings.
        shading: Its pixels. The sigma of the blur that leaves only the fall of the light.
        least_shaded: That shading over the detail. Skin has 0.17 or more, and even noise 0.07.
        ground: The share of the thumbnail, closest together in brightness, that is taken for its ground.
        ground_levels: A ground outside these is black or blown out, and may be flat in a real photo.
        least_shaded_ground: Its shading over the whole's detail, which is low under print.
        least_uneven_ground: Its shading over its own range. Skin has 0.08 or more, and noise on paper less.
    """

    scale: Scale = Scale(side=96, shading=2.0, contrast=2.5)
    least_covered: float = 0.4
    least_typical: float = 0.04
    repeats: tuple[float, float] = (10, 46)
    most_repeated: float = 0.5
    most_aligned: float = 0.9
    least_smooth: float = 0.12
    thumbnail: Scale = Scale(side=32, shading=2.0, contrast=3.0)
    thumbnail_repeats: tuple[float, float] = (5, 16.5)
    most_repeated_there: float = 0.78
    most_symmetric: float = 0.72
    least_swept: float = 0.06
    shading: float = 5.0
    least_shaded: float = 0.06
    ground: float = 0.4
    ground_levels: tuple[int, int] = (64, 235)
    least_shaded_ground: float = 0.04
    least_uneven_ground: float = 0.075


DISTINCTNESS = DistinctnessParameters()


def require_distinct(textures: Textures) -> None:
    """Raise `PhotoError` unless a region could be a person's."""
    values, detail = textures.at(DISTINCTNESS.scale).astype(np.float32), _own_detail(textures)
    covered = cv2.blur(np.abs(values), (8, 8)) > GAIN / 4
    sparse = np.count_nonzero(covered) < DISTINCTNESS.least_covered * covered.size
    if sparse or _typical_share(detail, covered) < DISTINCTNESS.least_typical:
        raise PhotoError("Most of the region is blank, black or blown out. Take a sharp photo in even light.")
    if _is_pattern(values, textures.at(DISTINCTNESS.thumbnail).astype(np.float32)):
        raise PhotoError(
            "The region shows a regular pattern, or stripes of shadow. Use a photo of skin, in even light."
        )
    neighbours = (detail[1:] * detail[:-1]).sum() + (detail[:, 1:] * detail[:, :-1]).sum()
    if neighbours < DISTINCTNESS.least_smooth * 2 * (detail * detail).sum():
        raise PhotoError("The region shows only noise. Take a sharp photo in more light.")
    if _is_drawn(textures.grey(DISTINCTNESS.thumbnail.side, DISTINCTNESS.thumbnail.side)):
        raise PhotoError(
            "The region shows print or a drawn pattern, which identifies nobody. Use a photo of skin."
        )


def _is_pattern(texture: NDArray[np.float32], thumbnail: NDArray[np.float32]) -> bool:
    """Tell whether some shift, turn or reflection maps the region onto itself."""
    mirrored = min((thumbnail * np.flip(thumbnail, axis)).sum() for axis in (0, 1))
    return bool(
        _repetition(texture, DISTINCTNESS.repeats) > DISTINCTNESS.most_repeated
        or _alignment(texture) > DISTINCTNESS.most_aligned
        or _repetition(thumbnail, DISTINCTNESS.thumbnail_repeats) > DISTINCTNESS.most_repeated_there
        or mirrored > DISTINCTNESS.most_symmetric * (thumbnail * thumbnail).sum()
        or _least_swept(thumbnail) < DISTINCTNESS.least_swept
    )


def _is_drawn(small: Floats) -> bool:
    """Tell whether a thumbnail, or the ground between its strokes, lacks the shading that skin always has."""

    def blur(image: NDArray[Any], sigma: float = DISTINCTNESS.shading) -> Floats:
        return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma))

    # Print has edges all over. The few of a shadow or a black corner must not count.
    (detail,) = _quantiles(np.abs(small - blur(small, DISTINCTNESS.thumbnail.shading)), 0.7)
    if _deviation(blur(small)) < DISTINCTNESS.least_shaded * detail:
        return True
    levels, count = np.sort(small, axis=None), int(DISTINCTNESS.ground * small.size)
    first = (levels[count:] - levels[:-count]).argmin()
    level, (darkest, brightest) = levels[first + count // 2], DISTINCTNESS.ground_levels
    spread = levels[first + count] - levels[first] + 0.5  # Rounding to grey levels adds the half.
    ground = np.abs(small - level) <= spread
    shading = _deviation(blur((small - level) * ground)[ground] / blur(ground.astype(np.float32))[ground])
    flat = min(DISTINCTNESS.least_shaded_ground * detail, DISTINCTNESS.least_uneven_ground * spread)
    return bool(darkest < level < brightest and shading < flat)


def _deviation(values: Floats) -> float:
    return float(cv2.meanStdDev(values)[1].item())


def _own_detail(textures: Textures) -> Floats:
    """Remove the lighting, but neither enlarge, which makes noise smooth, nor even out the contrast."""
    small = textures.grey(*(min(side, DISTINCTNESS.scale.side) for side in textures.region.shape))
    return small - cv2.GaussianBlur(small, (0, 0), DISTINCTNESS.scale.shading)


def _typical_share(detail: Floats, covered: Flags) -> float:
    """Give the median detail over the strongest, clear of the edges of blank parts."""
    inner = cv2.erode(covered.view(np.uint8), np.ones((9, 9), np.uint8))
    inner = cv2.resize(inner, detail.shape[::-1], interpolation=cv2.INTER_NEAREST)
    typical, strong = _quantiles(np.abs(detail[inner > 0]), 0.5, 0.95) if inner.any() else (0, 1)
    return float(typical / (strong + 1e-6))


def _quantiles(values: Floats, *shares: float) -> list[float]:
    """As `np.quantile`, whose checks take several times as long as the work."""
    ordered, last = np.sort(values, axis=None), values.size - 1
    places = (divmod(share * last, 1) for share in shares)
    return [
        (1 - rest) * ordered.item(int(at)) + rest * ordered.item(min(int(at) + 1, last))
        for at, rest in places
    ]


def _repetition(values: NDArray[np.float32], repeats: tuple[float, float]) -> float:
    padded, far, overlap = _lags_between(repeats, len(values))
    margin = padded - len(values)
    spectrum = cv2.dft(cv2.copyMakeBorder(values, 0, margin, 0, margin, cv2.BORDER_CONSTANT))
    power = cv2.mulSpectrums(spectrum, spectrum, 0, conjB=True)
    correlation = cv2.idft(power, flags=cv2.DFT_SCALE | cv2.DFT_REAL_OUTPUT)
    return float((correlation.take(far) / overlap).max() / (correlation[0, 0] + 1))


@cache
def _lags_between(repeats: tuple[float, float], side: int) -> tuple[int, Integers, Floats]:
    """Give the side of a correlation, which of its lags lie in the range, and the overlap at each."""
    padded = side + int(repeats[1]) + 2
    lags = np.abs(np.fft.fftfreq(padded, 1 / padded))
    far = np.digitize(np.hypot(lags[:, None], lags), repeats) == 1
    return padded, np.flatnonzero(far), np.outer(1 - lags / side, 1 - lags / side)[far]


def _least_swept(values: NDArray[np.float32]) -> float:
    """Give the share of the gradients that lies along the rigid motion which changes the image least."""
    x, y = (cv2.Scharr(values, -1, *axis)[1:-1, 1:-1].ravel() for axis in ((1, 0), (0, 1)))
    right, down = _positions(len(values) - 2)
    # What a shift right, a shift down and a turn sweep of each gradient, and what they leave.
    swept = np.array([[x, y, right * y - down * x], [y, -x, -right * x - down * y]], float)
    along, across = swept @ swept.swapaxes(1, 2)
    shares = cv2.solve(along + across + np.eye(3), along)[1]
    return float(cv2.eigenNonSymmetric(shares)[0].min())


@cache
def _positions(side: int) -> Floats:
    return (np.indices((side, side), np.float32).reshape(2, -1) / side - 0.5)[::-1]


def _alignment(values: NDArray[np.float32]) -> float:
    x, y = cv2.Scharr(values, -1, 1, 0), cv2.Scharr(values, -1, 0, 1)
    across, along, energy = (cv2.blur(each, (12, 12)) for each in (x * x - y * y, 2 * x * y, x * x + y * y))
    return float(np.sqrt(across * across + along * along).sum() / energy.sum())
