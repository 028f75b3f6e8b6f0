"""Corresponding points of two regions: what the palm paper's scores are functions of."""

from dataclasses import dataclass

from tegata.arrays import Floats


@dataclass(frozen=True)
class Correspondences:
    """Matched points, as (x, y) in the pixels of each region scaled to a square of `SIDE`.

    Attributes:
        reference: (matches, 2) points of the reference.
        probe: (matches, 2) the points of the probe that they correspond to.
        reference_points: How many points of the reference could have matched, the paper's N1.
        probe_points: The same for the probe, N2.
    """

    reference: Floats
    probe: Floats
    reference_points: int
    probe_points: int

    @property
    def displacements(self) -> Floats:
        """(matches, 2) offsets from each reference point to its probe point."""
        return self.probe - self.reference


SIDE = 160
