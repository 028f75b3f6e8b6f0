"""From a picture of a face to the numbers that describe it: locate, align, embed."""

from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.networks import Window, run
from tegata.networks.table import FACE_EMBEDDING
from tegata.regions import Framing
from tegata.regions.face.finder import find_subject
from tegata.regions.face.judging import judge, measure
from tegata.regions.face.mesh import FEATURES, Mesh, look
from tegata.regions.face.parameters import FACE

FRAMING = Framing(size=192, span=56, height=76, margin=0, version=1)
"""All that a surround holds."""

_USUAL_WINDOW = Window(95.5 + 104j, 221)  # where the mesh's network sees such a region's face best

_PAIRS = np.array([0.716 + 0.021j, 0.276 + 0.044j, 0.644 - 0.333j, 0.43 + 1.105j])
_LAYOUT = np.append(np.column_stack([-_PAIRS.conj(), _PAIRS]), [-0.038j, 0.67j, 0.769j, 1.082j])
"""Where the finder's landmarks usually lie: in distances between the eyes, from the point midway."""

_BLUR, _SHADOW, _DARK, _CROP = 1.48, 0.15, 70, 0.3
"""Where each flaw begins: a `Condition`'s sharpness, shadow and brightness, and the share that is missing."""

_GRID = np.add.outer(np.linspace(0.05, 0.95, 10), np.linspace(0.05j, 0.95j, 10))


class Description(NamedTuple):
    """A face as the network sees it.

    Attributes:
        direction: A unit vector.
        flaws: How blurred, shaded, dark and tightly cropped the picture is, each 0 in a good one.
            Strangers who share a flaw look more alike.
    """

    direction: Floats
    flaws: Floats


def describe(region: Pixels) -> Description:
    """Embed a grey or RGB face and its mirror image, and take the direction midway.

    Raises:
        PhotoError: The region shows no usable face. All such pictures look alike to the network.
    """
    face = _locate(region)
    judge(seen := measure(region, face))
    window = _window(face)
    aligned = window.cut(region, FACE_EMBEDDING.side, extend=True)
    vector = np.sum([run(FACE_EMBEDDING, view)[0] for view in (aligned, aligned[:, ::-1])], 0, float)
    points = window.place(_GRID)[..., None].view(float)
    missing = np.mean(((points < 0) | (points > region.shape[1::-1])).any(axis=-1))
    flaws = _BLUR - seen.sharpness, seen.shadow - _SHADOW, 1 - seen.brightness / _DARK, missing - _CROP
    return Description(vector / np.linalg.norm(vector), np.maximum(flaws, 0))


def align(region: Pixels) -> Pixels:
    """Return the face as `describe` shows it to the network."""
    return _window(_locate(region)).cut(region, FACE_EMBEDDING.side, extend=True)


def _locate(region: Pixels) -> Mesh:
    """Find the face at a glance if it lies where `FRAMING` puts it. A user's crop may be of any kind."""
    if region.shape[:2] == (FRAMING.size, FRAMING.size):
        face = look(region, _USUAL_WINDOW)
        middle, across = face.eyes()
        astray = abs(middle - FRAMING.anchors().mean(axis=0) @ [1, 1j]) + abs(across - FRAMING.span)
        if face.evidence >= FACE.sure_mesh and astray < FRAMING.span / 4:
            return face
    return find_subject(region)


def _window(face: Mesh) -> Window:
    """Return the square that shows a face as the network expects it, by least squares on the `_LAYOUT`."""
    points, centred = face.points[FEATURES], _LAYOUT - _LAYOUT.mean()
    across = np.vdot(centred, points) / np.vdot(centred, centred)
    middle = points.mean() - across * _LAYOUT.mean()
    span, row = FACE_EMBEDDING.eyes
    return Window(middle + 1j * across * (0.5 - row) / span, across / span)
