import cv2
import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st

import tegata
from tegata.demo.hands import draw_hand
from tegata.errors import PhotoError
from tegata.images import to_grey
from tegata.regions import extract_region
from tegata.regions.palm import find_palm
from tegata.regions.palm.axes import Axes
from tegata.regions.palm.outline import find_outline
from tegata.regions.palm.spotting import spot_hands

BACKDROP = (34, 40, 50)

# The networks go first in a colour photo, and the outline in a grey one.
either_way = pytest.mark.parametrize("tone", [np.asarray, to_grey], ids=["networks", "outline"])


def anchors_in(photo):
    return find_palm(photo).anchors


def assert_same_place(anchors, expected, spans=0.1):
    span = np.linalg.norm(expected[1] - expected[0])
    assert np.linalg.norm(anchors - expected, axis=1).max() < spans * span


def room(name, size=(640, 480)):
    return cv2.resize(getattr(skimage.data, name)(), size)


@pytest.mark.parametrize(("tone", "spans"), [(np.asarray, 0.1), (to_grey, 0.05)], ids=["networks", "outline"])
@settings(derandomize=True, deadline=None, max_examples=12)
@given(person=st.integers(0, 5), angle=st.floats(0, 360), scale=st.floats(0.6, 2), left=st.booleans())
def test_anchors_follow_the_hand(tone, spans, person, angle, scale, left):
    photo, side = draw_hand(person, left=left), int(800 * scale)
    matrix = cv2.getRotationMatrix2D((320, 240), angle, scale)
    matrix[:, 2] += side / 2 - 320, side / 2 - 240
    moved = cv2.warpAffine(photo, matrix, (side, side), borderValue=BACKDROP)
    assert_same_place(anchors_in(tone(moved)), cv2.transform(anchors_in(tone(photo))[None], matrix)[0], spans)


@either_way
def test_the_anchors_of_an_upright_hand_run_left_to_right_above_its_middle(tone):
    (left, right) = anchors_in(tone(draw_hand(1)))
    assert right[0] - left[0] > 3 * abs(right[1] - left[1])
    assert max(left[1], right[1]) < 260


@either_way
@pytest.mark.parametrize(("left", "side"), [(True, "left"), (False, "right")])
def test_the_side_and_the_landmarks_are_known(tone, left, side):
    found = find_palm(tone(draw_hand(2, left=left)))
    assert (found.side, found.advice, found.landmarks.shape) == (side, "", (21, 2))
    wrist, thumb, middle = found.landmarks[[0, 4, 12]]
    assert (thumb[0] < wrist[0]) == left
    assert middle[1] < found.anchors[:, 1].min() < wrist[1]


@either_way
def test_a_mirrored_hand_gives_the_mirrored_region(tone):
    photo = tone(draw_hand(2))
    region, mirrored = (extract_region(p).pixels for p in (photo, photo[:, ::-1]))
    assert np.corrcoef(region.ravel(), mirrored[:, ::-1].ravel())[0, 1] > 0.85


@pytest.mark.parametrize("person", range(3))
def test_a_palm_found_by_its_outline_matches_one_found_by_the_networks(person):
    scan, snapshot = to_grey(draw_hand(person)), draw_hand(person, 1, angle=70, background=room("coffee"))
    assert tegata.compare(scan, snapshot).match


@pytest.mark.parametrize("background", [(250, 250, 245), (170, 120, 80), "coffee", "astronaut", "rocket"])
def test_the_background_does_not_move_the_anchors(background):
    background = room(background) if isinstance(background, str) else background
    assert_same_place(anchors_in(draw_hand(3, background=background)), anchors_in(draw_hand(3)))


def test_a_hand_is_found_in_a_busy_grey_photo():
    photo = draw_hand(3, background=room("coffee"))
    assert_same_place(anchors_in(to_grey(photo)), anchors_in(photo))


@pytest.mark.parametrize(
    "alter",
    [
        pytest.param(lambda photo: photo // 5, id="dim"),
        pytest.param(lambda photo: photo[..., ::-1].copy(), id="blue"),
        pytest.param(
            lambda photo: cv2.rectangle(photo, (0, 420), (640, 480), (220, 30, 30), -1), id="sleeve"
        ),
    ],
)
def test_light_and_sleeves_do_not_move_the_anchors(alter):
    assert_same_place(anchors_in(alter(draw_hand(4))), anchors_in(draw_hand(4)), 0.12)


@pytest.mark.parametrize("light", [(0.4, 0.7, 1), (0.5, 1, 0.4)], ids=["blue", "green"])
@pytest.mark.parametrize("person", [0, 1])
def test_a_hand_is_found_in_coloured_light(person, light):
    photo = draw_hand(person, angle=90, background=room("coffee"))
    assert_same_place(anchors_in((photo * light).astype(np.uint8)), anchors_in(photo))


@pytest.mark.parametrize("angle", [0, 100, 180, 250])
def test_a_near_palm_is_found_without_the_detector(monkeypatch, angle):
    photo = draw_hand(0, angle=angle, background=room("coffee"))
    expected = anchors_in(photo)
    monkeypatch.setattr("tegata.regions.palm.spotting.detect", lambda *_: [])
    assert_same_place(anchors_in(photo), expected)


def test_a_shaded_palm_that_was_taken_for_a_back_gets_a_second_look(monkeypatch):
    photo = draw_hand(0, background=(250, 250, 245), size=(1000, 750), scale=1.5)
    (hand,), (y, x) = spot_hands(photo), np.indices(photo.shape[:2])
    monkeypatch.setattr("tegata.regions.palm.finder.spot_hands", lambda _: [hand._replace(palm_chance=0.1)])
    shaded = (photo * np.where(x + y < 900, 0.35, 1)[..., None]).astype(np.uint8)
    assert_same_place(anchors_in(shaded), hand.axes.anchors())
    with pytest.raises(PhotoError, match="back of the hand"):
        find_palm(room("coffee"))


def test_sure_networks_overrule_an_outline_that_went_astray(monkeypatch):
    photo = to_grey(draw_hand(0))[130:]
    expected, sighting = anchors_in(photo), find_outline(photo)
    origin, across = sighting.axes
    astray = sighting._replace(axes=Axes(origin + 0.45 * across, across))
    monkeypatch.setattr("tegata.regions.palm.finder.find_outline", lambda _: astray)
    assert_same_place(anchors_in(photo), expected)


@either_way
def test_fingers_may_be_cut_off_by_the_frame(tone):
    photo = tone(draw_hand(0))
    anchors = anchors_in(photo)
    top = int(anchors[:, 1].min()) - 45
    assert_same_place(anchors_in(photo[top:]) + np.array([0, top]), anchors, 0.12)


def test_a_scanner_that_hides_fingers_and_thumb_leaves_the_side_open():
    photo = to_grey(draw_hand(0)).copy()
    anchors = anchors_in(photo)
    photo[: int(anchors[:, 1].min()) - 50] = photo[:, int(anchors[1, 0]) + 55 :] = photo[0, 0]
    found = find_palm(photo)
    assert found.side is None
    assert_same_place(found.anchors, anchors)


@pytest.mark.parametrize("spread", [0, 0.2])
def test_fingers_may_be_together(spread):
    assert_same_place(anchors_in(draw_hand(0, spread=spread)), anchors_in(draw_hand(0)), 0.12)


@either_way
def test_a_much_smaller_second_hand_is_passed_over(tone):
    photo = np.hstack([draw_hand(0, size=(400, 480)), draw_hand(1, size=(400, 480), scale=0.5)])
    assert anchors_in(tone(photo))[:, 0].max() < 400


def test_a_face_beside_the_hand_is_passed_over():
    photo = np.hstack([draw_hand(0, size=(400, 512)), skimage.data.astronaut()])
    assert anchors_in(photo)[:, 0].max() < 400


def clouds():
    noise = cv2.GaussianBlur(np.random.default_rng(0).random((240, 320)), (0, 0), 6)
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


def two_hands():
    return np.hstack([draw_hand(0, size=(400, 480), left=left) for left in (True, False)])


def shrunk(photo, times):
    return cv2.resize(photo, None, fx=1 / times, fy=1 / times, interpolation=cv2.INTER_AREA)


def distant():
    return cv2.copyMakeBorder(
        shrunk(draw_hand(0), 4), 100, 740, 1000, 120, cv2.BORDER_CONSTANT, value=BACKDROP
    )


REFUSALS = {
    "blank": (lambda: np.full((240, 320), 128, np.uint8), "no open hand"),
    "one pixel": (lambda: np.zeros((1, 1), np.uint8), "no open hand"),
    "a thread": (lambda: np.zeros((1, 900, 3), np.uint8), "no open hand"),
    "a coloured thread": (lambda: skimage.data.coffee()[:, :2], "no open hand"),
    "clouds": (clouds, "no open hand"),
    "face": (skimage.data.astronaut, "no open hand"),
    "bricks": (skimage.data.brick, "no open hand"),
    "retina": (skimage.data.retina, "no open hand"),
    "two hands": (two_hands, "more than one"),
    "two grey hands": (lambda: to_grey(two_hands()), "more than one"),
    "cut off": (lambda: draw_hand(0)[:290], "cut off"),
    "blurred": (lambda: cv2.GaussianBlur(draw_hand(0), (0, 0), 8), "blurred"),
    "blown out": (lambda: cv2.convertScaleAbs(draw_hand(0)[..., 0].copy(), alpha=2.5), "overexposed"),
    "a thumbnail": (lambda: shrunk(draw_hand(0), 4), "too coarse"),
    "distant": (distant, "Come closer"),
}


@pytest.mark.parametrize(("photo", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_an_unusable_photo_is_refused_with_its_cause(photo, cause):
    with pytest.raises(PhotoError, match=cause):
        find_palm(photo())


def backlit():
    hand, white = (draw_hand(0, background=(level,) * 3).astype(int) for level in (0, 255))
    return np.clip(hand // 7 + white - hand, 0, 255).astype(np.uint8)


DOUBTS = {
    "soft": (lambda: cv2.GaussianBlur(draw_hand(0), (0, 0), 3), "blurred"),
    "shaken": (lambda: cv2.blur(draw_hand(0), (17, 1)), "smeared"),
    "coarse": (lambda: shrunk(draw_hand(0), 2.7), "too coarse"),
    "far": (lambda: draw_hand(0, scale=0.38), "Come closer"),
    "dark": (lambda: to_grey(draw_hand(0)) // 7, "too dark"),
    "backlit": (backlit, "backlit"),
    "slanted": (lambda: cv2.resize(draw_hand(0), (400, 600)), "slant"),
}


@pytest.mark.parametrize(("photo", "cause"), DOUBTS.values(), ids=DOUBTS)
def test_a_doubtful_photo_is_found_with_advice(photo, cause):
    found = find_palm(photo())
    assert cause in found.advice
    assert 0 < found.quality < 0.65


def test_quality_falls_as_blur_grows():
    qualities = [
        find_palm(cv2.GaussianBlur(draw_hand(1), (0, 0), sigma)).quality for sigma in (0.3, 1.5, 2, 2.6)
    ]
    assert qualities == sorted(qualities, reverse=True)
    assert qualities[0] > 0.9
