import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tegata.matching.vectors.products import INDEX_BITS, as_pairs, find_nearest, lay_out_all, multiply


@given(
    st.integers(0, 9), st.integers(2, 70), st.integers(1, 64), st.sampled_from([1, 60]), st.integers(0, 99)
)
def test_products_equal_numpy(query_count, candidate_count, pairs, largest, seed):
    random = np.random.default_rng(seed)
    queries = random.integers(-largest, largest + 1, (query_count, 2 * pairs))
    candidates = random.integers(-largest, largest + 1, (candidate_count, 2 * pairs))
    offsets = random.integers(-largest, largest + 1, candidate_count)
    expected = queries @ candidates.T + offsets
    laid_out = lay_out_all(candidates, offsets)

    assert np.array_equal(multiply(as_pairs(queries), laid_out)[:, :candidate_count], expected)
    similarities, indices = np.divmod(find_nearest(as_pairs(queries), laid_out), 2**INDEX_BITS)
    order = np.argsort(expected, axis=1, kind="stable")[:, :-3:-1]
    assert np.array_equal(indices, order)
    assert np.array_equal(similarities, np.take_along_axis(expected, order, axis=1))


def test_a_processor_without_the_multiply_add_gives_the_same_products(tmp_path):
    program = """if True:
        import numpy as np
        from tegata.matching.vectors.products import as_pairs, lay_out_all, multiply
        from tegata.matching.vectors.lanes import WIDTH
        a, b = np.random.default_rng(0).integers(-255, 256, (2, 40, 30))
        print(WIDTH, np.array_equal(multiply(as_pairs(a), lay_out_all(b))[:, :40], a @ b.T))
    """
    environment = os.environ | {"NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output([sys.executable, "-c", program], env=environment, text=True)
    assert output.split() == ["8", "True"]


@pytest.mark.parametrize("count", [1, 5])
def test_padding_never_wins(count):
    found = find_nearest(as_pairs([[100, 100]]), lay_out_all(np.full((count, 2), -100)))
    assert divmod(found[0, 0], 2**INDEX_BITS) == (-20000, count - 1)
