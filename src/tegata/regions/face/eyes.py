"""Look for irises: dark discs, whose rims tell them from brows, lids and the frames of glasses."""

from functools import cache

import cv2
import numpy as np

from tegata.arrays import Floats
from tegata.regions.face.pose import Points, Pose, Pyramid
from tegata.regions.face.settings import SETTINGS

_CORNER = complex(-1.0, -0.55)  # of the band that is searched, in spans from its middle


class Irises:
    """How much each place in the band around a rough pose's eyes looks like an iris, from -1 to 1.

    All points and poses are in the axes of that rough pose.
    """

    def __init__(self, pyramid: Pyramid, rough: Pose) -> None:
        span, rim = SETTINGS.eye_span, _rim()
        middle = -_CORNER * span + len(rim) // 2 * (1 + 1j)
        view = pyramid.sample(rough, span, middle, (int(2 * middle.real) + 1, int(2 * middle.imag) + 1))
        light = cv2.GaussianBlur(np.log(view + np.float32(SETTINGS.black)), (0, 0), 1)
        slopes = np.array(np.gradient(light)[::-1])
        steepness = np.hypot(*slopes)
        slopes /= steepness + steepness.mean() + 1e-4
        self._roundness = sum(
            cv2.matchTemplate(slopes[axis], rim[..., axis], cv2.TM_CCORR) for axis in (0, 1)
        )
        rows, columns = np.indices(self._roundness.shape)
        self._places = _CORNER + (columns + 1j * rows) / span

    def near(self, points: Points) -> Floats:
        """Return the best roundness close to each point."""
        slack = 2 * round(SETTINGS.eye_slack * SETTINGS.eye_span) + 1
        best = cv2.dilate(self._roundness, np.ones((slack, slack), np.uint8))
        pixels = np.rint((points - _CORNER) * SETTINGS.eye_span)
        height, width = best.shape
        return best[pixels.imag.astype(int).clip(0, height - 1), pixels.real.astype(int).clip(0, width - 1)]

    def settle(self, pose: Pose) -> Pose:
        """Move each eye to the iris near it. An eye that is shut or hidden stays about where it was."""
        left, right = self._likeliest(pose.at(-0.5)), self._likeliest(pose.at(0.5))
        return Pose((left + right) / 2, right - left)

    def _likeliest(self, guess: complex) -> complex:
        remoteness = np.abs(self._places - guess) / SETTINGS.eye_doubt
        belief = self._roundness / SETTINGS.eye_softness - remoteness**2 / 2
        return complex(np.average(self._places, weights=np.exp(belief - belief.max())))


@cache
def _rim() -> Floats:
    """Return the (side, side, 2) slopes around a dark disc. Its top counts least, as the lid covers it."""
    radius = SETTINGS.iris_radius * SETTINGS.eye_span
    steps = np.arange(-round(1.6 * radius), round(1.6 * radius) + 1)
    places = steps + 1j * steps[:, None]
    outward = np.exp(1j * np.angle(places))
    ring = np.exp(-(((np.abs(places) / radius - 1) / 0.22) ** 2) / 2)
    rim = ring * (outward.real**2 + 0.5 * np.maximum(outward.imag, 0) ** 2)
    slopes = outward * rim / rim.sum()
    return np.dstack([slopes.real, slopes.imag]).astype(np.float32)
