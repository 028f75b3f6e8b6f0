"""No back or fist can be drawn that the network believes, so these start from a palm's landmarks."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.demo.hands import draw_hand
from tegata.errors import PhotoError
from tegata.images import to_grey
from tegata.networks import Window, run
from tegata.regions.palm import find_palm
from tegata.regions.palm.landmarks import KNUCKLES, THUMB, TIPS, WRIST, read_landmarks
from tegata.regions.palm.parameters import USUAL_PALM
from tegata.regions.palm.pose import choose, wrong_pose
from tegata.regions.palm.quality import judge
from tegata.regions.palm.spotting import spot_hands

PHOTO = draw_hand(0)


@pytest.fixture(scope="module")
def hand():
    (hand,) = spot_hands(PHOTO)
    return hand


def folded(hand, fingers):
    points = hand.points.copy()
    points[TIPS[:fingers]] = 0.8 * points[KNUCKLES[:fingers]] + 0.2 * points[WRIST]
    return hand._replace(points=points)


@pytest.mark.parametrize("mirrored", [False, True])
def test_one_pass_follows_a_hand_that_moved(hand, mirrored):
    moved = read_landmarks(np.roll(PHOTO, (15, -25), (0, 1)), hand.window, mirrored=mirrored)
    assert np.abs(moved.points - hand.points - (-25 + 15j)).mean() < 6
    assert min(moved.presence, moved.palm_chance) > 0.6


def test_an_empty_window_shows_no_hand():
    assert read_landmarks(PHOTO, Window(50 + 50j, 80)).presence < 0.2


@settings(derandomize=True, deadline=None)
@given(
    angle=st.floats(0, 6.3),
    scale=st.floats(0.1, 10),
    shift=st.complex_numbers(max_magnitude=999),
    flip=st.booleans(),
)
def test_the_usual_palm_gets_the_axes_that_it_lies_on(hand, angle, scale, shift, flip):
    points = np.zeros(21, complex)
    points[list(USUAL_PALM)] = list(USUAL_PALM.values())
    points[KNUCKLES + 1] = -0.93 - 0.3j, -0.4 - 0.58j, 0.13 - 0.55j, 0.71 - 0.25j
    across = scale * np.exp(1j * angle)
    usual = hand._replace(points=shift + across * (-points.conj() if flip else points))
    assert usual.axes == pytest.approx((shift, across), abs=0.03 * scale)
    assert usual.side == ("right" if flip else "left")
    assert usual.skew < 1e-6


def test_skew_is_that_of_a_known_stretch(hand):
    points = np.zeros(21, complex)
    points[list(USUAL_PALM)] = list(USUAL_PALM.values())
    assert hand._replace(points=0.8 * points.real + 1.2j * points.imag).skew == pytest.approx(0.2)


@pytest.mark.parametrize("photo", [PHOTO, to_grey(PHOTO)], ids=["networks", "outline"])
def test_a_thumb_on_the_wrong_side_for_that_hand_means_its_back(monkeypatch, photo):
    def other_hand(network, image):
        places, presence, right_chance, shape = run(network, image)
        return places, presence, 1 - right_chance, shape

    monkeypatch.setattr("tegata.regions.palm.landmarks.run", other_hand)
    with pytest.raises(PhotoError, match="back of the hand"):
        find_palm(photo)


def test_a_fist_is_refused_and_a_bent_finger_gets_advice(hand):
    assert "is closed" in wrong_pose(folded(hand, 4))
    bent = folded(hand, 1)
    assert not wrong_pose(bent)
    assert "cupped" in judge(PHOTO, bent.axes, bent)[1]


def test_a_thumb_across_the_palm_gets_advice(hand):
    points = hand.points.copy()
    points[THUMB[-1]] = hand.axes.centre
    assert "cupped" in judge(PHOTO, hand.axes, hand._replace(points=points))[1]


def test_the_other_hand_is_passed_over_unless_it_shows_its_palm_too(hand):
    assert choose([folded(hand, 4), hand._replace(palm_chance=0.1), hand]) is hand
    with pytest.raises(PhotoError, match="more than one"):
        choose([hand, hand])
