"""Follow a face, and measure how the head turns."""

import numpy as np

from tegata._support.arrays import Pixels
from tegata.liveness.guidance import Guidance
from tegata.liveness.parameters import HEAD
from tegata.liveness.sighting import Sighting, Trait, within
from tegata.networks import Window
from tegata.regions.face.mesh import FEATURES, Mesh, fit_mesh
from tegata.regions.face.parameters import FACE
from tegata.regions.face.search import search

_LEFT, _RIGHT = [33, 133, 234, 93, 61, 127], [263, 362, 454, 323, 291, 356]  # Mirror images in the mesh.
_FRONTAL = (3, 25)  # Degrees up to which a face matches best, and from which it is no probe.


def _search(pixels: Pixels) -> Sighting | None:
    faces = search(pixels)
    return _sighting(pixels, faces[0]) if faces else None


def _follow(pixels: Pixels, window: Window) -> Sighting | None:
    face = fit_mesh(pixels, window)
    return _sighting(pixels, face) if face.evidence > FACE.min_mesh else None


def _sighting(pixels: Pixels, face: Mesh) -> Sighting:
    size, in_view = abs(face.eyes()[1]), within(pixels, face.points)
    across, deeper = (values[_RIGHT].mean() - values[_LEFT].mean() for values in (face.points, face.depths))
    yaw = float(np.degrees(np.arctan2(deeper, abs(across))))
    fault = None
    if size < HEAD.smallest:
        fault = Guidance("closer", "Come closer")
    elif not in_view[FEATURES].all():
        fault = Guidance("farther", "Move back until your whole face is in view")
    poise = float(np.interp(abs(yaw), _FRONTAL, (1, 0)))
    return Sighting(face.points, in_view, face.anchors(), face.window(), size, poise, fault, yaw=yaw)


HEAD_TRAIT = Trait(
    _search,
    _follow,
    lambda one, other: abs(one.yaw - other.yaw),
    HEAD,
    marked=(33, 263, 1, 152, 10),  # The eyes' outer corners, the nose, the chin and the forehead.
    sides=1,
    show=Guidance("show", "Look at the camera", present=False),
    pose=Guidance("face", "Look straight at the camera"),
    move=Guidance("turn", "Slowly turn your head to one side, and back"),
)
