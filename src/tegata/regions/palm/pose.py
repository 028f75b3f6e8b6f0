"""Tell an open palm from the back of a hand and from a fist, and choose among hands."""

from collections.abc import Sequence

import numpy as np

from tegata.errors import PhotoError
from tegata.regions.palm.landmarks import Landmarks
from tegata.regions.palm.parameters import HAND

FIST = "the hand is closed. Open it, and hold it flat with the palm and the fingers in view."
BACK = "the photo shows the back of the hand. Turn the palm towards the camera."


def wrong_pose(hand: Landmarks) -> str:
    """Return what to change, or "" if the hand shows its palm."""
    if np.count_nonzero(hand.reaches < HAND.folded) > 2:
        return FIST
    return BACK if hand.palm_chance < HAND.min_palm else ""


def choose(hands: Sequence[Landmarks]) -> Landmarks:
    """Return the one that was meant, of some hands by falling size: the largest that shows its palm.

    Raises:
        PhotoError: Another palm may as well be meant.
    """
    palms = [hand for hand in hands if not wrong_pose(hand)]
    if len(palms) > 1 and abs(palms[1].axes.across) > HAND.rival_size * abs(palms[0].axes.across):
        raise PhotoError("there is more than one hand in the photo. Show one palm at a time.")
    return palms[0] if palms else hands[0]
