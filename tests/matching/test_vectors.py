import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from tegata.matching.vectors.lanes import WIDTH
from tegata.matching.vectors.nearest import LARGEST, Queries, Shortlists, find_nearest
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


@given(st.integers(1, 140), st.integers(2, 30), st.integers(1, 16), st.sampled_from([1, 14]), seeds)
def test_the_nearest_equal_those_of_numpy(rows, count, words, largest, seed):
    random = np.random.default_rng(seed)
    descriptors = random.integers(-largest, largest + 1, (50, 3, 8 * words), np.int8)
    candidates = random.integers(-largest, largest + 1, (count, 8 * words), np.int8)
    chosen, offsets = random.integers(50, size=rows), random.integers(-largest, largest + 1, count)
    listed = random.permuted(np.arange(count) < random.integers(2, count + 1, (3, 1)), axis=1)
    expected = np.where(listed, descriptors[chosen].astype(int) @ candidates.T + offsets, -99999)

    found = find_nearest(Queries.of(descriptors, chosen), candidates, Shortlists.of(listed), offsets)
    assert np.array_equal(found.candidate, expected.argmax(axis=2))
    assert np.array_equal(np.dstack([found.runner_up, found.best]), np.sort(expected)[..., -2:])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_largest_elements_do_not_saturate_and_filling_never_wins(sign):
    query, candidate = np.int8([[[127] * 4 + [0] * 4]]), np.int8([[sign * LARGEST] * 8])
    found = find_nearest(Queries.of(query, np.arange(1)), candidate, Shortlists.of(np.ones((1, 1), bool)))
    assert (found.best.item(), found.candidate.item()) == (sign * 4 * 127 * LARGEST, 0)


@given(st.integers(2, 40), seeds)
def test_resampling_equals_scipy(side, seed):
    random = np.random.default_rng(seed)
    images, columns = random.integers(-127, 128, (2, side, side), np.int8), np.arange(side)
    starts, slopes, bends = (
        random.integers(-each, each + 1, (2, side, 2)) @ [1, 1j] / 128 for each in (128 * side, 200, 3)
    )
    places = starts[..., None] + slopes[..., None] * columns + bends[..., None] * columns**2
    for image, at, found in zip(images, places, resample(images, starts, slopes, bends), strict=True):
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
        tests["test_the_nearest_equal_those_of_numpy"].hypothesis.inner_test(70, 21, 8, 14, 0)
        tests["test_resampling_equals_scipy"].hypothesis.inner_test(37, 0)
        print(tests["WIDTH"])
    """
    environment = os.environ | processor | {"NUMBA_CACHE_DIR": str(tmp_path)}
    width = subprocess.check_output([sys.executable, "-c", program], env=environment)
    assert int(width) == 8 * len(processor)
