import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.demo.hands import draw_hand, draw_palm

BLUE = (0, 0, 255)


def silhouette(person=0, shot=0, **options):
    pixels = draw_hand(person, shot, background=BLUE, **options)
    return pixels[..., 0] > 60


def likeness(first, second):
    """The best normalised correlation of two regions' fine detail, over small shifts."""
    a, b = (
        cv2.GaussianBlur(region, (0, 0), 1) - cv2.GaussianBlur(region, (0, 0), 4)
        for region in np.float32([first, second])
    )
    return cv2.matchTemplate(a, b[30:-30, 30:-30], cv2.TM_CCOEFF_NORMED).max()


@pytest.mark.parametrize(("draw", "shape"), [(draw_hand, (480, 640, 3)), (draw_palm, (160, 160))])
def test_the_pixels_depend_on_person_and_shot_alone(draw, shape):
    first = draw(3, 1)
    assert (first.shape, first.dtype) == (shape, np.uint8)
    assert not np.array_equal(first, draw(3, 2))
    assert not np.array_equal(first, draw(4, 1))
    assert np.array_equal(first, draw(3, 1))


def test_shots_of_one_palm_are_more_alike_than_any_two_people():
    genuine = [likeness(draw_palm(person), draw_palm(person, 1)) for person in range(8)]
    impostor = [likeness(draw_palm(a), draw_palm(b)) for a, b in itertools.combinations(range(8), 2)]
    assert min(genuine) > max(impostor) + 0.2


@settings(max_examples=15, deadline=None, derandomize=True)
@given(person=st.integers(0, 10**6), shot=st.integers(0, 100), angle=st.floats(-180, 180), left=st.booleans())
def test_a_hand_is_one_piece_with_five_digits_and_only_its_arm_leaves_the_frame(person, shot, angle, left):
    hand = silhouette(person, shot, angle=angle, left=left).astype(np.uint8)
    palm = cv2.morphologyEx(hand, cv2.MORPH_OPEN, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (71, 71)))
    *_, pieces, _ = cv2.connectedComponentsWithStats(hand - palm)
    rim = np.concatenate([hand[0], hand[:, -1], hand[-1, ::-1], hand[::-1, 0]])
    assert cv2.connectedComponents(hand)[0] == 2
    assert np.count_nonzero(pieces[1:, cv2.CC_STAT_AREA] > 2000) == 5
    assert np.count_nonzero(rim != np.roll(rim, 1)) == 2


def test_angle_turns_the_hand_anticlockwise():
    upright, turned = (silhouette(size=(400, 400), angle=angle) for angle in (0, 90))
    assert np.mean(np.rot90(upright) == turned) > 0.98


def test_the_left_hand_has_its_thumb_on_the_other_side():
    right, left = (np.nonzero(silhouette(left=left)[:430])[1] for left in (False, True))
    assert right.mean() < 320 < left.mean()


def test_scale_and_size_set_the_width_of_the_hand():
    def width(**options):
        return np.count_nonzero(silhouette(**options).any(axis=0))

    assert width(scale=0.7) == pytest.approx(0.7 * width(), rel=0.03)
    assert width(size=(1280, 960)) == pytest.approx(2 * width(), rel=0.03)


def test_spread_parts_the_fingers():
    closed, spread = (np.ptp(np.nonzero(silhouette(spread=spread)[:150])[1]) for spread in (0, 1))
    assert spread > 1.3 * closed


def test_an_image_can_be_the_background():
    clutter = np.random.default_rng(0).integers(0, 256, (480, 640, 3), np.uint8)
    difference = draw_hand(0, background=clutter).astype(int) - clutter
    assert np.abs(difference[:, :100]).max() <= 3
