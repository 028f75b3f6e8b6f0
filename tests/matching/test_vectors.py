import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from tegata.matching.vectors.lanes import WIDTH
from tegata.matching.vectors.nearest import (
    FULL_LENGTH,
    LARGEST,
    Candidates,
    Queries,
    Shortlists,
    choose_finalists,
    find_finalists,
    find_nearest,
)
from tegata.matching.vectors.products import lay_out_columns, multiply
from tegata.matching.vectors.resampling import resample

seeds = st.integers(0, 99)


@given(st.integers(0, 9), st.integers(1, 70), st.integers(1, 64), seeds)
def test_products_equal_numpy(rows, columns, pairs, seed):
    random = np.random.default_rng(seed)
    source, right = (
        random.integers(-255, 256, 500, np.int16),
        random.integers(-255, 256, (columns, 2 * pairs), np.int16),
    )
    starts, steps = random.integers(250, size=rows), random.integers(249, size=pairs)
    left = source[starts[:, None] + np.c_[steps, steps + 1].ravel()].astype(int)
    assert np.array_equal(
        multiply(source, starts, steps, lay_out_columns(right))[:, :columns], left @ right.T
    )


@given(st.integers(1, 70), st.integers(2, 30), st.integers(1, 2), st.sampled_from([1, 14]), seeds)
def test_the_nearest_equal_those_of_numpy(rows, count, lines, largest, seed):
    random = np.random.default_rng(seed)
    descriptors = random.integers(-largest, largest + 1, (50, 1, 64 * lines), np.int8)
    candidates = random.integers(-largest, largest + 1, (count, 64 * lines), np.int8)
    chosen, offsets = random.integers(50, size=rows), random.integers(-largest, largest + 1, count)
    expected = descriptors[chosen, 0].astype(int) @ candidates.T + offsets

    best, runner_up, nearest = find_nearest(
        Queries.of(descriptors, chosen), Candidates.of(candidates, offsets)
    )
    assert np.array_equal(nearest, expected.argmax(axis=1))
    assert np.array_equal(np.c_[runner_up, best], np.sort(expected)[:, -2:])


@given(st.integers(1, 70), st.integers(1, 30), st.sampled_from([8, 24, 64]), st.sampled_from([1, 20]), seeds)
def test_the_chosen_finalists_equal_those_of_numpy(rows, count, searched, largest, seed):
    random = np.random.default_rng(seed)
    descriptors = random.integers(-largest, largest + 1, (50, 8, FULL_LENGTH), np.int8)
    candidates = random.integers(-largest, largest + 1, (count, FULL_LENGTH), np.int8)
    chosen = random.integers(50, size=rows)
    listed = random.permuted(np.arange(count) < random.integers(1, count + 1, (8, 1)), axis=1)
    rough, full = (descriptors[chosen, :, :n].astype(int) @ candidates.T[:n] for n in (searched, FULL_LENGTH))
    hands = [listed & (listed.cumsum(axis=1) % 4 == hand) for hand in range(4)]
    final = [
        each & (np.where(each, rough, -99999).argmax(2)[..., None] == np.arange(count)) for each in hands
    ]
    expected = np.where(np.any(final, axis=0), full, -99999)

    queries = Queries.of(descriptors[..., :searched].copy(), chosen)
    finalists = find_finalists(queries, Candidates.of(candidates[:, :searched]), Shortlists.of(listed))
    best, nearest = choose_finalists(finalists, descriptors, chosen, Candidates.of(candidates))
    assert np.array_equal(best, expected.max(axis=2))
    assert np.array_equal(nearest, expected.argmax(axis=2))


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_elements_do_not_saturate_and_filling_never_wins(sign):
    query, candidate = np.int8([[[127] * 4 + [0] * 60]]), np.int8([[sign * LARGEST] * 64])
    best, _, nearest = find_nearest(Queries.of(query, np.arange(1)), Candidates.of(candidate))
    assert (best.item(), nearest.item()) == (sign * 4 * 127 * LARGEST, 0)


@given(st.integers(2, 40), seeds)
def test_resampling_equals_scipy(side, seed):
    random = np.random.default_rng(seed)
    images, (y, x) = random.integers(-127, 128, (2, side, side), np.int8), np.indices((side, side))
    largest = np.array([[64 * side, 200, 2], [200, 2, 0], [2, 0, 0]])[..., None]
    maps = random.integers(-largest, largest + 1, (2, 3, 3, 2)) @ [1, 1j] / 128
    places = [np.polynomial.polynomial.polyval2d(y, x, each) for each in maps]
    for image, at, found in zip(images, places, resample(images, maps), strict=True):
        inside = (np.minimum(at.real, at.imag) >= 0) & (np.maximum(at.real, at.imag) < side - 1)
        assert abs(found - inside * map_coordinates(image, [at.imag, at.real], float, order=1)).max() <= 0.5


@pytest.mark.parametrize(
    "processor", [{"NUMBA_CPU_NAME": "generic"}, {"NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2"}]
)
def test_narrower_processors_give_the_same_numbers(processor, tmp_path):
    if "NUMBA_CPU_FEATURES" in processor and WIDTH < 16:
        pytest.skip("this processor has no AVX2")
    program = f"""if True:
        import runpy
        tests = runpy.run_path({__file__!r})
        tests["test_products_equal_numpy"].hypothesis.inner_test(9, 40, 15, 0)
        tests["test_the_nearest_equal_those_of_numpy"].hypothesis.inner_test(70, 21, 2, 14, 0)
        tests["test_the_chosen_finalists_equal_those_of_numpy"].hypothesis.inner_test(37, 21, 24, 20, 0)
        tests["test_resampling_equals_scipy"].hypothesis.inner_test(37, 0)
        print(tests["WIDTH"])
    """
    environment = os.environ | processor | {"NUMBA_CACHE_DIR": str(tmp_path)}
    width = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert int(width) == 8 * len(processor)
