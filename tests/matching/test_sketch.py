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
from tegata.matching.poc.sketch import make_sketch, score_views
from tegata.matching.poc.spectra import describe, lowest_frequencies, make_basis

MATCHER = create_matcher("poc")
SIDE = POC.coarse.side + 2 * POC.overhang
PLACES = np.array(list(itertools.product(range(SIDE - SKETCH.level.block + 1), repeat=2)))


@pytest.fixture(scope="module")
def sketches():
    return np.array([MATCHER.sketch(MATCHER.template(draw_palm(person, 0))) for person in range(40)])


def plain_score(probe, reference, how):
    """The score of two textures, with signs as +1 and -1 and nothing packed."""
    basis, last = make_basis(SKETCH.level), SIDE - SKETCH.level.block
    steps = np.rint(np.linspace(SKETCH.inset, last - SKETCH.inset, SKETCH.grid)).astype(int)
    spectra = describe(probe.astype(np.int16), PLACES, basis)
    gains = np.tile(2**14 * np.exp(-how.damping * (lowest_frequencies(SKETCH.level) ** 2).sum(axis=1)), 2)
    signs, strengths = np.sign(spectra), abs(spectra) * gains.astype(int) - np.arange(len(gains))
    np.put_along_axis(signs, np.argsort(-strengths)[:, how.bits_heeded :], 0, axis=1)
    peaks = {}
    for point in itertools.product(range(SKETCH.grid), repeat=2):
        corner = steps[list(point)]
        own = np.where(describe(reference.astype(np.int16), corner[None], basis)[0] > 0, 1, -1)
        moves = PLACES - corner
        tried = (np.hypot(*moves.T) <= POC.reach) & (moves @ [1, how.lattice[0]] % how.lattice[1] == 0)
        heights = np.where(tried, (signs == own).sum(axis=1) * 2 / how.bits_heeded - 1, -1)
        peaks[point] = max(heights.max() - how.floor, 0), moves[heights.argmax()]
    score = 0
    for a, b in itertools.combinations(peaks, 2):
        if (distance := np.hypot(*np.subtract(a, b))) < 2:
            gap = ((peaks[a][1] - peaks[b][1]) ** 2).sum()
            score += peaks[a][0] * peaks[b][0] * max(1 - gap / SKETCH.slack**2 / distance, 0) ** 2
    return score


def score_pair(probe, reference, how, mirrored=False):
    spectra = describe(probe.astype(np.int16), PLACES, make_basis(SKETCH.level))
    sketch = make_sketch(reference, np.zeros(LEANING_BYTES, np.int8))
    return score_views(spectra, sketch[None], np.array([int(mirrored)]), how)[0]


def textures(seed, shared):
    reference, other = np.random.default_rng(seed).integers(-127, 128, (2, SIDE, SIDE), np.int8)
    return np.int8(shared * np.roll(reference, (3, -5), (0, 1)) + (1 - shared) * other), reference


@pytest.mark.parametrize("how", [SKETCH.quick, SKETCH.thorough])
@settings(max_examples=10)
@given(seed=st.integers(0, 999), shared=st.floats(0, 1), blank_rows=st.integers(0, SIDE))
def test_counting_bits_equals_correlating_signs(how, seed, shared, blank_rows):
    probe, reference = textures(seed, shared)
    probe[:blank_rows] = 0
    expected = plain_score(probe, reference, how)
    assert score_pair(probe, reference, how) == pytest.approx(expected, rel=1e-4, abs=1e-5)


def test_a_mirrored_view_is_the_sketch_of_the_mirror_image_but_for_the_signs_of_zeros():
    probe, reference = textures(0, 0.9)
    mirrored = score_pair(probe, reference[:, ::-1].copy(), SKETCH.thorough, mirrored=True)
    assert mirrored == pytest.approx(score_pair(probe, reference, SKETCH.thorough), rel=0.02)
    assert mirrored > 10


@settings(max_examples=10)
@given(count=st.integers(0, SKETCH.least_kept), seed=st.integers(0, 999))
def test_a_rating_does_not_depend_on_the_other_sketches_while_they_are_few(sketches, count, seed):
    probe, chosen = MATCHER.template(draw_palm(3, 1)), np.random.default_rng(seed).integers(40, size=count)
    assert np.array_equal(
        MATCHER.score_sketches(probe, sketches[chosen]), MATCHER.score_sketches(probe, sketches)[chosen]
    )


@pytest.mark.parametrize("way", [1, -1])
def test_of_many_sketches_most_are_dismissed_and_the_like_ones_keep_their_ratings(sketches, way):
    probe, random = MATCHER.template(draw_palm(3, 1)[:, ::way].copy()), np.random.default_rng(0)
    crowd = np.column_stack([column[random.integers(40, size=20_000)] for column in sketches.T])
    crowd[[0, 7_777, -1]] = sketches[3]
    ratings = MATCHER.score_sketches(probe, crowd)
    assert list(ratings[[0, 7_777, -1]]) == [MATCHER.score_sketches(probe, sketches)[3]] * 3
    assert SKETCH.least_kept / 2 <= np.count_nonzero(ratings) < 1.1 * SKETCH.least_kept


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
