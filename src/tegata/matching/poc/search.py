"""The coarse-to-fine search for a reference's grid points in a probe."""

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Integers, slices
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.spectra import UNIT, Peaks, cross_spectra, describe, find_peaks
from tegata.matching.points.correspondences import SIDE, Batch
from tegata.matching.vectors.nearest import Queries, find_nearest

_SIXTEENTHS = 7  # of a probe's spectra are searched, so that products with a reference's fit 16 bits
_BLANK_PEAK = 0.01  # only a blank block has none higher, and such a block is nowhere
_AT_ONCE = 32  # pairs whose fine spectra fit the processor's cache


def search_widely(
    spectra: NDArray[np.int8], columns: Integers, texture: NDArray[np.int8]
) -> tuple[Peaks, Integers]:
    """Look for some references' coarse blocks at every place within reach.

    The probe's spectra are taken once, so the search is one matrix product for each grid point.

    Args:
        spectra: (references, points, 2 * frequencies) their coarse spectra, contiguous.
        columns: Which of them.
        texture: The probe's padded coarse texture.

    Returns:
        The peaks, and the (columns, points) places where they lie.
    """
    layout = make_layout()
    own = describe(texture.astype(np.int16), layout.places, layout.coarse.basis)
    candidates = ((own * _SIXTEENTHS + 8) >> 4).astype(np.int8)
    nearest = find_nearest(Queries.of(spectra, columns), candidates, layout.in_reach)
    places = nearest.candidate.astype(np.intp, order="C")
    heights = nearest.best.astype(np.float32, order="C") * (16 / _SIXTEENTHS / UNIT**2)
    shifts = layout.shifts.take(places + np.arange(0, layout.shifts.size, len(layout.places)))
    return Peaks(heights, shifts), places


def refine_points(
    spectra: NDArray[np.int8], coarse: Peaks, places: Integers, texture: NDArray[np.int8]
) -> Batch:
    """Locate each point on its own, to a fraction of a pixel, round where the wide search put it.

    Args:
        spectra: The references' fine spectra, contiguous.
        texture: The probe's padded fine texture.
    """
    layout = make_layout()
    corners = layout.fine.corners[0] + 2 * (layout.places - layout.coarse.corners[0])
    used, slots = _list_used(places, len(corners))
    own = describe(texture.astype(np.int16), corners[used], layout.fine.basis)
    heights, shifts = np.empty_like(coarse.heights), np.empty_like(coarse.shifts)
    for part in slices(len(places), _AT_ONCE):
        cross = cross_spectra(spectra[part], own.take(slots[part], axis=0))
        heights[part], shifts[part] = find_peaks(cross, layout.lags)
    kept = heights > _BLANK_PEAK
    points = np.broadcast_to(layout.points * SIDE + (1 + 1j) * (SIDE - 1) / 2, kept.shape)[kept]
    found = points + (2 * coarse.shifts + shifts)[kept] * (SIDE / POC.fine.side)
    count = len(layout.points)
    return Batch.gather(
        kept, points, found, heights[kept] >= POC.match_peak, np.full(len(kept), count), count
    )


def _list_used(places: Integers, count: int) -> tuple[Integers, Integers]:
    """Give each place once, and where each of the given ones stands among those."""
    used = np.bincount(places.ravel(), minlength=count) > 0
    return np.flatnonzero(used), (used.cumsum() - 1)[places]
