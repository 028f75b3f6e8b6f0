"""Tell whether two regions agree because of a mark that lies on both: grain, specks, print or glasses.

No one sign is enough, since a hand can lie still and skin can be mottled. So the signs are weighed together.
The last two are zero unless it is known where both regions lay in their photos.
"""

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata._support.compiling import kernel
from tegata.matching.poc.layout import Layout
from tegata.matching.poc.parameters import MARKS, POC, POSE
from tegata.matching.poc.pose import Pose, fit_pose, move, read_moves, squared, undo_pose
from tegata.matching.poc.search import Search
from tegata.matching.poc.support import pool_support
from tegata.matching.texture import GAIN

SIGNS = (
    "score",  # its logarithm
    "spread",  # how much of it is left if most points are left out: little under glasses or a word
    "off a bent pose",  # how far the fine blocks lie off it
    "off a rigid pose",  # under a mark, no further than that, while skin bends
    "coarse discord",
    "near discord",
    "broad discord",  # a mark hides the fine detail of two palms, but not their shape
    "lines",  # grain and specks have no direction
    "turning lines",  # streaks have only one
    "mean of cells",
    "deviation of cells",
    "flawed cells",  # between the strokes of print, strangers disagree
    "in place",  # from 1 if the regions did not move at all, as under a mark on regions, down to 0
    "with the camera",  # 1 if each pixel of one photo lies on the same pixel of the other
    "elsewhere",  # 1 if it does although the hands lay in different places
)

_COARSE_SIDE, _FINE_SIDE, _OVERHANG = POC.coarse.side, POC.fine.side, POC.overhang
_CELLS = _COARSE_SIDE // MARKS.cell
_LEAST_FILLED = (MARKS.cell * GAIN) ** 2 / 3


@kernel
def read_signs(
    search: Search, column: int, peaks: Floats, support: Floats, pose: Pose, signs: Floats, layout: Layout
) -> None:
    """Fill in all `SIGNS` but the score, from the fine peaks that were found under a pose."""
    signs[1] = pool_support(peaks, support, MARKS.left_out) / np.exp(signs[0])
    moves = read_moves(peaks, _FINE_SIDE, pose, layout)
    rigid = pose
    for kind, priors in enumerate((POSE.rigid, POSE.supple)):
        pose, misses, total = fit_pose(moves, support, priors, layout), 0.0, 1e-9
        for each, point in enumerate(layout.points):
            weight = support[each] ** 2
            misses, total = (
                misses + weight * np.sqrt(squared(moves[each] - move(pose, point))),
                total + weight,
            )
        rigid = rigid if kind else pose
        signs[3 - kind] = np.log(misses / total * _FINE_SIDE + MARKS.least_miss)
    moved = _mean_distance(rigid, 0j, 1 + 0j, layout)
    signs[12] = max(1 - moved / MARKS.in_place, 0)
    (centre, edge), (probe_centre, probe_edge) = search.references.places[column], search.probe.place
    if edge != 0 and probe_edge != 0:
        drift = _mean_distance(rigid, (centre - probe_centre) / probe_edge, edge / probe_edge, layout)
        signs[13] = 1 - _ramp(drift, MARKS.with_camera)
        signs[14] = signs[13] * _ramp(moved, MARKS.elsewhere)
    for layer, own in enumerate(search.references.layers[column]):
        other = undo_pose(search.probe.layers[layer], _COARSE_SIDE, pose)
        signs[4 + layer] = measure_discord(own, other)
        if layer == 0:
            signs[7], signs[8] = measure_lines(own, other)
    fine = undo_pose(search.probe.texture, _FINE_SIDE, pose)
    signs[9], signs[10], signs[11] = measure_cells(search.references.textures[column], fine)


@kernel
def allowed_score(signs: Floats, weights: Floats) -> float:
    """Give the highest score that a pair may keep: the odds that it shows skin, and not a mark.

    It is enough that one innocent account of the pair is likelier than every kind of mark.

    Args:
        weights: (accounts, kinds, 1 + signs) a constant and a factor for each sign, which give log odds.
    """
    best = -np.inf
    for account in weights:
        worst = np.inf
        for factors in account:
            odds = factors[0]
            for each, sign in enumerate(signs):
                odds += factors[1 + each] * sign
            worst = min(worst, odds)
        best = max(best, worst)
    return float(np.exp(best))


@kernel
def _mean_distance(pose: Pose, shift: complex, twist: complex, layout: Layout) -> float:
    """Give the root mean square, in fine pixels, by which a pose misses the map z -> shift + twist * z."""
    total = 0.0
    for point in layout.points:
        total += squared(point + move(pose, point) - shift - twist * point)
    return float(np.sqrt(total / len(layout.points)) * _FINE_SIDE)


@kernel
def _ramp(value: float, span: tuple[float, float]) -> float:
    return min(max((value - span[0]) / (span[1] - span[0]), 0), 1)


@kernel
def measure_discord(reference: NDArray[np.int8], probe: NDArray[np.int16]) -> float:
    """Give the logarithm of how much two images differ over how much they share, at equal contrast."""
    own = other = shared = 0
    for y in range(len(probe)):
        for x in range(len(probe)):
            a, b = reference[y, x], probe[y, x]
            own, other, shared = own + a * a * (b != 0), other + b * b * (a != 0), shared + a * b
    correlation = max(shared / np.sqrt(own * other + 1), 0)
    return float(np.log((1 - correlation) / (1 + correlation) + MARKS.least_discord**2) / 2)


@kernel
def measure_lines(reference: NDArray[np.int8], probe: NDArray[np.int16]) -> tuple[float, float]:
    """Tell how far the gradients of the sum of two coarse textures keep to one direction within each cell.

    Returns:
        That coherence, from 0 to 1, and what is left of it without the direction that all cells share.
    """
    both = np.empty(probe.shape, np.int32)
    for y in range(len(probe)):
        for x in range(len(probe)):
            both[y, x] = (reference[y, x] + probe[y, x]) * (reference[y, x] * probe[y, x] != 0)
    cells, energy = np.zeros((_CELLS, _CELLS), np.complex128), 1.0
    for y in range(_OVERHANG, _OVERHANG + _COARSE_SIDE):
        for x in range(_OVERHANG, _OVERHANG + _COARSE_SIDE):
            if reference[y, x] * probe[y, x]:
                falling = both[y + 1, x + 1] - both[y - 1, x - 1]
                rising = both[y - 1, x + 1] - both[y + 1, x - 1]
                across = 10 * (both[y, x + 1] - both[y, x - 1]) + 3 * (falling + rising)  # Scharr's operator
                down = 10 * (both[y + 1, x] - both[y - 1, x]) + 3 * (falling - rising)
                direction = complex(across * across - down * down, 2 * across * down)
                cells[(y - _OVERHANG) // MARKS.cell, (x - _OVERHANG) // MARKS.cell] += direction
                energy += across * across + down * down
    total, used = 0j, 1e-9
    for direction in cells.flat:
        total, used = total + direction, used + (direction != 0)
    lines = turning = 0.0
    for direction in cells.flat:
        lines += np.sqrt(squared(direction))
        turning += np.sqrt(squared(direction - total * (1 / used))) * (direction != 0)
    return lines / energy, turning / energy


@kernel
def measure_cells(reference: NDArray[np.int8], probe: NDArray[np.int16]) -> tuple[float, float, float]:
    """Correlate two fine textures cell by cell. Give the mean, the deviation, and the share under zero."""
    used, total, squares, flawed = 1e-9, 0.0, 0.0, 0
    for top in range(0, len(probe) - MARKS.cell + 1, MARKS.cell):
        for left in range(0, len(probe) - MARKS.cell + 1, MARKS.cell):
            shared = energy = 0
            for y in range(top, top + MARKS.cell):
                for x in range(left, left + MARKS.cell):
                    a, b = reference[y, x], probe[y, x]
                    shared, energy = shared + a * b, energy + (a * a + b * b) * (a * b != 0)
            if energy > _LEAST_FILLED:
                correlation = 2 * shared / energy
                used, total, squares = used + 1, total + correlation, squares + correlation**2
                flawed += shared < 0
    return total / used, np.sqrt(max(squares / used - (total / used) ** 2, 0)), flawed / used
