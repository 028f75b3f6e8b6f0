"""From a rough pose to the eyes. Shading, symmetry and irises each mislead at times, so they judge together."""

from dataclasses import dataclass

import numpy as np

from tegata.regions.face.eyes import Irises
from tegata.regions.face.pose import Pose, Pyramid
from tegata.regions.face.settings import SETTINGS
from tegata.regions.face.sketch import compare_with_sketch


@dataclass(frozen=True)
class Alignment:
    """A pose, and the weighted sum of the evidence for a face there."""

    pose: Pose
    likeness: float
    parts: tuple = ()


def align(pyramid: Pyramid, rough: Pose) -> Alignment:
    """Try places, sizes and tilts near a pose, take the mean of the best, and settle it on the irises."""
    reach = round(SETTINGS.sketch_reach * SETTINGS.sketch_span)
    steps = np.arange(-reach, reach + 1) / SETTINGS.sketch_span
    turns = np.outer(SETTINGS.sketch_zooms, np.exp(1j * np.radians(SETTINGS.sketch_tilts))).ravel()
    middles = turns[:, None, None] * (steps + 1j * steps[:, None])  # (turns, rows, columns)
    eyes = middles + np.multiply.outer([-0.5, 0.5], turns)[..., None, None]

    views = [compare_with_sketch(pyramid, rough.moved(Pose(0, turn)), reach) for turn in turns]
    shading, symmetry = map(np.array, zip(*views, strict=True))
    irises = Irises(pyramid, rough)
    drift = np.abs(middles) ** 2 + np.abs(turns - 1)[:, None, None] ** 2 / 2
    likeness = (
        shading
        + SETTINGS.symmetry_weight * symmetry[:, None]
        + SETTINGS.iris_weight * irises.near(eyes).sum(axis=0)
        - SETTINGS.drift_weight * drift
    )

    weights = np.exp((likeness - likeness.max()) / SETTINGS.sketch_softness)
    weights /= weights.sum()
    best = Pose((weights * middles).sum(), weights.sum(axis=(1, 2)) @ turns)
    parts = tuple((weights * x).sum() for x in (shading, symmetry[:, None], irises.near(eyes).mean(0)))
    return Alignment(rough.moved(irises.settle(best)), float(likeness.max()), parts)
