"""Refuse what only resembles a face, and faces that would give a useless region."""

from tegata.errors import PhotoError
from tegata.regions.face.parameters import FACE
from tegata.regions.face.pose import Pose, Pyramid, logarithm

_FEATURES = (-0.6, 0.6, 1j)  # the outer corners of the eyes, and the upper lip


def is_silhouette(pyramid: Pyramid, pose: Pose) -> bool:
    """Tell whether this is a whole head before a bright wall: its hair for eyes, the wall for cheeks."""
    left, nose, right = (_brightness(pyramid, pose, place) for place in (-0.7 + 0.55j, 0.35j, 0.7 + 0.55j))
    return min(left, right) - nose > FACE.silhouette


def check_usable(pyramid: Pyramid, pose: Pose) -> None:
    """Raise a `PhotoError` if the face is cut off by the frame or lost in the dark."""
    height, width = pyramid.shape
    if not all(0 <= point.real < width and 0 <= point.imag < height for point in map(pose.at, _FEATURES)):
        raise PhotoError("the face is cut off by the edge of the photo. Show all of it, from brows to chin.")
    if pyramid.sample(pose, 8, 6 + 2j, (13, 13)).mean() < FACE.min_brightness:
        raise PhotoError("the face is too dark. Take the photo in more light.")


def _brightness(pyramid: Pyramid, pose: Pose, place: complex) -> float:
    """Return the mean log brightness in a square a quarter of a span wide."""
    return float(logarithm(pyramid.sample(Pose(pose.at(place), pose.across), 20, 2 + 2j, (5, 5))).mean())
