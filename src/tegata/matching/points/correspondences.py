"""Corresponding points of two regions: what the palm paper's scores are functions of."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers, Points

SIDE = 160
"""Points are given as if each region were scaled to a square of this many pixels, the paper's size."""

X, Y, DX, DY, MATCHED = range(5)
"""The rows of `Batch.points`."""


@dataclass(frozen=True)
class Correspondences:
    """Points of a reference and where they were found in a probe, as (x, y) in a square of `SIDE`.

    Attributes:
        reference: (points, 2)
        probe: (points, 2)
        matched: (points,) which of them count as matches, the paper's C. POC finds a place for every
            grid point with texture, and counts those with a high peak. SIFT keeps matches only.
        reference_points: How many points of the reference could have matched, the paper's N1.
        probe_points: The same for the probe, N2.
    """

    reference: Floats
    probe: Floats
    matched: Flags
    reference_points: int
    probe_points: int

    @property
    def displacements(self) -> Floats:
        """(points, 2) offsets from each reference point to its probe point."""
        return self.probe - self.reference


class Batch(NamedTuple):
    """The correspondences of one probe with many references, in the form that kernels take.

    Attributes:
        points: (references, 5, capacity) float32 with the rows `X`, `Y`, `DX`, `DY` and `MATCHED`.
        sizes: (references,) how many columns of `points` are in use. The others hold zeros.
        reference_points: (references,) the paper's N1.
        probe_points: The paper's N2.
    """

    points: Floats
    sizes: Integers
    reference_points: Integers
    probe_points: int

    @classmethod
    def of(cls, pair: Correspondences) -> "Batch":
        rows = np.vstack([pair.reference.T, pair.displacements.T, pair.matched])
        points = np.ascontiguousarray(rows[None], np.float32)
        return cls(
            points, np.array([len(pair.matched)]), np.array([pair.reference_points]), pair.probe_points
        )

    @classmethod
    def gather(
        cls,
        kept: Flags,
        own: Points,
        found: Points,
        matched: Flags | bool,
        reference_points: Integers,
        probe_points: int,
    ) -> "Batch":
        """Take the `kept` of (references, capacity) points, listed with where each was found in the probe."""
        (count, capacity), moves = kept.shape, found - own
        sizes = kept.sum(axis=1, dtype=np.uint16).astype(np.intp)
        points = np.zeros((count, 5, capacity), np.float32)
        used = np.arange(len(own)) + np.repeat(
            np.arange(count) * 5 * capacity + sizes - sizes.cumsum(), sizes
        )
        for row, values in enumerate((own.real, own.imag, moves.real, moves.imag, matched)):
            points.ravel()[row * capacity :][used] = values
        return cls(points, sizes, reference_points, probe_points)

    def pair(self, index: int) -> Correspondences:
        points = self.points[index, :, : self.sizes[index]].astype(np.float64)
        reference = points[[X, Y]].T
        probe = reference + points[[DX, DY]].T
        counts = int(self.reference_points[index]), self.probe_points
        return Correspondences(reference, probe, points[MATCHED] > 0, *counts)
