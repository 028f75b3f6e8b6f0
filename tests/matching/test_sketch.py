import itertools

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.demo.hands import draw_palm
from tegata.matching import create_matcher
from tegata.matching.poc.mirroring import LEANING_BYTES
from tegata.matching.poc.parameters import POC, SKETCH
from tegata.matching.poc.sketch import SKETCH_BYTES, make_sketch, score_sketches
from tegata.matching.poc.spectra import describe, make_basis

MATCHER = create_matcher("poc")
SIDE = POC.coarse.side + 2 * POC.overhang


@pytest.fixture(scope="module")
def sketches():
    return np.array([MATCHER.sketch(MATCHER.template(draw_palm(person, 0))) for person in range(40)])


def plain_score(probe, reference):
    """The score of two textures, with signs as +1 and -1 and nothing packed."""
    basis, last = make_basis(SKETCH.level), SIDE - SKETCH.level.block
    steps = np.rint(np.linspace(SKETCH.inset, last - SKETCH.inset, SKETCH.grid)).astype(int)
    places = np.array(list(itertools.product(range(last + 1), repeat=2)))
    spectra = describe(probe.astype(np.int16), places, basis)
    signs = np.where(spectra > 0, 1, -1)
    np.put_along_axis(signs, np.argsort(-abs(spectra), kind="stable")[:, SKETCH.bits_heeded :], 0, axis=1)
    peaks = {}
    for point in itertools.product(range(SKETCH.grid), repeat=2):
        corner = steps[list(point)]
        own = np.where(describe(reference.astype(np.int16), corner[None], basis)[0] > 0, 1, -1)
        moves = places - corner
        tried = (np.hypot(*moves.T) <= POC.reach) & (moves.sum(axis=1) % 2 == 0) & spectra.any(axis=1)
        heights = np.where(tried, signs @ own / SKETCH.bits_heeded, -1)
        peaks[point] = max(heights.max() - SKETCH.floor, 0), moves[heights.argmax()]
    score = 0
    for a, b in itertools.combinations(peaks, 2):
        if (distance := np.hypot(*np.subtract(a, b))) < 2:
            gap = ((peaks[a][1] - peaks[b][1]) ** 2).sum()
            score += peaks[a][0] * peaks[b][0] * max(1 - gap / SKETCH.slack**2 / distance, 0) ** 2
    return score


@settings(max_examples=15)
@given(seed=st.integers(0, 999), shared=st.floats(0, 1), blank_rows=st.integers(0, SIDE))
def test_counting_bits_equals_correlating_signs(seed, shared, blank_rows):
    reference, other = np.random.default_rng(seed).integers(-127, 128, (2, SIDE, SIDE), np.int8)
    probe = np.int8(shared * np.roll(reference, (3, -5), (0, 1)) + (1 - shared) * other)
    probe[:blank_rows] = 0
    (score,) = score_sketches(probe, make_sketch(reference)[None], np.arange(1))
    assert score == pytest.approx(plain_score(probe, reference), rel=1e-4, abs=1e-5)


@settings(max_examples=25)
@given(chosen=st.lists(st.integers(0, 39), max_size=100))
def test_a_rating_does_not_depend_on_the_other_sketches(sketches, chosen):
    probe = MATCHER.template(draw_palm(3, 1))
    assert sketches.shape[1] == SKETCH_BYTES + LEANING_BYTES
    assert np.array_equal(
        MATCHER.score_sketches(probe, sketches[chosen]), MATCHER.score_sketches(probe, sketches)[chosen]
    )


@settings(max_examples=25)
@given(
    person=st.integers(0, 39),
    angle=st.floats(-8, 8),
    scale=st.floats(0.92, 1.08),
    shift=st.tuples(st.floats(-16, 16), st.floats(-16, 16)),
)
def test_another_badly_aligned_photo_of_a_palm_rates_highest(sketches, person, angle, scale, shift):
    matrix = cv2.getRotationMatrix2D((79.5, 79.5), angle, scale)
    matrix[:, 2] += shift
    probe = MATCHER.template(cv2.warpAffine(draw_palm(person, 1), matrix, (160, 160)))
    assert MATCHER.score_sketches(probe, sketches).argmax() == person
