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
        gist: The numbers in the gist of a coarse spectrum. They hold four fifths of its power.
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
    gist: int = 24
    lag_reach: float = 1.5
    lag_step: float = 0.5
    match_peak: float = 0.57


POC = PocParameters()


class MirroringParameters(NamedTuple):
    """The leaning, which tells which way round to try a probe.

    Attributes:
        cells: Along each side. Each has one direction.
        smoothing: Coarse pixels. The sigma over which directions are pooled, so that a shift changes little.
        typical: The share of a palm's directions that changes sign in a mirror. A region with less gets a
            leaning shorter than 1, since a slight turn can reverse it.
        unsure: The product of two leanings within which both ways are tried. Photos of one palm stay
            above zero; the rest is room for turned regions.
    """

    cells: int = 8
    smoothing: float = 2.0
    typical: float = 0.7
    unsure: float = 0.25


MIRRORING = MirroringParameters()


class PoseParameters(NamedTuple):
    """How a pose is fitted. A prior pulls its term to zero as points at that squared distance would.

    A term without a prior stays zero.

    Attributes:
        largest_twist: Of |scale * exp(i angle) - 1|, with 15 degrees and 15% and room to spare.
        tolerances: Fractions of the side by which a point may miss the first pose, in each round of its fit.
        flat: The priors of that pose. Its points are not to be trusted with a bend, and hardly with a shear.
        supple: Those of the poses that follow.
        rigid: Those of a mark's pose, which can only shift, turn and scale.
    """

    largest_twist: float = 0.3
    tolerances: tuple[float, ...] = (0.045, 0.1, 0.08, 0.06)
    flat: tuple[float, ...] = (0.0, 0.001, 0.02)
    supple: tuple[float, ...] = (0.0, 0.001, 0.002, 0.001, 0.001, 0.003)
    rigid: tuple[float, ...] = (0.0, 0.0)


POSE = PoseParameters()


class Comparison(NamedTuple):
    """How one level's blocks are compared once a pose is undone. Lengths are in its own pixels.

    Attributes:
        reach: How far a block may lie off the pose.
        step: Between the lags at which it is looked for.
        floor: Standard deviations. The height that a peak has by chance.
        slack: By how much neighbours' displacements from the pose may differ.
    """

    reach: float
    step: float
    floor: float
    slack: float


COARSELY = Comparison(reach=3.2, step=0.8, floor=2.0, slack=2.5)
FINELY = Comparison(reach=1.5, step=0.72, floor=2.5, slack=2.0)


class AgreementParameters(NamedTuple):
    """The steps of the agreement score.

    Attributes:
        search_floor: The height that a peak of the wide search has by chance.
        search_slack: Coarse pixels by which neighbours' displacements may differ there, as in a turn.
        glance_slack: The same in a glance, whose peaks may lie a place off.
        glance_gate: The summed support of a glance under which a pair is dismissed. Most impostors leave
            here. Matches of the tuning sets have 3.6 or more, and hardly one under 2.9 at the limits of pose.
        gate: That of the wide search under which no pose is tried.
        harmless: What a pair scores whose poses come to nothing. Those who leave before get less.
        poses: How many are tried at most.
        other_pose: Coarse pixels. Points that miss a pose by more than this are left for the next.
        pose_gate: The summed support of the other points, under which the pose is dropped.
        beyond_doubt: A score that no second pose needs to improve.
        round_gates: The pose is bent once for each of these, and dropped if its pooled support is less.
        unconfirmed: The share of that support which it then scores, as strangers do after the fine level.
        left_out: The share of points, from the best supported down, that pooling ignores.
        coarse_weight: That of the coarse level in the score. It helps blurred palms, but not faces.
        judged: The score from which a pair is examined for marks. Less matches at no FMR under 1%.
    """

    search_floor: float = 0.3
    search_slack: float = 3.8
    glance_slack: float = 4.3
    glance_gate: float = 2.65
    gate: float = 3.4
    harmless: float = 0.2
    poses: int = 2
    other_pose: float = 3.0
    pose_gate: float = 2.0
    beyond_doubt: float = 4.0
    round_gates: tuple[float, ...] = (0.55, 0.75, 0.9)
    unconfirmed: float = 0.35
    left_out: float = 0.28
    coarse_weight: float = 0.45
    judged: float = 0.6


AGREEMENT = AgreementParameters()


class MarkParameters(NamedTuple):
    """How the signs of a mark are measured. `benchmarks/fit_marks.py` fits their weights.

    Attributes:
        reliefs: Coarse pixels. The sigmas of the blurs between which the near and the broad relief lie.
        left_out: The share of points that the spread leaves out: more than glasses cover.
        cell: The side of the squares in which a texture is judged, in its own pixels.
        astray: Coarse pixels by which a point's best fit in the wide search must miss the pose.
        moves: Fine pixels. Under the first a region lies in place. Beyond the second, moves tell nothing.
        with_camera: Fine pixels across the photo. A mark seems to move by up to the first, not the second.
        chance_fit: What strangers' fine textures reach of their correlation times the root of its pixels.
        least_miss: Fine pixels. What rounding leaves of a block's distance from a pose.
        least_discord: What it leaves of the difference between two images.
        high_score: One that glasses and chance fits of print never reach.
        most_bent: What a mark reaches there of the score times the fine pixels that it lies off a rigid pose.
    """

    reliefs: tuple[tuple[float, float], ...] = ((0.3, 0.9), (1.4, 2.8))
    left_out: float = 0.6
    cell: int = 6
    astray: float = 2.0
    moves: tuple[float, float] = (0.1, 6.0)
    with_camera: tuple[float, float] = (1.0, 1.5)
    chance_fit: float = 4.8
    least_miss: float = 0.03
    least_discord: float = 0.02
    high_score: float = 4.5
    most_bent: float = 3.2


MARKS = MarkParameters()


class Pass(NamedTuple):
    """One way to compare sketches with a probe.

    Attributes:
        bits_heeded: Of a block's bits, those where the probe is strongest. Noise flips the others.
        damping: A frequency's strength counts by exp(-damping * radians²), as high ones bear no shift.
        lattice: (a, n). A move is tried if n divides x + a y. Peaks are wide enough for that.
        floor: The correlation of signs that a peak has by chance.
    """

    bits_heeded: int
    damping: float
    lattice: tuple[int, int]
    floor: float


class SketchParameters(NamedTuple):
    """What a sketch keeps, and how it is compared with a probe.

    Attributes:
        level: Blocks of the coarse texture. Each gives two bits a frequency, which must fill 32-bit words.
        grid: Points along each side. With fewer, knuckles and faces slip down the ranking.
        inset: Coarse pixels between the edge of the padded texture and the outer blocks.
        slack: Coarse pixels by which neighbours' displacements may differ.
        quick: The pass that dismisses most of many sketches. One that left out points would lose more.
        thorough: The pass that ranks the rest.
        kept, least_kept: The share of the sketches that go on to it, and their least number.
    """

    level: Level = Level(POC.coarse.scale, block=16, frequencies=48)
    grid: int = 5
    inset: int = 2
    slack: float = 5.0
    quick: Pass = Pass(bits_heeded=31, damping=0.15, lattice=(2, 5), floor=0.4)
    thorough: Pass = Pass(bits_heeded=52, damping=0.0, lattice=(1, 2), floor=0.3)
    kept: float = 0.05
    least_kept: int = 2048


SKETCH = SketchParameters()
