"""Follow a hand, and measure how its fingers move."""

from functools import partial

import numpy as np

from tegata._support.arrays import Pixels
from tegata.liveness.guidance import Guidance
from tegata.liveness.parameters import FINGERS
from tegata.liveness.sighting import Sighting, Trait
from tegata.networks.table import QUICK_HAND_LANDMARKS
from tegata.regions.framing import shrink
from tegata.regions.palm.landmarks import KNUCKLES, THUMB, TIPS, WRIST, Landmarks, read_landmarks
from tegata.regions.palm.outline import is_colourless
from tegata.regions.palm.parameters import HAND, PALM_FRAMING
from tegata.regions.palm.spotting import spot_hands, tinted
from tegata.regions.sampling import within

_TIPS = np.array([THUMB[-1], *TIPS])
_FIRMNESS = np.where(np.isin(range(21), [WRIST, THUMB[0], *KNUCKLES]), 1, 0.03)  # Fingers only steady a fit.
_STRAIGHT = 0.7  # Palm lengths that the fingers of an open hand reach, on average.
_THUMB_CLEAR = 0.7, 1.0  # Palm lengths from the little finger's knuckle: a thumb on the palm, and beside it.


def _search(pixels: Pixels) -> Sighting | None:
    small = shrink(pixels, HAND.min_tiled_side - 1)  # A hand that only the slow search finds is of no use.
    zoom = max(pixels.shape) / max(small.shape)
    found = (hand._replace(points=hand.points * zoom) for hand in spot_hands(_coloured(small)))
    return min((_sighting(pixels, hand) for hand in found), key=lambda hand: bool(hand.fault), default=None)


def _follow(pixels: Pixels, last: Sighting) -> Sighting | None:
    """The quick network may find that a hand still has its fault. Only the full one lets a frame count."""
    coloured = _coloured(pixels)
    if last.fault:
        quick = _if_present(pixels, read_landmarks(coloured, last.window, QUICK_HAND_LANDMARKS))
        if quick and quick.fault == last.fault:
            return quick
    return _if_present(pixels, read_landmarks(coloured, last.window))


def _if_present(pixels: Pixels, hand: Landmarks) -> Sighting | None:
    return _sighting(pixels, hand) if hand.presence >= HAND.min_presence else None


def _coloured(pixels: Pixels) -> Pixels:
    return tinted(pixels) if is_colourless(pixels) else pixels


def _sighting(pixels: Pixels, hand: Landmarks) -> Sighting:
    points, axes, reaches = hand.points, hand.axes, hand.reaches
    size, in_view = abs(points[KNUCKLES[1]] - points[WRIST]), within(pixels, points)
    fault = None
    if abs(axes.across) < FINGERS.smallest:
        fault = Guidance("closer", "Bring your hand closer")
    elif hand.palm_chance < HAND.min_palm:
        fault = Guidance("turn_over", "Turn your hand over")
    elif not in_view[KNUCKLES].all() or not in_view[_TIPS].any():
        fault = Guidance("farther", "Move back until your whole hand is in view")
    straight = np.interp(reaches.mean(), (HAND.folded, _STRAIGHT), (0, 1)) * (reaches.min() > HAND.folded / 2)
    clear = np.interp(abs(points[THUMB[-1]] - points[KNUCKLES[-1]]) / size, _THUMB_CLEAR, (0.3, 1))
    cut = partial(PALM_FRAMING.cut, anchors=axes.anchors())
    return Sighting(
        points, in_view, axes.anchors(), cut, hand.window, size, straight * clear, fault, hand.side
    )


def _movement(one: Sighting, other: Sighting) -> float:
    """Return how far a fingertip moved, beyond what moving and tilting the palm explains."""
    design = np.column_stack([one.points.real, one.points.imag, np.ones(len(one.points))])
    weighted = design.T * _FIRMNESS
    left = other.points - design @ np.linalg.solve(weighted @ design, weighted @ other.points)
    return float((np.abs(left) * (one.in_view | other.in_view))[_TIPS].max() / other.size)


HAND_TRAIT = Trait(
    _search,
    _follow,
    _movement,
    FINGERS,
    marked=(WRIST, *_TIPS[[0, 1, 4]]),
    sides=2,
    show=Guidance("show", "Show your palm", present=False),
    pose=Guidance("open", "Open your hand"),
    move=Guidance("curl", "Slowly curl your fingers halfway, and open them"),
)
