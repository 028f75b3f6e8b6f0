"""Where a face lies in a photo, and views of the photo from there. Points are complex numbers, x + iy."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers, Pixels
from tegata.images import to_grey
from tegata.regions.face.parameters import FACE
from tegata.regions.framing import resize

Points: TypeAlias = NDArray[np.complexfloating]


@dataclass(frozen=True)
class Pose:
    """A face's own axes. Their unit is the *span*, the distance between the eyes.

    Attributes:
        middle: The point midway between the eyes.
        across: From the eye on the left of an upright photo to the other.
    """

    middle: complex
    across: complex

    @property
    def span(self) -> float:
        """The distance between the eyes, in pixels of the photo."""
        return abs(self.across)

    def at(self, point: complex) -> complex:
        """Return where a point in the face's axes lies in the photo."""
        return self.middle + self.across * point

    def moved(self, change: "Pose") -> "Pose":
        """Return the pose that `change` describes in this one's axes."""
        return Pose(self.at(change.middle), self.across * change.across)

    def is_near(self, other: "Pose") -> bool:
        """Tell whether each eye is within a third of a span of the other pose's."""
        return all(abs(self.at(eye) - other.at(eye)) < other.span / 3 for eye in (-0.5, 0.5))

    def overlaps(self, other: "Pose") -> bool:
        """Tell whether two faces would be too close for two heads, or one would be part of the other."""
        return abs(self.at(0.4j) - other.at(0.4j)) < 1.3 * max(self.span, other.span)

    def anchors(self) -> Floats:
        """Return the (x, y) of both eyes."""
        return np.array([(eye.real, eye.imag) for eye in (self.at(-0.5), self.at(0.5))])


class Pyramid:
    """A grey photo at ever smaller sizes, so that a view at any scale is quick and does not alias."""

    def __init__(self, pixels: Pixels) -> None:
        self._levels = {0: to_grey(pixels)}
        self.shape = self._levels[0].shape

    def sample(self, pose: Pose, span: float, middle: complex, size: Sequence[int] | Integers) -> Pixels:
        """Return an upright view of this width and height, in which the pose has this span and middle."""
        step = pose.across / span
        corner = pose.middle - step * middle
        level = self._level(max(0, int(2 * np.log2(abs(step)))))
        zoom = np.divide(level.shape, self.shape)[::-1, None]
        matrix = zoom * [
            [step.real, -step.imag, corner.real + 0.5],
            [step.imag, step.real, corner.imag + 0.5],
        ]
        matrix[:, 2] -= 0.5
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        view = cv2.warpAffine(level, matrix, tuple(size), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(view)

    def _level(self, n: int) -> Pixels:
        """Return the photo shrunk `n` times by the square root of 2."""
        if n not in self._levels:
            source, factor = (self._level(n - 1), 2**0.5) if n % 2 else (self._level(n - 2), 2)
            height, width = (max(1, round(side / factor)) for side in source.shape)
            self._levels[n] = resize(source, width, height)
        return self._levels[n]


def logarithm(view: Pixels) -> Floats:
    """Return the log brightness, in which a feature is as deep on dark skin or in shade as elsewhere."""
    return np.log(view + np.float32(FACE.black))
