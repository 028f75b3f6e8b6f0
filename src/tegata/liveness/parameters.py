"""The tuned constants of the check for life. Nothing counts seconds, since frames come at any rate.

A *size* is the length of the palm, or the distance between the eyes.
"""

from dataclasses import dataclass

MAX_FRAME_SIDE = 1280
"""Pixels. It bounds the memory of an attempt."""


@dataclass(frozen=True)
class Demands:
    """What one trait must show. Movement is in sizes for fingertips, and in degrees for a head.

    Attributes:
        movement: Between the first and the last of the three frames that prove life.
        part: The share of that by which the middle one differs from both.
        off_plane: Sizes by which a landmark must move as on no flat picture. A head's turn implies it.
        changed: The share of the last one's detail that no bending of the first explains.
        changed_between: The share of the middle one's that no bending and blending of the others explains.
        fmr: The rate at which two frames of different people count as the same.
        jump: Sizes from one frame to the next, beyond which there was a cut.
        smallest: Pixels between the anchors, below which the person is asked to come closer.
        outline: Sizes by which the compared detail reaches beyond the landmarks.
        replay: How far the landmarks of a replay may lie from the first time, over their own spread.
            A face has fewer ways to differ, so it gets less.
    """

    movement: float
    part: float
    off_plane: float
    changed: float
    changed_between: float
    fmr: float
    jump: float
    smallest: float
    outline: float
    replay: float


FINGERS = Demands(
    movement=0.2,
    part=0.25,
    off_plane=0.12,
    changed=0.17,
    changed_between=0.07,
    fmr=1e-3,
    jump=0.6,
    smallest=50,
    outline=0.06,
    replay=0.04,
)
HEAD = Demands(
    movement=15,
    part=0.25,
    off_plane=0,
    changed=0.12,
    changed_between=0.04,
    fmr=1e-2,
    jump=1.5,
    smallest=36,
    outline=-0.1,
    replay=0.02,
)


@dataclass(frozen=True)
class WatchParameters:
    """Each constant with its unit and its reason."""

    # Following
    lapse: int = 3
    """Useless frames in a row after which what went before is forgotten."""
    second_look: int = 9
    """Useless frames after which the whole frame is searched again, for a better hand or face."""
    idle_stride: int = 3
    """After a lapse, only one frame in so many is looked at, until one counts. It divides the above."""
    glimpse: int = 32
    """Cells a side, by which a change of the picture is noticed."""
    restful: tuple[float, int, int] = (0.5, 12, 24)
    """A share of the cells' deviation, within these levels. Until one changes by more, the networks rest."""
    steady: tuple[float, float] = (0.03, 0.12)
    """Sizes from one frame to the next: up to the first a frame is sharp, and from the second seldom."""

    # Keeping poses
    poses: int = 20
    """How many are kept, each with its frame."""
    spacing: float = 0.2
    """The share of the demanded movement from which a pose is a new one."""
    held: tuple[int, ...] = (3, 5)
    """Views of one pose. From each count on, one more frame is passed over between views."""
    better: float = 0.05
    """The gain in merit for which a frame replaces another of the same pose."""
    detour: float = 1.4
    """The way through the middle pose over the direct way. Photos in a row take no direct way."""
    supple: int = 5
    """The degree of a bending that follows a rolled, folded or rippling picture."""
    stiff: int = 2
    """The same for the middle pose. A more supple one would follow half a real movement too."""

    # Choosing probes
    good: float = 0.75
    """The merit of a frame that is not worth waiting to improve on."""
    patience: int = 5
    """Frames for which such a one is awaited, once the movement is made."""
    astray: float = 0.4
    """Distances between the anchors by which the finder's may differ from those that were followed."""
    probes: int = 3
    """Frames that are handed on, or enrolled of each hand."""
    candidates: int = 6
    """Frames that enrolment chooses those from."""
    interval: int = 2
    """Frames from one of them to the next, so that they differ a little."""


WATCH = WatchParameters()
