"""From a rough pose to the eyes. Shading, symmetry and irises each mislead at times, so all three judge."""

from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Floats
from tegata.regions.face.eyes import eye_likeness
from tegata.regions.face.parameters import FACE
from tegata.regions.face.pose import Points, Pose, Pyramid
from tegata.regions.face.shading import compare_shading


@dataclass(frozen=True)
class Alignment:
    """A pose, and how much the photo looks like a face there: from about 0.9 to 1.6 if it is one."""

    pose: Pose
    likeness: float


def align(pyramid: Pyramid, rough: Pose) -> Alignment:
    """Try places, sizes and tilts near a pose. The result is a mean of the best, so it knows no grid."""
    reach = round(FACE.align_reach * FACE.drawing_span)
    steps = np.arange(-reach, reach + 1) / FACE.drawing_span
    shifts = steps + 1j * steps[:, None]
    zooms, turns = np.array(FACE.align_zooms), np.exp(1j * np.radians(FACE.align_tilts))
    across = np.outer(zooms, turns)[..., None, None]
    middles = across * shifts  # (zooms, turns, rows, columns)

    likeness = np.array([_judge(pyramid, rough.moved(Pose(0, zoom)), turns, shifts) for zoom in zooms])
    likeness -= FACE.shift_cost * np.abs(shifts) ** 2 + FACE.turn_cost * np.abs(np.log(across)) ** 2
    weights = np.exp((likeness - likeness.max()) / FACE.align_softness)
    weights /= weights.sum()
    change = Pose((weights * middles).sum(), (weights * across).sum())
    return Alignment(rough.moved(change), float(likeness.max()))


def _judge(pyramid: Pyramid, pose: Pose, turns: Points, shifts: Points) -> Floats:
    """Return the (turns, rows, columns) likeness to a face of the pose, turned and then shifted."""
    views = [compare_shading(pyramid, pose.moved(Pose(0, turn)), len(shifts) // 2) for turn in turns]
    shading, symmetry = map(np.array, zip(*views, strict=True))
    eyes = np.multiply.outer(turns, [shifts - 0.5, shifts + 0.5])
    return shading + FACE.symmetry_weight * symmetry[:, None] + eye_likeness(pyramid, pose, eyes).mean(axis=1)
