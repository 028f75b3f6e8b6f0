"""Look for faces in ever less likely ways, and tell the subject from bystanders."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Pixels
from tegata.networks import Box, Network, Window, detect
from tegata.networks.table import FACE_DETECTOR, FAR_FACE_DETECTOR
from tegata.regions.face.mesh import Mesh, fit_mesh, window_of
from tegata.regions.face.parameters import FACE

_View = tuple[Network, Window]


class _Face(NamedTuple):
    mesh: Mesh
    certainty: float  # 1 or more if both networks are sure
    prominence: float  # its area, and more if it lies in the middle

    @property
    def claim(self) -> float:
        """How strong its claim to be the subject is."""
        return self.prominence * min(self.certainty, 1) ** 2


def search(pixels: Pixels) -> list[Mesh]:
    """Return the subject's face, followed by those that might as well be meant. Or return none."""
    faces: list[_Face] = []
    for views in _rounds(pixels):
        faces = _distinct(faces + _foremost(pixels, _boxes(pixels, views)))
        if faces and faces[0].certainty >= 1:
            break
    return [face.mesh for face in faces if face.claim >= FACE.rival * faces[0].claim]


def _rounds(pixels: Pixels) -> Iterator[list[_View]]:
    """Yield the views that are judged together: upright, close up, on either side, upside down, far away."""
    centre, side = Window.around(pixels)
    has_room = abs(side) > FAR_FACE_DETECTOR.side
    for turn in (1, 1j, -1j, -1):
        near = (FACE_DETECTOR, Window(centre, side * turn * FACE.padding))
        yield [near, (FAR_FACE_DETECTOR, Window(centre, side * turn))] if has_room else [near]
        yield [(FACE_DETECTOR, Window(centre, side * turn * FACE.close_padding))]
    if abs(side) > FACE.tiled_side:
        steps = np.array([0, -0.5, 0.5]) * (1 - FACE.tile) * abs(side)
        columns, rows = (
            steps if length > FACE.tile * abs(side) else steps[:1] for length in pixels.shape[1::-1]
        )
        tiles = centre + np.add.outer(columns, 1j * rows).ravel()
        yield [(FAR_FACE_DETECTOR, Window(tile, side * FACE.tile)) for tile in tiles]


def _boxes(pixels: Pixels, views: list[_View]) -> list[Box]:
    """Return each face that the views show once, as the first of them sees it."""
    boxes: list[Box] = []
    for network, window in views:
        for box in detect(network, pixels, window, FACE.min_score):
            if not any(_overlap(window_of(box), window_of(other)) for other in boxes):
                boxes.append(box)
        if boxes and network is FACE_DETECTOR and boxes[0].size > FACE.near_size * abs(window.across):
            break  # A face that only the other detector can see is no rival to this one.
    return boxes


def _foremost(pixels: Pixels, boxes: list[Box]) -> list[_Face]:
    """Return the boxes that a mesh confirms, but for those that cannot rival the others."""
    faces: list[_Face] = []
    for box in sorted(boxes, key=lambda box: -_prominence(pixels, window_of(box)))[: FACE.most_boxes]:
        if any(_prominence(pixels, window_of(box)) < FACE.rival**2 * face.claim for face in faces):
            break  # The mesh will not make up so much.
        mesh = fit_mesh(pixels, window_of(box))
        if mesh.evidence > FACE.min_mesh:
            certainty = min(box.score / FACE.sure_score, mesh.evidence / FACE.sure_mesh)
            faces.append(_Face(mesh, certainty, _prominence(pixels, mesh.window())))
    return faces


def _prominence(pixels: Pixels, window: Window) -> float:
    face = window.across / FACE.mesh_padding
    offset = (window.centre - Window.around(pixels).centre) / face
    aside = (offset.real / FACE.central[0]) ** 2 + (offset.imag / FACE.central[1]) ** 2
    return abs(face) ** 2 * (1 + FACE.central_bonus * np.exp(-aside))


def _distinct(faces: list[_Face]) -> list[_Face]:
    """Keep the surest sighting of each face, and put the strongest claim first."""
    kept: list[_Face] = []
    for face in sorted(faces, key=lambda face: -face.certainty):
        if not any(_overlap(face.mesh.window(), other.mesh.window()) for other in kept):
            kept.append(face)
    return sorted(kept, key=lambda face: -face.claim)


def _overlap(first: Window, second: Window) -> bool:
    size = max(abs(first.across), abs(second.across)) / FACE.mesh_padding
    return abs(first.centre - second.centre) < FACE.same_face * size
