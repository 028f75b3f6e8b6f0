"""The fused score, and the search for its weight."""

from dataclasses import dataclass, replace

import numpy as np

from tegata._support.arrays import Floats
from tegata.metrics import eer

WEIGHTS = np.arange(101) / 100
"""The weights that are tried: the paper's steps of 0.01."""

_FLOORS = np.array([[1e-3], [1e-4]])  # of count and concentration, so that a score of 0 has a logarithm


@dataclass(frozen=True)
class Fusion:
    """A weighted mean of count and concentration.

    The two differ by orders of magnitude, so their logarithms are averaged, each in standard deviations
    from the mean of impostors.

    Attributes:
        weight: The share of the count. Concentration has the rest.
        means: Of the two logarithms, over impostors.
        deviations: The same.
    """

    weight: float
    means: tuple[float, float]
    deviations: tuple[float, float]

    def __call__(self, counts: Floats, concentrations: Floats) -> Floats:
        """Fuse two arrays of scores."""
        first, second = ((_logarithms(counts, concentrations).T - self.means) / self.deviations).T
        return (self.weight * first + (1 - self.weight) * second).astype(np.float32).reshape(np.shape(counts))


def fit_fusion(genuine: Floats, impostor: Floats) -> tuple[Fusion, Floats]:
    """Search for the weight with the lowest EER.

    Args:
        genuine: (2, pairs) counts and concentrations.
        impostor: The same.

    Returns:
        The fusion, and the EER at each of `WEIGHTS`. Of equally good weights, the middle one is taken.
    """
    logarithms = _logarithms(*impostor)
    deviations = logarithms.std(axis=1)
    deviations[deviations == 0] = 1
    unweighted = Fusion(0, tuple(logarithms.mean(axis=1).tolist()), tuple(deviations.tolist()))
    # Standardise once; each weight is then one blend.
    ends = [[replace(unweighted, weight=end)(*scores) for end in (1, 0)] for scores in (genuine, impostor)]
    eers = np.array([eer(*(weight * a + (1 - weight) * b for a, b in ends)) for weight in WEIGHTS.tolist()])
    best = WEIGHTS[eers == eers.min()]
    return replace(unweighted, weight=float(best[len(best) // 2])), eers


def _logarithms(counts: Floats, concentrations: Floats) -> Floats:
    return np.log(np.vstack([counts, concentrations]) + _FLOORS)
