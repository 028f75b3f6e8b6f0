"""Lay MediaPipe's mesh of 468 points on a face. Left and right are as the upright face is seen."""

from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Pixels, Points
from tegata.networks import Box, Window, run
from tegata.networks.table import FACE_MESH, IRIS
from tegata.regions.face.parameters import FACE
from tegata.regions.sampling import coordinates

_EYES = [[33, 133, 159, 145], [263, 362, 386, 374]]  # of each, the outer and inner corner, and the lids

FEATURES = [33, 263, 133, 362, 105, 334, 61, 291, 168, 1, 2, 13]
"""In pairs, the eyes' outer and inner corners, the brows and the mouth's corners. Then, down the middle, the
bridge, tip and base of the nose, and the upper lip."""


class Mesh(NamedTuple):
    """A face: its points in the photo, their depths in pixels, and the log of the odds that it is one."""

    points: Points
    depths: Floats
    evidence: float

    def landmarks(self) -> Floats:
        """Return the (x, y) of the `FEATURES`."""
        return coordinates(self.points[FEATURES])

    def eyes(self) -> tuple[complex, complex]:
        """Return the middle of the eyes, and the vector between them, as long as if the head faced us."""
        left, right = self.points[_EYES].mean(axis=1)
        return (left + right) / 2, (right - left) * self._foreshortening()

    def irises(self, pixels: Pixels) -> Floats:
        """Return the centres of the irises, as far apart as if the head faced us."""
        left, right = (
            _iris(pixels, self.points[eye], mirror) for eye, mirror in zip(_EYES, (1, -1), strict=True)
        )
        return coordinates(
            (left + right) / 2 + (right - left) * self._foreshortening() * np.array([-0.5, 0.5])
        )

    def window(self) -> Window:
        """Return the square in which the network sees this face best."""
        level = np.sign(self.eyes()[1])
        upright = coordinates(self.points / level)
        low, high = upright.min(axis=0), upright.max(axis=0)
        return Window(level * complex(*(low + high) / 2), level * FACE.mesh_padding * (high - low).max())

    def _foreshortening(self) -> float:
        (left, right), (near, far) = self.points[_EYES].mean(axis=1), self.depths[_EYES].mean(axis=1)
        return np.hypot(1, (far - near) / abs(right - left))


def window_of(box: Box) -> Window:
    """Return the square in which to look for the mesh of a face that a detector saw."""
    return Window(box.centre, np.sign(box.points[1] - box.points[0]) * FACE.mesh_padding * box.size)


def fit_mesh(pixels: Pixels, window: Window) -> Mesh:
    """Look in a window, and then in the one that the first look gives, which steadies the points."""
    first = look(pixels, window)
    return look(pixels, first.window()) if first.evidence > FACE.hopeless_mesh else first


def look(pixels: Pixels, window: Window) -> Mesh:
    """Return the mesh that the network sees in a window."""
    places, evidence = run(FACE_MESH, window.cut(pixels, FACE_MESH.side, extend=True))
    x, y, depths = places.astype(float).reshape(-1, 3).T / FACE_MESH.side
    return Mesh(window.place(x + 1j * y), depths * abs(window.across), float(evidence[0]))


def _iris(pixels: Pixels, eye: Points, mirror: int) -> complex:
    """Return the centre of an eye's iris. The network knows only the eye on the left."""
    outer, inner = eye[:2]
    window = Window((outer + inner) / 2, mirror * (inner - outer) * FACE.eye_padding)
    x, y = run(IRIS, window.cut(pixels, IRIS.side, extend=True)[:, ::mirror])[1][:2] / IRIS.side - 0.5
    return window.centre + window.across * complex(mirror * x, y)
