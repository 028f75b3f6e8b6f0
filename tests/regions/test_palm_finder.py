import cv2
import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.demo.hands import draw_hand
from tegata.errors import PhotoError
from tegata.regions import extract_region
from tegata.regions.palm import find_palm

BACKDROP = (34, 40, 50)


def anchors_in(photo):
    return find_palm(photo).anchors


def assert_same_place(anchors, expected, spans=0.05):
    assert np.linalg.norm(anchors - expected, axis=1).max() < spans * np.linalg.norm(
        expected[1] - expected[0]
    )


@settings(derandomize=True, deadline=None, max_examples=15)
@given(person=st.integers(0, 5), angle=st.floats(0, 360), scale=st.floats(0.6, 2), left=st.booleans())
def test_anchors_follow_the_hand(person, angle, scale, left):
    photo, side = draw_hand(person, left=left), int(800 * scale)
    matrix = cv2.getRotationMatrix2D((320, 240), angle, scale)
    matrix[:, 2] += side / 2 - 320, side / 2 - 240
    moved = cv2.warpAffine(photo, matrix, (side, side), borderValue=BACKDROP)
    assert_same_place(anchors_in(moved), cv2.transform(anchors_in(photo)[None], matrix)[0])


def test_the_anchors_of_an_upright_hand_run_left_to_right_above_its_middle():
    (left, right) = anchors_in(draw_hand(1))
    assert right[0] - left[0] > 3 * abs(right[1] - left[1])
    assert max(left[1], right[1]) < 260


def test_a_mirrored_hand_gives_the_mirrored_region():
    photo = draw_hand(2)
    region, mirrored = (extract_region(p).pixels for p in (photo, photo[:, ::-1]))
    assert np.corrcoef(region.ravel(), mirrored[:, ::-1].ravel())[0, 1] > 0.9


@pytest.mark.parametrize("background", [(250, 250, 245), (170, 120, 80), "coffee", "astronaut", "rocket"])
def test_the_background_does_not_move_the_anchors(background):
    if isinstance(background, str):
        background = cv2.resize(getattr(skimage.data, background)(), (640, 480))
    assert_same_place(anchors_in(draw_hand(3, background=background)), anchors_in(draw_hand(3)), 0.07)


@pytest.mark.parametrize(
    "alter",
    [
        pytest.param(lambda photo: photo[..., 1].copy(), id="grey"),
        pytest.param(lambda photo: photo // 5, id="dim"),
        pytest.param(lambda photo: photo[..., ::-1].copy(), id="blue"),
        pytest.param(
            lambda photo: cv2.rectangle(photo, (0, 420), (640, 480), (220, 30, 30), -1), id="sleeve"
        ),
    ],
)
def test_light_and_sleeves_do_not_move_the_anchors(alter):
    assert_same_place(anchors_in(alter(draw_hand(4))), anchors_in(draw_hand(4)))


def test_fingers_may_be_cut_off_by_the_frame():
    photo = draw_hand(0)
    anchors = anchors_in(photo)
    top = int(anchors[:, 1].min()) - 45
    assert_same_place(anchors_in(photo[top:]) + np.array([0, top]), anchors)


def test_fingers_may_be_close_together():
    assert_same_place(anchors_in(draw_hand(0, spread=0.2)), anchors_in(draw_hand(0)), 0.12)


def test_a_much_smaller_second_hand_is_passed_over():
    photo = np.hstack([draw_hand(0, size=(400, 480)), draw_hand(1, size=(400, 480), scale=0.5)])
    assert anchors_in(photo)[:, 0].max() < 400


def test_a_bare_wall_is_refused_without_a_search(monkeypatch):
    monkeypatch.setattr("tegata.regions.palm.finder.segment", pytest.fail)
    with pytest.raises(PhotoError, match="no open hand"):
        anchors_in(np.random.default_rng(0).normal(150, 3, (480, 640, 3)).astype(np.uint8))


def fist():
    """A hand that ends at its knuckles."""
    photo = draw_hand(0)
    photo[: int(anchors_in(photo)[:, 1].max()) + 3] = BACKDROP
    return photo


def clouds():
    noise = cv2.GaussianBlur(np.random.default_rng(0).random((240, 320)), (0, 0), 6)
    return cv2.normalize(noise, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


REFUSALS = {
    "blank": (lambda: np.full((240, 320), 128, np.uint8), "no open hand"),
    "one pixel": (lambda: np.zeros((1, 1), np.uint8), "no open hand"),
    "a thread": (lambda: np.zeros((1, 900, 3), np.uint8), "no open hand"),
    "clouds": (clouds, "no open hand"),
    "face": (skimage.data.astronaut, "no open hand"),
    "bricks": (skimage.data.brick, "no open hand"),
    "retina": (skimage.data.retina, "no open hand"),
    "fist": (fist, "no open hand"),
    "two hands": (
        lambda: np.hstack([draw_hand(0, size=(400, 480), left=s) for s in (1, 0)]),
        "more than one",
    ),
    "blurred": (lambda: cv2.GaussianBlur(draw_hand(0), (0, 0), 7), "blurred"),
    "blown out": (lambda: cv2.convertScaleAbs(draw_hand(0)[..., 0].copy(), alpha=2.5), "overexposed"),
    "tiny": (lambda: cv2.resize(draw_hand(0), (192, 144), interpolation=cv2.INTER_AREA), "too small"),
}


@pytest.mark.parametrize(("photo", "cause"), REFUSALS.values(), ids=REFUSALS)
def test_an_unusable_photo_is_refused_with_its_cause(photo, cause):
    with pytest.raises(PhotoError, match=cause):
        anchors_in(photo())
