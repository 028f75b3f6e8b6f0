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

_STRETCH = 16  # points are padded to a multiple of this, so that loops over them have no remainder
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
    return _fit(*np.ascontiguousarray(displacements.T, np.float32))


@kernel
def heaviest_heights(points: Floats, sizes: Integers) -> Floats:
    """Give the height of the heaviest Gaussian for each pair of a `Batch`, or 0 where there is no mixture."""
    heights = np.zeros(len(points), np.float32)
    for pair, size in enumerate(sizes):
        if size >= MIXTURE.components:
            weights, _, variances = _fit(points[pair, DX, :size], points[pair, DY, :size])
            heaviest = weights.argmax()
            heights[pair] = 1 / (2 * np.pi * np.sqrt(variances[heaviest, 0] * variances[heaviest, 1]))
    return heights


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
def _fit(x: Floats, y: Floats) -> Mixture:
    mixture = seed_mixture(x, y)
    padded = np.zeros((3, (len(x) + _STRETCH - 1) // _STRETCH * _STRETCH), np.float32)
    for point in range(len(x)):
        padded[0, point], padded[1, point], padded[2, point] = x[point], y[point], 1
    shares = np.empty((MIXTURE.components + 1, padded.shape[1]), np.float32)
    for _ in range(MIXTURE.rounds):
        _expect(padded, mixture, shares)
        _maximise(padded, shares, len(x), mixture)
    return mixture


@kernel
def _expect(points: Floats, mixture: Mixture, shares: Floats) -> None:
    """Write each component's weighted density at each point, and in the last row what normalises them."""
    for point in range(points.shape[1]):
        shares[MIXTURE.components, point] = 0
    for component in range(MIXTURE.components):
        mean_x, mean_y = mixture.means[component, 0], mixture.means[component, 1]
        over_x, over_y = _HALF / mixture.variances[component, 0], _HALF / mixture.variances[component, 1]
        height = mixture.weights[component] * np.sqrt(over_x * over_y)
        for point in range(points.shape[1]):
            x, y = points[0, point] - mean_x, points[1, point] - mean_y
            shares[component, point] = height * _decay(x * x * over_x + y * y * over_y)
            shares[MIXTURE.components, point] += shares[component, point]
    for point in range(points.shape[1]):
        shares[MIXTURE.components, point] = points[2, point] / shares[MIXTURE.components, point]


@kernel
def _maximise(points: Floats, shares: Floats, count: int, mixture: Mixture) -> None:
    for component in range(MIXTURE.components):
        mean_x, mean_y = mixture.means[component, 0], mixture.means[component, 1]
        total = np.float32(1e-6)
        sum_x = sum_y = sum_xx = sum_yy = np.float32(0)
        for point in range(points.shape[1]):
            share = shares[component, point] * shares[MIXTURE.components, point]
            x, y = points[0, point] - mean_x, points[1, point] - mean_y
            total, sum_x, sum_y = total + share, sum_x + share * x, sum_y + share * y
            sum_xx, sum_yy = sum_xx + share * x * x, sum_yy + share * y * y
        move_x, move_y = sum_x / total, sum_y / total
        mixture.weights[component] = total / count
        mixture.means[component, 0], mixture.means[component, 1] = mean_x + move_x, mean_y + move_y
        mixture.variances[component, 0] = (sum_xx + MIXTURE.prior_scatter) / total - move_x * move_x
        mixture.variances[component, 1] = (sum_yy + MIXTURE.prior_scatter) / total - move_y * move_y


@kernel
def _decay(exponent: np.float32) -> np.float32:
    """exp(-exponent), as a short series squared six times: unlike the library's, this one vectorises."""
    t = min(exponent, np.float32(40)) * np.float32(-1 / 64)
    value = _ONE + t * (_ONE + t * (_HALF + t * (np.float32(1 / 6) + t * np.float32(1 / 24))))
    for _ in range(6):
        value *= value
    return value
