"""The constants of phase-only correlation (POC), set on the tuning sets."""

from dataclasses import dataclass
from typing import NamedTuple

from tegata.matching.distinctness import DISTINCTNESS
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
class PocParameters:
    """The grid, and the two levels at which its points are looked for.

    Attributes:
        coarse: The level that is searched widely. Its small blocks survive a turn or a change of scale.
        fine: The level that locates each point closely and judges it. Twice the size of `coarse`, and
            the same texture that decides whether a region is refused.
        grid: Reference points along each side.
        overhang: Coarse pixels that a block may reach beyond the region, where its window is faint.
        reach: Coarse pixels. The radius of the search: a fifth of the region, and a little for a turn.
        corner_reach: Coarse pixels. The search also covers this shift along both axes at once.
        lag_reach: Fine pixels. How far a peak may lie from the guess that the coarse level gave.
        lag_step: Fine pixels between the lags at which the POC function is taken.
        match_peak: The height of peak from which a grid point counts as a match. One impostor point in
            twenty has it.
    """

    coarse: Level = Level(Scale(side=48, shading=1.5, contrast=2.0), block=12, frequencies=32)
    fine: Level = Level(DISTINCTNESS.scale, block=16, frequencies=48)
    grid: int = 8
    overhang: int = 3
    reach: int = 12
    corner_reach: int = 10
    lag_reach: float = 1.5
    lag_step: float = 0.5
    match_peak: float = 0.57


POC = PocParameters()


class AgreementParameters(NamedTuple):
    """The steps of the agreement score: gate, pose, fine blocks and printed marks.

    Attributes:
        coarse_floor: The height that a coarse peak has by chance.
        coarse_slack: Coarse pixels by which neighbours' displacements may differ, as in a turn.
        gate: The summed coarse support under which a pair is taken no further. Nine impostors in ten
            leave here.
        at_the_gate: What an impostor typically scores who just passes the gate. Those who leave get less.
        largest_twist: Of |scale * exp(i angle) - 1|, with 15 degrees and 15% and room to spare.
        pose_tolerances: Fractions of the side by which a point may miss the pose, in each round of its fit.
        twist_prior: Pulls the twist towards zero, as much as points at this squared distance would.
        shear_prior: The same for the shear, which is rarer.
        bending: Fine pixels that a block may lie off the pose.
        bending_step: Fine pixels between the lags at which it is looked for.
        fine_floor: Standard deviations. The height that a fine peak has by chance.
        fine_slack: Fine pixels by which neighbours' displacements from the pose may differ.
        ridge_discount: The power of a peak's roundness that its height is multiplied by. Without it, the
            parallel creases of knuckles and the edges of a frame make strangers score high.
        left_out: The share of points, from the best supported down, that the score ignores: as a rule,
            and for a pair that shares a printed mark.
        still: A block that has this share of its peak without any move or warp is still.
        still_shares: Of all support, that in still points: from where a mark is suspected, and where it
            is certain. Well-aligned faces reach 0.8.
        cell: Fine pixels. The side of the squares in which two unmoved textures are compared.
        copy_flaws: The share of those that may disagree in a copy. Under dense text, a tenth do.
    """

    coarse_floor: float = 0.3
    coarse_slack: float = 3.8
    gate: float = 2.6
    at_the_gate: float = 0.1
    largest_twist: float = 0.3
    pose_tolerances: tuple[float, ...] = (0.045, 0.1, 0.08, 0.06)
    twist_prior: float = 0.001
    shear_prior: float = 0.02
    bending: float = 3.2
    bending_step: float = 0.72
    fine_floor: float = 2.5
    fine_slack: float = 3.0
    ridge_discount: float = 0.25
    left_out: tuple[float, float] = (0.28, 0.97)
    still: float = 0.95
    still_shares: tuple[float, float] = (0.66, 0.9)
    cell: int = 6
    copy_flaws: float = 0.06


AGREEMENT = AgreementParameters()


@dataclass(frozen=True)
class SketchParameters:
    """What a sketch keeps, and how it is compared with a probe.

    Attributes:
        level: Blocks of the coarse texture. Each gives two bits a frequency, which must fill 32-bit words.
        grid: Points along each side. With fewer, knuckles and faces slip down the ranking.
        inset: Coarse pixels between the edge of the padded texture and the outer blocks.
        bits_heeded: Of a block's bits, those where the probe is strongest. Noise flips the others.
        floor: The correlation of signs that a peak has by chance.
        slack: Coarse pixels by which neighbours' displacements may differ.
    """

    level: Level = Level(POC.coarse.scale, block=16, frequencies=48)
    grid: int = 5
    inset: int = 2
    bits_heeded: int = 52
    floor: float = 0.3
    slack: float = 5.0


SKETCH = SketchParameters()
