"""The coarse-to-fine search for a reference's grid points in a probe."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import Layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.spectra import UNIT, cross_spectra, describe, find_peaks
from tegata.matching.points.correspondences import DX, DY, MATCHED, SIDE, X, Y
from tegata.matching.vectors.products import find_nearest, index_of, lay_out, similarity_of

_FINE_PIXEL = SIDE / POC.fine.side
_MATCH_PEAK = POC.match_peak
_BLANK_PEAK = 0.01  # only a blank block has none higher, and such a block is nowhere


class Sought(NamedTuple):
    """Many references, as the kernels take them.

    Attributes:
        coarse_spectra, fine_spectra: (references, points, 2 * frequencies) of their grid's blocks.
        textures: (references, side, side) their padded fine textures.
        layers: (references, 3, side, side) their padded coarse textures, and their two reliefs.
        places: (references, 2) where they lay in their photos, as `TakesPlace` has it, or zeros.
    """

    coarse_spectra: NDArray[np.int8]
    fine_spectra: NDArray[np.int8]
    textures: NDArray[np.int8]
    layers: NDArray[np.int8]
    places: NDArray[np.complex64]


class View(NamedTuple):
    """The same images of a probe, as it is or mirrored."""

    texture: NDArray[np.int16]
    layers: NDArray[np.int16]
    place: NDArray[np.complex64]


class Search(NamedTuple):
    """One view of a probe against some of the references, after the coarse search.

    Attributes:
        peaks: From `search_widely`.
        columns: The reference of each of those.
    """

    peaks: Floats
    columns: Integers
    references: Sought
    probe: View


@kernel
def search_widely(
    references: NDArray[np.int32], columns: Integers, texture: NDArray[np.int16], layout: Layout
) -> Floats:
    """Look for some references' coarse blocks at every place within reach.

    The probe's spectra are taken once, so the search is one matrix product for each grid point.

    Args:
        references: (points, references, frequencies) coarse spectra, as pairs.
        columns: Which of them.
        texture: The probe's padded coarse texture.

    Returns:
        (columns, 3, points): each peak's height, and its displacement in coarse pixels.
    """
    spectra = describe(texture, layout.places, layout.coarse.basis).view(np.int32)
    no_offsets = np.zeros(len(spectra), np.int32)
    found = np.empty((len(references), len(columns)), np.int32)
    queries = np.empty((len(columns), references.shape[2]), np.int32)
    for point in range(len(references)):
        for row, column in enumerate(columns):
            for pair in range(queries.shape[1]):
                queries[row, pair] = references[point, np.uintp(column), pair]
        near = np.flatnonzero(layout.in_reach[point])
        for reference, best in enumerate(find_nearest(queries, lay_out(spectra, near, no_offsets))[:, 0]):
            found[point, reference] = best - index_of(best) + near[index_of(best)]
    peaks = np.empty((len(columns), 3, len(references)), np.float32)
    for reference in range(len(peaks)):
        for point in range(len(references)):
            best = found[point, reference]
            peaks[reference, 0, point] = similarity_of(best) / UNIT**2
            for axis in range(2):
                peaks[reference, 1 + axis, point] = (
                    layout.places[index_of(best), axis] - layout.coarse.corners[point, axis]
                )
    return peaks


@kernel
def refine_points(search: Search, layout: Layout) -> tuple[Floats, Integers]:
    """Locate each point on its own, to a fraction of a pixel, round where the coarse level put it.

    Returns:
        The `points` and `sizes` of a `Batch`.
    """
    coarse, references, texture = search.peaks, search.references.fine_spectra, search.probe.texture
    points = np.zeros((len(coarse), 5, len(layout.centres)), np.float32)
    sizes = np.zeros(len(coarse), np.intp)
    corners = np.empty_like(layout.fine.corners)
    for reference, guesses in enumerate(coarse):
        for point in range(len(corners)):
            for axis in range(2):
                corners[point, axis] = layout.fine.corners[point, axis] + 2 * int(guesses[1 + axis, point])
        spectra = describe(texture, corners, layout.fine.basis)
        peaks = find_peaks(cross_spectra(references[search.columns[reference]], spectra), layout.lags)
        for point in range(len(corners)):
            if peaks[0, point] <= _BLANK_PEAK:
                continue
            column = sizes[reference]
            points[reference, X, column] = layout.centres[point, 0] * SIDE - 0.5
            points[reference, Y, column] = layout.centres[point, 1] * SIDE - 0.5
            points[reference, DX, column] = (2 * guesses[1, point] + peaks[1, point]) * _FINE_PIXEL
            points[reference, DY, column] = (2 * guesses[2, point] + peaks[2, point]) * _FINE_PIXEL
            points[reference, MATCHED, column] = peaks[0, point] >= _MATCH_PEAK
            sizes[reference] += 1
    return points, sizes
