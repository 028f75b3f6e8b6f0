import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from skimage import data

from tegata.demo.faces import draw_face, draw_face_region
from tegata.demo.hands import draw_hand
from tegata.errors import PhotoError
from tegata.images import to_grey
from tegata.regions import extract_region
from tegata.regions.face import FACE_FRAMING, find_face

ASTRONAUT = data.astronaut()
ASTRONAUT_EYES = np.array([[203.5, 101], [246.5, 103.5]])  # model-labelled


def eyes_in(photo):
    return find_face(photo).anchors


def miss(found, eyes):
    """The distance of the worse eye from where it belongs, in spans."""
    return np.linalg.norm(found - eyes, axis=1).max() / np.linalg.norm(eyes[1] - eyes[0])


def test_the_eyes_of_a_portrait_in_clutter_are_found():
    assert miss(eyes_in(ASTRONAUT), ASTRONAUT_EYES) < 0.05


def test_grey_and_colour_give_the_same_eyes():
    assert miss(eyes_in(ASTRONAUT), eyes_in(to_grey(ASTRONAUT))) < 0.02


def test_a_mirror_swaps_the_eyes():
    assert miss(eyes_in(ASTRONAUT[:, ::-1]), ASTRONAUT_EYES[::-1] * (-1, 1) + (511, 0)) < 0.05


@settings(max_examples=25, deadline=None, derandomize=True)
@given(angle=st.floats(-180, 180), zoom=st.floats(0.6, 3), shift=st.floats(-40, 40))
def test_the_eyes_follow_tilt_size_and_place(angle, zoom, shift):
    move = cv2.getRotationMatrix2D((225, 120), angle, zoom)
    move[:, 2] += (100 + shift, 150 - shift)
    found = eyes_in(cv2.warpAffine(ASTRONAUT, move, (640, 560)))
    assert miss(found, eyes_in(ASTRONAUT) @ move[:, :2].T + move[:, 2]) < 0.05


@pytest.mark.parametrize("light", [0.25, np.linspace(0.15, 1.6, 512)[:, None]], ids=["dim", "uneven"])
def test_light_does_not_move_the_eyes(light):
    assert miss(eyes_in((ASTRONAUT * light).clip(0, 255).astype(np.uint8)), ASTRONAUT_EYES) < 0.05


def test_a_tight_head_shot_is_enough():
    assert miss(eyes_in(ASTRONAUT[65:175, 180:272]), ASTRONAUT_EYES - (180, 65)) < 0.05


def test_a_small_face_in_a_large_photo_is_found():
    photo = np.full((1400, 2000, 3), 120, np.uint8)
    photo[800:1312, 1400:1912] = ASTRONAUT
    assert miss(eyes_in(photo), ASTRONAUT_EYES + np.array([1400, 800])) < 0.05


def test_a_synthetic_portrait_gives_that_persons_region():
    def detail(region):
        return (region - cv2.GaussianBlur(region.astype(float), (0, 0), 4))[16:-8, 24:-24].ravel()

    found = [
        detail(extract_region(draw_face(p, 1, angle=8 * p - 20), modality="face").pixels) for p in range(6)
    ]
    drawn = [detail(draw_face_region(p)) for p in range(6)]
    assert np.corrcoef(found, drawn)[:6, 6:].argmax(axis=1).tolist() == list(range(6))
    assert draw_face_region(0).shape == (FACE_FRAMING.size,) * 2


@pytest.mark.parametrize(
    "photo",
    [
        lambda: draw_hand(0),
        data.gravel,
        data.coffee,
        lambda: np.zeros((200, 300), np.uint8),
        lambda: np.zeros((1, 1), np.uint8),
        lambda: np.zeros((2, 2000, 3), np.uint8),
    ],
    ids=["hand", "gravel", "cup", "black", "dot", "strip"],
)
def test_a_photo_without_a_face_is_refused(photo):
    with pytest.raises(PhotoError, match="no face was found"):
        eyes_in(photo())


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_two_faces_of_like_size_are_refused(turns):
    with pytest.raises(PhotoError, match="more than one face"):
        eyes_in(np.rot90(np.hstack([draw_face(0), draw_face(1, scale=0.85)]), turns))


def test_a_face_in_the_background_is_passed_over():
    found = eyes_in(np.hstack([draw_face(0), draw_face(1, scale=0.4)]))
    assert miss(found, eyes_in(draw_face(0))) < 0.02


def test_the_face_in_the_middle_is_the_subject_though_bystanders_are_larger():
    left, middle, right = (draw_face(p, scale=s)[:, 60:340] for p, s in ((1, 1.1), (0, 1), (2, 1.1)))
    assert miss(eyes_in(np.hstack([left, middle, right])), eyes_in(middle) + np.array([280, 0])) < 0.03


def test_a_large_face_beats_a_small_one_in_the_middle():
    large, small = draw_face(0, scale=1.3), draw_face(1, scale=0.35)
    assert miss(eyes_in(np.hstack([large, small, np.zeros_like(large)])), eyes_in(large)) < 0.03


def test_a_face_without_its_mouth_is_refused():
    with pytest.raises(PhotoError):
        eyes_in(ASTRONAUT[:136])


def shrunk(factor):
    return cv2.resize(ASTRONAUT, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


@pytest.mark.parametrize(
    ("spoil", "doubtful", "hopeless", "words"),
    [
        (lambda factor: ASTRONAUT // factor, 8, 20, "too dark"),
        (lambda sigma: cv2.GaussianBlur(draw_face(0), (0, 0), sigma), 5.5, 9, "blurred"),
        (shrunk, 3, 5.2, "too small"),
    ],
)
def test_a_poor_face_gets_advice_and_a_hopeless_one_is_refused(spoil, doubtful, hopeless, words):
    good, poor = find_face(ASTRONAUT), find_face(spoil(doubtful))
    assert not good.advice
    assert words in poor.advice
    assert 0 < poor.quality < 0.5 < good.quality <= 1
    with pytest.raises(PhotoError, match=words):
        extract_region(spoil(hopeless), modality="face")


def test_a_shaken_face_gets_advice():
    assert "blurred" in find_face(cv2.blur(ASTRONAUT, (1, 11))).advice


def test_no_tone_of_skin_gets_advice():
    assert not any(find_face(draw_face(person)).advice for person in range(12))


def test_threads_do_not_disturb_each_other():
    photos = [draw_face(person) for person in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert np.array_equal(list(pool.map(eyes_in, photos)), [eyes_in(photo) for photo in photos])


def test_importing_regions_loads_nothing_that_only_faces_need():
    code = "import sys, tegata.regions; sys.exit(bool({'numba', 'ai_edge_litert'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0
