"""A mixture of diagonal Gaussians over displacements, fitted by expectation maximisation (EM)."""

from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.points.correspondences import DX, DY


class MixtureParameters(NamedTuple):
    """The size of the mixture, and how it is fitted.

    Attributes:
        components: As in the paper. Fewer points than this have no mixture.
        rounds: Of EM. More do not lower the error rates.
        prior_scatter: Square pixels added to each component's sum of squares, as a conjugate prior would add
            them. Without it a component collapses on two or three points that coincide by chance, and an
            impostor gets the highest score of all. It floors the variance at this over the number of points.
    """

    components: int = 5
    rounds: int = 30
    prior_scatter: float = 200.0


MIXTURE = MixtureParameters()

_LANES = 64  # pairs that are fitted together, always as many, so that no rounding depends on the batch
_ONE, _HALF = np.float32(1), np.float32(0.5)


class Mixture(NamedTuple):
    """Weights (components,), means (components, 2) and variances (components, 2)."""

    weights: Floats
    means: Floats
    variances: Floats


def fit_mixture(displacements: Floats) -> Mixture | None:
    """Fit the mixture to (points, 2) displacements. There is none for fewer points than components."""
    if len(displacements) < MIXTURE.components:
        return None
    x, y = np.ascontiguousarray(displacements.T[:, None], np.float32)
    fitted = _fit_all(x, y, np.array([len(displacements)]))[..., 0]
    return Mixture(fitted[0], fitted[1:3].T, fitted[3:].T)


def heaviest_heights(points: Floats, sizes: Integers) -> Floats:
    """Give the height of the heaviest Gaussian for each pair of a `Batch`, or 0 where there is no mixture."""
    weights, _, _, wide, tall = _fit_all(points[:, DX].copy(), points[:, DY].copy(), sizes)
    heaviest = weights.argmax(axis=0), np.arange(len(sizes))
    return (sizes >= MIXTURE.components) / (2 * np.pi * np.sqrt(wide[heaviest] * tall[heaviest]))


def _fit_all(x: Floats, y: Floats, sizes: Integers) -> Floats:
    """Give (5, components, pairs): the weights, two means and two variances. Too few points get ones."""
    order = np.argsort(sizes)[np.count_nonzero(sizes < MIXTURE.components) :]
    fitted = np.ones((5, MIXTURE.components, len(sizes)), np.float32)
    _fit(x, y, sizes, np.append(order, order[-1:].repeat(-len(order) % _LANES)), fitted)
    return fitted


@kernel
def seed_mixture(x: Floats, y: Floats) -> Mixture:
    """Start as VLFeat does: k-means++ means, equal weights and the overall variance.

    The draws of k-means++ come from a fixed low-discrepancy sequence, so a fit has one result.
    """
    weights = np.empty(MIXTURE.components, np.float32)
    means, variances = (
        np.empty((MIXTURE.components, 2), np.float32),
        np.empty((MIXTURE.components, 2), np.float32),
    )
    distances = np.empty(len(x), np.float32)
    chosen, spread, floor = len(x) // 2, (x.var(), y.var()), MIXTURE.prior_scatter / len(x)
    for component in range(MIXTURE.components):
        weights[component] = 1 / MIXTURE.components
        means[component] = x[chosen], y[chosen]
        variances[component] = spread[0] + floor, spread[1] + floor
        for point in range(len(x)):
            distance = (x[point] - x[chosen]) ** 2 + (y[point] - y[chosen]) ** 2
            distances[point] = min(distance, distances[point]) if component else distance
        draw, chosen = distances.sum() * ((0.5 + 0.618034 * component) % 1), 0
        while draw > distances[chosen] and chosen < len(x) - 1:
            draw, chosen = draw - distances[chosen], chosen + 1
    return Mixture(weights, means, variances)


@kernel
def _fit(x: Floats, y: Floats, sizes: Integers, order: Integers, fitted: Floats) -> None:
    """Fit `_LANES` pairs side by side, which have about as many points since they come in order of size."""
    points = np.empty((x.shape[1], 3, _LANES), np.float32)
    mixtures = np.empty((MIXTURE.components, 5, _LANES), np.float32)
    sums = np.empty((MIXTURE.components, 5, _LANES), np.float32)
    shares = np.empty((x.shape[1], MIXTURE.components + 1, _LANES), np.float32)
    counts = np.empty(_LANES, np.float32)
    for first in range(0, len(order), _LANES):
        longest = sizes[order[first + _LANES - 1]]
        for lane in range(_LANES):
            pair = order[first + lane]
            counts[lane] = size = sizes[pair]
            weights, means, variances = seed_mixture(x[pair, :size], y[pair, :size])
            for k in range(MIXTURE.components):
                mixtures[k, 0, lane] = weights[k]
                mixtures[k, 1, lane], mixtures[k, 2, lane] = means[k, 0], means[k, 1]
                mixtures[k, 3, lane], mixtures[k, 4, lane] = variances[k, 0], variances[k, 1]
            for point in range(longest):
                points[point, 0, lane], points[point, 1, lane] = x[pair, point], y[pair, point]
                points[point, 2, lane] = point < size
        for _ in range(MIXTURE.rounds):
            _expect(points, longest, mixtures, sums, shares)
            _maximise(points, longest, shares, counts, sums, mixtures)
        for lane in range(_LANES):
            for k in range(MIXTURE.components):
                for part in range(5):
                    fitted[part, k, order[first + lane]] = mixtures[k, part, lane]


@kernel
def _expect(points: Floats, longest: int, mixtures: Floats, bells: Floats, shares: Floats) -> None:
    """Write each component's weighted density at each point, and after them what normalises these."""
    for k in range(MIXTURE.components):
        for lane in range(_LANES):
            over_x, over_y = _HALF / mixtures[k, 3, lane], _HALF / mixtures[k, 4, lane]
            bells[k, 0, lane] = mixtures[k, 0, lane] * np.sqrt(over_x * over_y)
            bells[k, 1, lane], bells[k, 2, lane] = over_x, over_y
    for point in range(longest):
        for lane in range(_LANES):
            total = np.float32(0)
            for k in range(MIXTURE.components):
                x, y = (
                    points[point, 0, lane] - mixtures[k, 1, lane],
                    points[point, 1, lane] - mixtures[k, 2, lane],
                )
                share = bells[k, 0, lane] * _decay(x * x * bells[k, 1, lane] + y * y * bells[k, 2, lane])
                shares[point, k, lane], total = share, total + share
            shares[point, MIXTURE.components, lane] = points[point, 2, lane] / total


@kernel
def _maximise(
    points: Floats, longest: int, shares: Floats, counts: Floats, sums: Floats, mixtures: Floats
) -> None:
    for k in range(MIXTURE.components):
        for part in range(5):
            for lane in range(_LANES):
                sums[k, part, lane] = 0
    for point in range(longest):
        for k in range(MIXTURE.components):
            for lane in range(_LANES):
                share = shares[point, k, lane] * shares[point, MIXTURE.components, lane]
                x, y = (
                    points[point, 0, lane] - mixtures[k, 1, lane],
                    points[point, 1, lane] - mixtures[k, 2, lane],
                )
                sums[k, 0, lane] += share
                sums[k, 1, lane] += share * x
                sums[k, 2, lane] += share * y
                sums[k, 3, lane] += share * x * x
                sums[k, 4, lane] += share * y * y
    for k in range(MIXTURE.components):
        for lane in range(_LANES):
            total = sums[k, 0, lane] + np.float32(1e-6)
            mixtures[k, 0, lane] = total / counts[lane]
            for axis in range(1, 3):
                move, scatter = (
                    sums[k, axis, lane] / total,
                    sums[k, axis + 2, lane] + np.float32(MIXTURE.prior_scatter),
                )
                mixtures[k, axis, lane] += move
                mixtures[k, axis + 2, lane] = scatter / total - move * move


@kernel
def _decay(exponent: np.float32) -> np.float32:
    """exp(-exponent), as a short series squared six times: unlike the library's, this one vectorises."""
    t = min(exponent, np.float32(40)) * np.float32(-1 / 64)
    value = _ONE + t * (_ONE + t * (_HALF + t * (np.float32(1 / 6) + t * np.float32(1 / 24))))
    for _ in range(6):
        value *= value
    return value
