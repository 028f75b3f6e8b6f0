"""The palm paper's scores, as functions of one pair's correspondences or of a batch."""

from tegata._support.arrays import Floats
from tegata.matching.mixture import heaviest_heights
from tegata.matching.points.correspondences import MATCHED, Batch, Correspondences


def count(pairs: Correspondences | Batch) -> Floats:
    """The product form of the count, C^2 / (N1 N2)."""
    batch, which = _as_batch(pairs)
    return (_matches(batch) ** 2 / (batch.reference_points * batch.probe_points))[which]


def count_sum(pairs: Correspondences | Batch) -> Floats:
    """The sum form of the count, 2C / (N1 + N2)."""
    batch, which = _as_batch(pairs)
    return (2 * _matches(batch) / (batch.reference_points + batch.probe_points))[which]


def concentration(pairs: Correspondences | Batch) -> Floats:
    """1 / (2 pi sqrt(det S)) for the heaviest Gaussian of the displacements, or 0 for too few points."""
    batch, which = _as_batch(pairs)
    return heaviest_heights(batch.points, batch.sizes)[which]


def _matches(batch: Batch) -> Floats:
    return batch.points[:, MATCHED].sum(axis=1)


def _as_batch(pairs: Correspondences | Batch) -> tuple[Batch, slice | int]:
    """Return a batch, and the index that gives its scores the shape of `pairs`."""
    return (pairs, slice(None)) if isinstance(pairs, Batch) else (Batch.of(pairs), 0)
