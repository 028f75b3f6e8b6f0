import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

import tegata
from tegata.demo.hands import draw_palm
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.pose import RelativePose, fit_pose, undo_pose
from tegata.matching.poc.support import find_support

LAYOUT = make_layout()
Y, X = np.mgrid[:160, :160].astype(np.float32)
small = st.complex_numbers(max_magnitude=0.2)


def matches(reference, probe):
    return tegata.compare(reference, probe, cropped=True).match


@settings(max_examples=30)
@given(st.floats(-15, 15), st.floats(0.85, 1.15), small, st.floats(0, 3), st.floats(0.1, 1.5))
def test_a_palm_matches_through_turn_scale_shift_bending_blur_and_black_corners(
    angle, scale, shift, bend, blur
):
    bent = cv2.remap(draw_palm(4, 0), X + bend * np.sin(Y / 30), Y + bend * np.sin(X / 25), cv2.INTER_LINEAR)
    matrix = cv2.getRotationMatrix2D((79.5, 79.5), angle, scale)
    matrix[:, 2] += 160 * shift.real, 160 * shift.imag
    probe = cv2.warpAffine(cv2.GaussianBlur(bent, (0, 0), blur), matrix, (160, 160))
    assert matches(draw_palm(4, 0), probe)
    assert not matches(draw_palm(5, 0), probe)


def watermarked(region):
    return cv2.putText(region.copy(), "SAMPLE", (8, 95), cv2.FONT_HERSHEY_SIMPLEX, 1.25, 240, 3)


def covered_in_text(region):
    marked = region.copy()
    for text, row in (("SAMPLE", 44), ("copy 27", 94), ("Lab XYZ", 144)):
        cv2.putText(marked, text, (2, row), cv2.FONT_HERSHEY_SIMPLEX, 1.25, 240, 2)
    return marked


def bordered(region):
    return np.pad(region[12:-12, 12:-12], 12, constant_values=240)


def framed_in_a_pattern(region):
    pattern = draw_palm(99).copy()
    pattern[14:-14, 14:-14] = region[14:-14, 14:-14]
    return pattern


@pytest.mark.parametrize("mark", [watermarked, covered_in_text, bordered, framed_in_a_pattern])
def test_a_shared_mark_does_not_make_strangers_match(mark):
    assert not any(matches(mark(draw_palm(1)), mark(draw_palm(other))) for other in range(2, 12))


def test_a_border_does_not_part_two_photos_of_a_palm():
    assert matches(bordered(draw_palm(1, 0)), bordered(draw_palm(1, 1)))


def test_a_copy_is_not_taken_for_a_printed_mark():
    palm = draw_palm(1)
    others = palm, cv2.GaussianBlur(palm, (0, 0), 2), draw_palm(1, 1)
    copy, blurred, retaken = (tegata.compare(palm, other, cropped=True) for other in others)
    assert blurred.match
    assert copy.score > retaken.score


def test_a_shift_of_a_fifth_along_both_axes():
    assert matches(
        draw_palm(1), cv2.warpAffine(draw_palm(1), np.float32([[1, 0, 32], [0, 1, -32]]), (160, 160))
    )


@given(st.integers(0, 999))
def test_support_equals_its_plain_statement(seed):
    peaks = (
        np.random.default_rng(seed).uniform([[0], [-3], [-3]], [[1], [3], [3]], (3, 64)).astype(np.float32)
    )
    grid = np.indices((8, 8)).reshape(2, -1)
    steps = np.linalg.norm(grid[:, None] - grid[..., None], axis=0) + 9 * np.eye(64)
    gaps = ((peaks[1:, None] - peaks[1:, :, None]) ** 2).sum(axis=0)
    excess = (peaks[0] - 0.3).clip(0)
    expected = excess * ((steps < 2) * (1 - gaps / (4**2 * steps)).clip(0) ** 2 @ excess)
    assert find_support(peaks, 0.3, 4.0, LAYOUT) == pytest.approx(expected, abs=1e-5)


@given(small, small, st.integers(0, 999))
def test_the_pose_is_found_among_outliers(shift, twist, seed):
    random = np.random.default_rng(seed)
    moves = (shift + twist * ((LAYOUT.centres - 0.5) @ [1, 1j])) * POC.coarse.side
    wrong = random.random(64) < 0.3
    moves[wrong] = random.uniform(-12, 12, (wrong.sum(), 2)) @ [1, 1j]
    peaks = np.array([np.full(64, 0.7), moves.real, moves.imag], np.float32)
    pose = fit_pose(peaks, find_support(peaks, 0.3, 3.8, LAYOUT), LAYOUT.centres)
    assert pose == pytest.approx((shift, twist, 0), abs=0.025)


@given(small, small, small)
def test_undoing_a_pose_equals_scipy(shift, twist, shear):
    texture = np.random.default_rng(0).integers(-127, 128, (100, 100), np.int16)
    rows, columns = np.indices(texture.shape)
    points = columns - 49.5 + 1j * (rows - 49.5)
    places = columns + 1j * rows + shift * POC.fine.side + twist * points + shear * points.conj()
    expected = map_coordinates(texture.astype(float), [places.imag, places.real], order=1)
    off_the_edge = abs(np.maximum(abs(places.real - 49.5), abs(places.imag - 49.5)) - 49.5) > 0.01
    assert abs(undo_pose(texture, RelativePose(shift, twist, shear)) - expected)[off_the_edge].max() < 3
