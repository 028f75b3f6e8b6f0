"""The constants of phase-only correlation (POC), set on the tuning sets."""

from dataclasses import dataclass

from tegata.matching.distinctness import LIMITS
from tegata.matching.texture import Scale


@dataclass(frozen=True)
class Level:
    """One size at which regions are compared.

    Attributes:
        scale: Of the texture.
        block: Pixels. The side of the blocks whose spectra are compared.
        frequencies: How many of a block's lowest frequencies are kept. Noise and blur rule the others.
    """

    scale: Scale
    block: int
    frequencies: int

    @property
    def side(self) -> int:
        return self.scale.side


@dataclass(frozen=True)
class Parameters:
    """
    Attributes:
        coarse: The level that is searched widely. Its small blocks survive a turn or a change of scale.
        fine: The level that locates each point closely and judges it. Twice the size of `coarse`, and
            the same texture that decides whether a region is refused.
        grid: Reference points along each side.
        overhang: Coarse pixels that a block may reach beyond the region, where its window is faint.
        reach: Coarse pixels. The radius of the search: a fifth of the region, and a little for a turn.
        lag_reach: Fine pixels. How far a peak may lie from the guess that the coarse level gave.
        lag_step: Fine pixels between the lags at which the POC function is taken.
        match_peak: The height of peak from which a grid point counts as a match. One impostor point in
            twenty has it.
    """

    coarse: Level = Level(Scale(side=48, shading=1.5, contrast=2.0), block=12, frequencies=32)
    fine: Level = Level(LIMITS.scale, block=16, frequencies=48)
    grid: int = 8
    overhang: int = 3
    reach: int = 12
    lag_reach: float = 1.5
    lag_step: float = 0.5
    match_peak: float = 0.57


POC = Parameters()
