import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

import tegata
from tegata.demo.hands import draw_palm
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.parameters import POC, POSE
from tegata.matching.poc.pose import fit_poses, grow_poses, undo_poses
from tegata.matching.poc.spectra import Peaks
from tegata.matching.poc.support import find_support, pool_support

POINTS = make_layout().points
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


@settings(max_examples=30)
@given(st.integers(0, 999))
def test_a_palm_matches_in_perspective(seed):
    corners = np.float32([[0, 0], [160, 0], [160, 160], [0, 160]])
    tilted = corners + np.random.default_rng(seed).uniform(-24, 24, (4, 2)).astype(np.float32)
    probe = cv2.warpPerspective(draw_palm(4, 1), cv2.getPerspectiveTransform(corners, tilted), (160, 160))
    assert matches(draw_palm(4, 0), probe)
    assert not matches(draw_palm(5, 0), probe)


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
    found = find_support(Peaks(peaks[:1], peaks[1:2] + 1j * peaks[2:]), 0.3, 4.0)
    assert found[0] == pytest.approx(expected, abs=1e-5)


@given(small, small, st.integers(0, 999))
def test_the_pose_is_found_among_outliers(shift, twist, seed):
    random = np.random.default_rng(seed)
    moves = (shift + twist * POINTS) * POC.coarse.side
    wrong = random.random(64) < 0.3
    moves[wrong] = random.uniform(-12, 12, (wrong.sum(), 2)) @ [1, 1j]
    peaks = Peaks(np.full((1, 64), 0.7, np.float32), moves[None])
    (pose,) = grow_poses(peaks.shifts / POC.coarse.side, find_support(peaks, 0.3, 3.8))
    assert pose == pytest.approx((shift, twist, 0, 0, 0, 0), abs=0.025)


def terms_of(z):
    return np.stack([z**0, z, z.conj(), z * z, abs(z) ** 2, z.conj() ** 2], axis=-1)


@given(st.integers(0, 999))
def test_fitting_a_pose_equals_ridge_regression(seed):
    random = np.random.default_rng(seed)
    moves, weights = (
        random.normal(0, 0.1, (64, 2)) @ [1, 1j],
        random.normal(size=64).clip(0).astype(np.float32),
    )
    terms = terms_of(POINTS)
    rows = np.vstack(
        [np.sqrt(weights)[:, None] * terms, np.diag(np.sqrt(weights.sum() * np.array(POSE.supple)))]
    )
    expected = np.linalg.lstsq(rows, np.r_[np.sqrt(weights) * moves, np.zeros(6)])[0]
    assert fit_poses(moves[None], weights[None], POSE.supple)[0] == pytest.approx(expected, abs=1e-5)


@given(st.lists(small, min_size=6, max_size=6))
def test_undoing_a_pose_equals_scipy(pose):
    texture = cv2.blur(np.random.default_rng(0).integers(-127, 128, (100, 100), np.int16), (3, 3)).astype(
        np.int8
    )
    rows, columns = np.indices(texture.shape)
    points = (columns - 49.5 + 1j * (rows - 49.5)) / POC.fine.side
    places = columns + 1j * rows + terms_of(points) @ pose * POC.fine.side
    expected = map_coordinates(texture.astype(float), [places.imag, places.real], order=1)
    off_the_edge = abs(np.maximum(abs(places.real - 49.5), abs(places.imag - 49.5)) - 49.5) > 0.1
    assert (
        abs(undo_poses(texture[None], POC.fine.side, np.complex64([pose]))[0] - expected)[off_the_edge].max()
        < 7
    )


@given(st.integers(0, 999), st.integers(0, 64))
def test_pooling_leaves_out_the_best_of_the_points_shown(seed, shown):
    support = np.float32(np.random.default_rng(seed).integers(0, 9, 64) * (np.arange(64) < shown))
    heights = np.float32([np.arange(64) < shown])
    expected = np.sqrt(np.sort(support)[: 64 - shown // 4].sum() / 64)
    assert pool_support(heights, support[None], 0.25)[0] == pytest.approx(expected)
