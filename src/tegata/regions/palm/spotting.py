"""Find hands against any background: a detector proposes palms, and the landmark network checks them."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np

from tegata._support.arrays import Pixels
from tegata.images import to_grey
from tegata.networks import Box, Pyramid, Window, detect
from tegata.networks.table import PALM_DETECTOR, QUICK_HAND_LANDMARKS
from tegata.regions.framing import shrink
from tegata.regions.palm.landmarks import Landmarks, read_landmarks, settle
from tegata.regions.palm.parameters import HAND
from tegata.regions.palm.pose import wrong_pose


def spot_hands(pixels: Pixels) -> list[Landmarks]:
    """Return the hands, the largest first. A fist or a back does not end the search for a nearer palm."""
    return _hands_in(_looks(pixels))


def _hands_in(looks: Iterable[tuple[Pyramid, Window]]) -> list[Landmarks]:
    hands: list[Landmarks] = []
    for number, (shown, look) in enumerate(looks, 1):
        for box in detect(PALM_DETECTOR, shown, look, HAND.min_score)[: HAND.max_boxes]:
            if any(_holds(hand, box.centre) for hand in hands):
                continue
            hand = settle(shown, read_landmarks(shown, _window(box), QUICK_HAND_LANDMARKS).window)
            if hand and _is_real(box, hand) and not any(_holds(other, hand.axes.centre) for other in hands):
                hands.append(hand)
        if hands and (number >= len(HAND.paddings) or not all(map(wrong_pose, hands))):
            break
    return sorted(hands, key=lambda hand: -abs(hand.axes.across))


def spot_near_palm(pixels: Pixels) -> Landmarks | None:
    """Find a palm that fills the photo by the landmark network alone.

    The detector misses many of those. In its stead, the mirror image must agree.
    """
    shown = Pyramid(tinted(pixels))
    centre, across = Window.around(pixels, HAND.near_padding)
    glances = (
        read_landmarks(shown, Window(centre, across * 1j**turn), QUICK_HAND_LANDMARKS) for turn in range(4)
    )
    best = max(glances, key=lambda glance: glance.presence)
    hand = settle(shown, best.window) if best.presence > HAND.sure_presence else None
    if hand is None or wrong_pose(hand):
        return None
    second = read_landmarks(shown, hand.window, mirrored=True)
    return hand if hand.axes.distance(second.axes) < HAND.agreement else None


def spot_shaded_palm(pixels: Pixels) -> Landmarks | None:
    """Even out the light first. A shadow's edge can pass for the hand's, and the palm then for a back."""
    small = shrink(pixels, HAND.min_tiled_side - 1)
    light = cv2.medianBlur(to_grey(small), HAND.shadow_width) + np.float32(4)
    even = np.asarray(cv2.convertScaleAbs(small * (HAND.even_level / light)[..., None]), np.uint8)
    for hand in _hands_in([(Pyramid(even), Window.around(even))])[:1]:
        if hand.palm_chance > HAND.sure_palm and not wrong_pose(hand):
            return hand._replace(points=hand.points * (max(pixels.shape) / max(small.shape)))
    return None


def tinted(pixels: Pixels) -> Pixels:
    """Return a photo's brightness in the colour of skin, without which the networks miss many hands."""
    grey, levels = to_grey(pixels), np.linspace(0, 1, 256)
    tables = (np.rint(255 * gain * levels**gamma).astype(np.uint8) for gain, gamma in HAND.tint)
    return np.asarray(cv2.merge([cv2.LUT(grey, table) for table in tables]))


def _looks(pixels: Pixels) -> Iterator[tuple[Pyramid, Window]]:
    """The whole photo; from afar, for a near hand; tinted, for coloured light; in corners, for a far hand."""
    plain = Pyramid(pixels)
    yield from ((plain, Window.around(pixels, padding)) for padding in HAND.paddings)
    yield Pyramid(tinted(pixels)), Window.around(pixels, HAND.near_padding)
    height, width = pixels.shape[:2]
    if max(height, width) >= HAND.min_tiled_side:
        side = HAND.tile * max(height, width)
        xs, ys = ([side / 2, end - side / 2] if end > side else [end / 2] for end in (width, height))
        yield from ((plain, Window(complex(x, y), side)) for y in ys for x in xs)


def _window(box: Box) -> Window:
    up = box.size * np.exp(1j * np.angle(box.points[2] - box.points[0]))  # From wrist to middle knuckle.
    ahead, side = HAND.box_window
    return Window(box.centre + ahead * up, side * up * 1j)


def _is_real(box: Box, hand: Landmarks) -> bool:
    return box.score * hand.presence > HAND.min_odds * (1 - box.score) * (1 - hand.presence)


def _holds(hand: Landmarks, point: complex) -> bool:
    return abs(point - hand.axes.centre) < abs(hand.axes.across)
