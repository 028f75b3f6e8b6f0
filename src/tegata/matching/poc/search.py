"""The coarse-to-fine search for a reference's grid points in a probe."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Integers, slices
from tegata.matching.poc.gist import condense
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.spectra import UNIT, Peaks, cross_spectra, describe, find_peaks
from tegata.matching.points.correspondences import SIDE, Batch
from tegata.matching.vectors.nearest import Candidates, Queries, choose_finalists, find_finalists

_SIXTEENTHS = 7  # of a probe's spectra are searched, so that products with a reference's fit 16 bits
_BLANK_PEAK = 0.01  # only a blank block has none higher, and such a block is nowhere
_AT_ONCE = 32  # pairs whose fine spectra fit the processor's cache


class Places(NamedTuple):
    """The spectrum of every block of a probe's padded coarse texture, and its gist."""

    spectra: Candidates
    gists: Candidates

    @classmethod
    def of(cls, texture: NDArray[np.int8]) -> "Places":
        layout = make_layout()
        spectra = describe(texture.astype(np.int16), layout.places, layout.coarse.basis)
        return cls(Candidates.of((spectra * _SIXTEENTHS + 8) >> 4), Candidates.of(condense(spectra)))


def search_widely(
    spectra: NDArray[np.int8], columns: Integers, probe: Places, gists: NDArray[np.int8] | None = None
) -> Peaks:
    """Look for some references' coarse blocks at every place within reach.

    The probe's spectra are taken once, so the search is one matrix product for each grid point.

    Args:
        spectra: (references, points, 2 * frequencies) their coarse spectra, contiguous.
        columns: Which of them.
        gists: Of those spectra. They make the search a *glance*, which finds most of the same peaks in under
            half the time: spectra only decide among the few places that the gists propose.
    """
    layout = make_layout()
    queries, candidates = (spectra, probe.spectra) if gists is None else (gists, probe.gists)
    finalists = find_finalists(Queries.of(queries, columns), candidates, layout.in_reach)
    products, places = choose_finalists(finalists, spectra, columns, probe.spectra)
    heights = np.multiply(products, 16 / _SIXTEENTHS / UNIT**2, dtype=np.float32)
    return Peaks(heights, layout.spots.take(places) - layout.spots[layout.homes])


def refine_points(spectra: NDArray[np.int8], coarse: Peaks, texture: NDArray[np.int8]) -> Batch:
    """Locate each point on its own, to a fraction of a pixel, round where the wide search put it.

    Args:
        spectra: The references' fine spectra, contiguous.
        texture: The probe's padded fine texture.
    """
    layout = make_layout()
    corners = layout.fine.corners[0] + 2 * (layout.places - layout.coarse.corners[0])
    places = layout.homes + (coarse.shifts.imag * int(layout.places.max() + 1) + coarse.shifts.real).astype(
        int
    )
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
