"""Look for irises: dark discs, whose rims tell them from brows, lids and the frames of glasses."""

from functools import cache

import cv2
import numpy as np

from tegata._support.arrays import Floats
from tegata.regions.face.parameters import FACE
from tegata.regions.face.pose import Points, Pose, Pyramid, logarithm

_BAND = complex(0.9, 0.44)  # spans: half the width and height of what is searched


def eye_likeness(pyramid: Pyramid, pose: Pose, points: Points) -> Floats:
    """Return how much the photo looks like an eye near each of these points in the pose's axes."""
    slopes = _slopes(pyramid, pose)
    slack = 2 * round(FACE.eye_slack * FACE.eye_span) + 1
    likeness = np.asarray(cv2.dilate(_roundness(slopes), np.ones((slack, slack), np.uint8)), np.float32)
    likeness += FACE.edge_weight * _upright_edges(slopes)
    pixels = np.rint((points + _BAND) * FACE.eye_span)
    return likeness[pixels.imag.astype(int), pixels.real.astype(int)]


def settle_on_irises(pyramid: Pyramid, pose: Pose) -> Pose:
    """Move each eye to the iris near it. An eye that is shut or hidden stays about where it was."""
    roundness = _roundness(_slopes(pyramid, pose))
    rows, columns = np.indices(roundness.shape)
    places = (columns + 1j * rows) / FACE.eye_span - _BAND

    def likeliest(guess: float) -> complex:
        belief = roundness / FACE.eye_softness - np.abs((places - guess) / FACE.eye_doubt) ** 2 / 2
        return complex(np.average(places, weights=np.exp(belief - belief.max())))

    left, right = likeliest(-0.5), likeliest(0.5)
    return pose.moved(Pose((left + right) / 2, right - left))


def _slopes(pyramid: Pyramid, pose: Pose) -> Floats:
    """Return the (2, rows, columns) slopes in x and y of the light in the band around the eyes."""
    middle = _BAND * FACE.eye_span
    view = pyramid.sample(pose, FACE.eye_span, middle, (int(2 * middle.real) + 1, int(2 * middle.imag) + 1))
    return np.array(np.gradient(cv2.GaussianBlur(logarithm(view), (5, 5), FACE.eye_blur))[::-1])


def _roundness(slopes: Floats) -> Floats:
    """Return how well the directions of the slopes agree with the rim of an iris, from -1 to 1."""
    steepness = np.linalg.norm(slopes, axis=0)
    directions = slopes / (steepness + steepness.mean() + FACE.faint_slope)
    return np.add(*(cv2.filter2D(plane, -1, rim) for plane, rim in zip(directions, _rim(), strict=True)))


def _upright_edges(slopes: Floats) -> Floats:
    """Return how dense rising and falling edges both are, as between white and iris, from -0.6 to 0.4.

    On dark skin an eye is no darker than its surroundings, but it has these. A brow or an outline has not.
    """
    box = [2 * round(half * FACE.eye_span) + 1 for half in FACE.edge_box]
    both = np.minimum(*(cv2.blur(np.maximum(sign * slopes[0], 0), box) for sign in (-1, 1)))
    return both / (both + both.mean() + FACE.faint_slope / 4) - 0.6


@cache
def _rim() -> Floats:
    """Return the (2, side, side) slopes around a dark disc. Its top counts least, as the lid covers it."""
    radius = FACE.iris_radius * FACE.eye_span
    steps = np.arange(-round(1.3 * radius), round(1.3 * radius) + 1)
    places = steps + 1j * steps[:, None]
    outward = np.exp(1j * np.angle(places))
    ring = np.exp(-(((np.abs(places) / radius - 1) / 0.22) ** 2) / 2)
    rim = ring * (outward.real**2 + 0.5 * np.maximum(outward.imag, 0) ** 2)
    slopes = outward * rim / rim.sum()
    return np.array([slopes.real, slopes.imag], np.float32)
