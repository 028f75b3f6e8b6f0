"""The stages from a photo to the anchors of its palm: locate it, check its pose, and judge its quality.

The networks cope with any background, and with fingers that touch. They know least the grey pictures of
scanners and capture boxes, which cut the fingers off. There the outline goes first.
"""

from typing import NamedTuple

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.networks import Window, load
from tegata.networks.table import HAND_LANDMARKS, PALM_DETECTOR, QUICK_HAND_LANDMARKS
from tegata.regions.absence import AbsenceError
from tegata.regions.detection import Detection
from tegata.regions.palm.axes import Axes
from tegata.regions.palm.landmarks import TIPS, Landmarks, read_landmarks, settle
from tegata.regions.palm.outline import Sighting, find_outline, has_plain_rim, is_colourless
from tegata.regions.palm.parameters import HAND
from tegata.regions.palm.pose import BACK, choose, wrong_pose
from tegata.regions.palm.quality import judge
from tegata.regions.palm.spotting import spot_hands, spot_near_palm, spot_shaded_palm, tinted
from tegata.regions.sampling import coordinates, within


class _Found(NamedTuple):
    axes: Axes
    hand: Landmarks | None
    is_disputed: bool = False  # An outline that the landmark network has not borne out, and should have.


def find_palm(pixels: Pixels) -> Detection:
    """Find the one palm in a grey or RGB photo, for `PALM_FRAMING`.

    Raises:
        PhotoError: There is no open palm, or more than one, or it cannot be read.
    """
    axes, hand, _ = _locate(pixels)
    if hand and (reason := wrong_pose(hand)):
        raise PhotoError(reason)
    quality, advice = judge(pixels, axes, hand if hand and axes == hand.axes else None)
    if hand is None:
        return Detection(axes.anchors(), quality=quality, advice=advice)
    return Detection(axes.anchors(), coordinates(hand.points), hand.side, quality, advice)


def warm() -> None:
    """Load the networks."""
    load(PALM_DETECTOR, QUICK_HAND_LANDMARKS, HAND_LANDMARKS)


def _locate(pixels: Pixels) -> _Found:
    if found := _in_grey(pixels) if is_colourless(pixels) else _in_colour(pixels):
        return found
    if hand := spot_near_palm(pixels):
        return _Found(hand.axes, hand)
    raise AbsenceError("no open hand was found. Show one whole hand, well lit and near the camera.")


def _in_colour(pixels: Pixels) -> _Found | None:
    found = _by_networks(pixels) or (_by_outline(pixels) if has_plain_rim(pixels) else None)
    if found and found.hand and wrong_pose(found.hand) == BACK and (hand := spot_shaded_palm(pixels)):
        return _Found(hand.axes, hand)
    return found


def _in_grey(pixels: Pixels) -> _Found | None:
    """A shadow beside the hand misleads the outline, so networks that are sure overrule a disputed one."""
    found = _by_outline(pixels)
    if found and not found.is_disputed:
        return found
    other = _by_networks(tinted(pixels))
    is_sure = other and other.hand and other.hand.presence > HAND.overruling_presence
    return found if found and not is_sure else other


def _by_networks(pixels: Pixels) -> _Found | None:
    hands = spot_hands(pixels)
    return _Found((hand := choose(hands)).axes, hand) if hands else None


def _by_outline(pixels: Pixels) -> _Found | None:
    sighting = find_outline(pixels)
    return _with_landmarks(sighting, pixels) if sighting else None


def _with_landmarks(sighting: Sighting, pixels: Pixels) -> _Found | None:
    """An outline cannot tell a palm from a back. Return None if it turns out to be no hand at all."""
    axes, (ahead, side) = sighting.axes, HAND.outline_window
    if sighting.is_likely() and not sighting.hand.shows_digits():  # The network would make them up.
        return _Found(axes, None)
    window = Window(axes.origin - 1j * ahead * axes.across, side * axes.across)
    glance = read_landmarks(pixels, window, QUICK_HAND_LANDMARKS)
    if not sighting.hand.shows_digits():
        return _Found(axes, None, is_disputed=True) if glance.presence > HAND.faint_presence else None
    agrees = glance.presence > HAND.min_presence and axes.distance(glance.axes) < HAND.agreement
    if agrees and sighting.is_likely() and glance.palm_chance > HAND.sure_palm and not wrong_pose(glance):
        return _Found(axes, glance)
    hand = settle(tinted(pixels), glance.window if agrees else window)
    if hand is None:
        return _Found(axes, None) if sighting.is_likely() else None
    if axes.distance(hand.axes) < HAND.agreement:
        is_unclear = HAND.sure_back < hand.palm_chance < HAND.min_palm
        return _Found(axes if sighting.is_likely() else hand.axes, None if is_unclear else hand)
    if sighting.is_settled() and not within(pixels, hand.points[TIPS]).all():
        return _Found(axes, None, is_disputed=True)
    return _Found(hand.axes, hand)
