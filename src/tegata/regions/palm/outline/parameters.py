"""The tuned constants of the outline method, from the tuning sets (casia-tune, polyu, colour-hands).

Two units keep them free of scale. A *radius* is that of the largest disc inside the palm. A *span* is the
distance between the two outer finger valleys.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class OutlineParameters:
    """Each constant with its unit and its reason."""

    # Segmenting
    rim: tuple[float, float] = (16, 0.6)
    """Levels, and the share of a photo's rim that is alike within them if the background is plain."""
    side: int = 320
    """Pixels: the photo is searched at this size."""
    exposure: float = 160
    """Levels: the brightest parts of a dimmer photo are raised to this."""
    levels: tuple[float, ...] = (0.7, 0.4, 1.0, 1.3, 0.2, 0.1)
    """Thresholds, from 0 at the background through 1 at Otsu's to 2 at the hand. Webs lie in shade."""
    min_colour: float = 2.0
    """Levels of chroma: a photo whose colour varies less is searched by brightness alone."""
    clutter_strengths: tuple[float, float] = (6, 20)
    """Levels per pixel from which an edge is clutter: outside the hand, and inside, where creases are."""
    max_clutter: float = 0.02
    """Share of a photo with a plain background that may be such edges. A scanner's pegs make up 0.01."""
    min_background: float = 0.05
    """Share of such a photo that lies clear of the hand."""

    # Tracing
    min_radius: float = 12
    """Pixels: in a smaller palm the gaps between fingers are not resolved."""
    max_speck: int = 40
    """Pixels around a hole that is too small to be a gap between fingers."""
    max_palms: int = 3
    """Discs tried in each mask. An arm or a sleeve may be thicker than the palm."""

    # Finding valleys
    valley_reach: float = 2.2
    """Radii from the palm's centre within which valleys lie."""
    valley_rise: tuple[float, float] = (0.02, 0.15)
    """Radii: both sides of a valley rise by the second, or by the first where the frame cuts them off."""
    valley_flare: float = 6
    """Width over rise at most. A straight edge, such as the side of the palm, has over 7."""
    max_valleys: int = 24
    """Those nearest the centre are kept, which bounds the work on clutter."""
    web_softness: float = 0.03
    """Spans: the bottom of a valley is the mean of its edge over about this depth."""

    # The shape of a hand, in spans
    middle_across: float = 0.17
    """How far the middle valley may lie off centre. A thumb's valley among the three puts it further."""
    middle_down: tuple[float, float] = (-0.38, 0.26)
    """Where it may lie below the outer two: above in a free hand, below where a scanner's peg hides it."""
    radii: tuple[float, float] = (0.58, 1.3)
    """The size of the palm's disc."""
    min_palm_depth: float = 0.5
    """How far its centre lies below the outer valleys at least."""
    usual_radius: float = 0.92
    """Its size in most hands, once the span is steadied."""
    max_splay: float = 1.4
    """Radians between the way a valley opens and the way the fingers point."""
    half_widths: tuple[float, float, float] = (0.68, 0.9, 1.12)
    """The least, usual and greatest distance from the centre line to a side of the palm."""
    width_depths: tuple[float, float] = (0.2, 0.45)
    """Where the sides are measured: below the fingers and above the thumb."""
    width_weight: float = 0.8
    """Share of the scale that is taken from the palm's width. The span changes as fingers spread."""
    finger_reach: float = 0.85
    """How far above the anchors fingers reach that are mostly in view. A scanner's stumps end before."""
    thumb_reach: float = 1.25
    """How far from the centre line a thumb reaches that is held out."""

    # Choosing among hands. A doubt is a sum of `FLAWS`, and about the log of the odds against.
    sure_doubt: float = 1.0
    """Most clean hands stay below it."""
    fair_doubt: float = 2.2
    """The most that is accepted without trying every mask, if two agree."""
    plain_doubt: float = 3.8
    """Beyond it, with all masks that agree, the landmark network must see a hand too. Faces are over 4."""
    max_doubt: float = 10.0
    """Beyond it a shape is no hand, even on a scanner whose pegs hide part of it."""
    agreement: float = 0.06
    """Spans between two regions that count as the same."""
    rival_distance: float = 1.3
    """Spans between regions that cannot be on the same hand."""
    rival_size: float = 0.7
    """A disc that is smaller than this, relative to that of a hand, is not looked at."""


OUTLINE = OutlineParameters()

FLAWS = {
    # Name: (allowance, weight of the excess). Nine in ten real hands stay within an allowance. The weights
    # are rounded from a logistic regression of right against wrong regions, on the tuning sets, their
    # altered copies, and photos without a hand.
    "off_hand": (0.015, 45),  # share of the region that shows background
    "off_photo": (0.0, 12),  # share of the region beyond the frame
    "uneven": (0.05, 30),  # spans by which the middle valley is off centre
    "arched": (0.2, 12),  # spans by which it is above the outer two
    "lopsided": (0.04, 30),  # spans by which the palm is off the centre of the fingers
    "disproportion": (0.2, 8),  # log of the palm's radius over the usual one, either way
    "sideless": (0.0, 8),  # share of the palm's sides where the mask does not end
    "small": (1.9, 3),  # log of the photo's side over the span: small look-alikes abound
    "fingerless": (0.34, 4.5),  # share of the worst finger's root that is not shaped like one
    "discoloured": (0.35, 4),  # difference of the worst finger from the palm, over the palm's brightness
    "gapless": (-0.25, 8),  # minus the same for the gaps between the fingers
    "flat": (0.5, 2.5),  # minus log of the palm's gentler slopes: walls and sky have none
    "blotched": (0.9, 2.3),  # log of the palm's steepest slopes over its usual ones
    "leaky": (0.8, 3),  # the same around the valleys, where it means that background was taken for hand
    "faint": (-1.3, 3.5),  # log of the palm's slopes over those of the faintest valley
}
