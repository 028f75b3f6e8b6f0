"""Follow a face, and measure how the head turns."""

from functools import partial

import cv2
import numpy as np

from tegata._support.arrays import Pixels
from tegata.images import to_grey
from tegata.liveness.guidance import Guidance
from tegata.liveness.parameters import HEAD
from tegata.liveness.sighting import Sighting, Trait
from tegata.regions.face.mesh import FEATURES, Mesh, fit_mesh
from tegata.regions.face.parameters import FACE, FACE_FRAMING
from tegata.regions.face.search import search
from tegata.regions.framing import resize
from tegata.regions.sampling import coordinates, within

_LEFT, _RIGHT = [33, 133, 234, 93, 61, 127], [263, 362, 454, 323, 291, 356]  # Mirror images in the mesh.
_FRONTAL = (3, 25)  # Degrees up to which a face matches best, and from which it is no probe.
_KNOTS = 16  # A side of the grid on which a face is turned back.
_REACH = 0.12  # Sizes: the sigma over which points of the mesh move a knot.


def _search(pixels: Pixels) -> Sighting | None:
    faces = search(pixels)
    return _sighting(pixels, faces[0]) if faces else None


def _follow(pixels: Pixels, last: Sighting) -> Sighting | None:
    face = fit_mesh(pixels, last.window)
    return _sighting(pixels, face) if face.evidence > FACE.min_mesh else None


def _sighting(pixels: Pixels, face: Mesh) -> Sighting:
    (middle, across), in_view = face.eyes(), within(pixels, face.points)
    size, yaw = abs(across), float(np.degrees(_yaw(face)))
    fault = None
    if size < HEAD.smallest:
        fault = Guidance("closer", "Come closer")
    elif not in_view[FEATURES].all():
        fault = Guidance("farther", "Move back until your whole face is in view")
    poise = float(np.interp(abs(yaw), _FRONTAL, (1, 0)))
    anchors = coordinates(middle + across * np.array([-0.5, 0.5]))
    return Sighting(
        face.points, in_view, anchors, partial(_frontal, face), face.window(), size, poise, fault, yaw=yaw
    )


def _yaw(face: Mesh) -> float:
    across, deeper = (values[_RIGHT].mean() - values[_LEFT].mean() for values in (face.points, face.depths))
    return float(np.arctan2(deeper, abs(across)))


def _frontal(face: Mesh, pixels: Pixels) -> Pixels:
    """Return the region with the head turned back by its mesh. Two views 30 degrees apart then match."""
    (middle, across), side, yaw = face.eyes(), FACE_FRAMING.size, _yaw(face)
    seen = (face.points - middle) / across
    depths = (face.depths - face.depths[FEATURES[:4]].mean()) / abs(across)
    frontal = seen.real * np.cos(yaw) + depths * np.sin(yaw) + 1j * seen.imag
    steps = (np.arange(_KNOTS) + 0.5) * side / _KNOTS - 0.5
    knots = (steps + 1j * steps[:, None] - complex(*FACE_FRAMING.anchors().mean(axis=0))) / FACE_FRAMING.span
    weights = np.exp(-(np.abs(knots[..., None] - frontal) ** 2) / (2 * _REACH**2)) + 1e-30
    places = middle + across * (knots + weights @ (seen - frontal) / weights.sum(axis=-1))
    x, y = (cv2.resize(part.astype(np.float32), (2 * side, 2 * side)) for part in (places.real, places.imag))
    fine = cv2.remap(pixels, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    return resize(to_grey(np.asarray(fine)), side, side)


HEAD_TRAIT = Trait(
    _search,
    _follow,
    lambda one, other: abs(one.yaw - other.yaw),
    HEAD,
    marked=(33, 263, 1, 152),  # The eyes' outer corners, the nose and the chin.
    sides=1,
    show=Guidance("show", "Look at the camera", present=False),
    pose=Guidance("face", "Look straight at the camera"),
    move=Guidance("turn", "Slowly turn your head to one side, and back"),
)
