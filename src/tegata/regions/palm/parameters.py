"""The tuned constants of the palm finder, from the tuning sets. The outline method has its own.

A *span* is the distance between the two anchors, which lie at the outer finger valleys.
"""

from dataclasses import dataclass
from typing import NamedTuple

from tegata.regions.framing import Framing

PALM_FRAMING = Framing(size=160, span=130, height=-18, margin=40, version=1)

ANCHOR_WEIGHTS = {
    # Landmark: its complex weights in the middle of the anchors, and in the vector from one to the other,
    # for a hand whose thumb is on the left. `benchmarks/palm_anchors.py` fits them, and `USUAL_PALM`.
    0: (0.021 - 0.075j, 0.030 - 0.089j),
    1: (-0.015 + 0.047j, 0.070 + 0.068j),
    2: (-0.012 + 0.069j, -0.133 - 0.010j),
    5: (0.234 + 0.029j, -0.367 + 0.022j),
    6: (0.072 - 0.005j, -0.092 - 0.094j),
    9: (0.174 - 0.035j, -0.137 - 0.013j),
    10: (0.079 + 0.052j, -0.059 + 0.063j),
    13: (0.221 - 0.052j, 0.142 - 0.028j),
    14: (-0.094 - 0.015j, 0.045 + 0.103j),
    17: (0.216 - 0.026j, 0.366 - 0.049j),
    18: (0.104 + 0.011j, 0.136 + 0.028j),
}


@dataclass(frozen=True)
class HandParameters:
    """How the networks are used. Each constant with its unit and its reason."""

    # Spotting hands
    paddings: tuple[float, ...] = (1, 2.2)
    """Sides of the photo that the detector looks at. It misses a hand that fills the frame."""
    tile: float = 0.58
    """Sides of the photo: the squares in which a distant hand is looked for, when all else has failed."""
    min_tiled_side: int = 600
    """Pixels: in a smaller photo such a hand is a mere blot."""
    near_padding: float = 1.25
    """Sides of the photo: the window for a look at its tinted copy, by either network."""
    tint: tuple[tuple[float, float], ...] = ((1, 0.8), (0.95, 1.05), (0.92, 1.2))
    """The gain and the gamma of red, green and blue that give a grey photo the colour of skin."""
    shadow_width: int = 21
    """Pixels of a copy under `min_tiled_side`: the median that keeps a shadow's edge, but no finger's."""
    even_level: float = 170
    """The brightness of a photo that has been divided by that median."""
    min_score: float = 0.3
    """The detector's chance of a palm. It may be low, since the landmark network checks it."""
    min_odds: float = 20
    """The product of both networks' odds on a hand. An ear or a cheek leaves both in some doubt."""
    max_boxes: int = 3
    """Palms followed up in each look, which bounds the work on a crowd."""
    rival_size: float = 0.7
    """A second palm at least this large, relative to the first, makes the photo ambiguous."""

    # Windows for the landmark network, as it was trained
    box_window: tuple[float, float] = (0.5, 2.6)
    """Sides of the detector's box: how far the window lies towards the fingers, and its own side."""
    joint_window: tuple[float, float] = (0.1, 2.0)
    """The same for the box around the palm and the fingers' first joints."""
    outline_window: tuple[float, float] = (-0.35, 4.8)
    """The same from the middle of the anchors, in spans."""
    max_passes: int = 3
    """Passes of the full network, each in the window that the last one gave."""
    steady: float = 0.12
    """Sides by which that window moves once the landmarks have settled."""
    min_presence: float = 0.8
    """The landmark network's chance of a hand. Real ones are nearly all above 0.95."""
    sure_presence: float = 0.89
    """The quick network's, where no detector has seen one. Other things have been given up to 0.88."""

    # Pose
    sure_palm: float = 0.85
    """The quick network's chance of a palm, as against a back, below which the full one is asked."""
    fair_palm: float = 0.6
    """The full network's, below which it looks at the mirror image too."""
    min_palm: float = 0.35
    """The mean of both chances, below which the hand is taken for a back."""
    sure_back: float = 0.23
    """The same for a hand that its outline found. Without colour, a palm with faint lines can get to 0.3."""
    folded: float = 0.45
    """Palm lengths from knuckle to tip, along the hand. Straight fingers reach 0.75, and a fist's below 0."""

    # Checking an outline
    faint_presence: float = 0.5
    """The quick network's chance of a hand that saves a doubtful outline on a scanner. Faces stay below."""
    overruling_presence: float = 0.97
    """The full network's, from which it outweighs an outline. What it makes up on a scanner gets 0.92."""
    agreement: float = 0.25
    """Spans between the outline's region and the landmarks', within which they show the same hand."""


HAND = HandParameters()


class Limit(NamedTuple):
    """How matching depends on one measure of a photo.

    Attributes:
        half: Where it halves the quality. Many genuine pairs fail there.
        width: The change that multiplies the odds of a match by e. Negative if less is better.
        hopeless: Beyond it nearly all fail, and the photo is refused.
    """

    half: float
    width: float
    hopeless: float | None = None


LIMITS = {
    # From real palms that were shrunk, blurred, shaken, dimmed and overexposed, and a closing hand on video.
    "visible": Limit(0.8, 0.03, 0.8),  # share of the region that lies within the photo
    "span": Limit(38, 7, 32),  # pixels of the photo
    "clipped": Limit(0.75, -0.08, 0.85),  # share of the region that is pure white
    "brightness": Limit(28, 7, 12),  # levels: the median of the region
    "detail": Limit(0.0038, 0.0012, 0.003),  # contrast of the lines, as a share of the brightness
    "sharpness": Limit(0.41, 0.04),  # that contrast over the one at twice the width
    "noise": Limit(1.5, -0.12),  # the same ratio: noise is finer than any line
    "streak": Limit(0.42, -0.03),  # how far the lines keep to one direction: under 0.35 in sharp palms
    "reach": Limit(0.3, 0.06),  # palm lengths from knuckle to tip, of the most bent finger
    "thumb": Limit(0.55, 0.08),  # spans from the centre line out to the thumb's tip
    "skew": Limit(0.22, -0.03),  # by how much the palm is stretched one way and squeezed the other
}

USUAL_PALM = {
    0: 0.36 + 1.92j,
    1: -0.36 + 1.77j,
    2: -0.92 + 1.34j,
    5: -0.62 + 0.32j,
    9: -0.20 + 0.15j,
    13: 0.22 + 0.16j,
    17: 0.65 + 0.29j,
}
"""Spans: where the landmarks of a left palm lie on its axes, on average."""


@dataclass(frozen=True)
class QualityParameters:
    """Each constant with its unit and its reason."""

    fair: float = 0.65
    """The quality below which a photo gets advice, and is not enrolled. A fourth of such probes fail."""
    near: float = 0.18
    """The span over the photo's shorter side, from which the whole hand cannot come much closer."""
    white: int = 250
    """Levels from which a pixel counts as clipped."""
    line_widths: tuple[float, float, float] = (1.2, 2.4, 4.8)
    """Pixels of the region: blurs between which lie the creases, and the shading beside them."""
    backlit: tuple[float, float] = (80, 2.5)
    """Levels below which a palm is backlit, if a tenth of the photo is this many times as bright."""


QUALITY = QualityParameters()
