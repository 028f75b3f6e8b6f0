"""The transformer, against scikit-learn and against scrambling."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.decomposition import PCA, KernelPCA
from sklearn.utils.estimator_checks import parametrize_with_checks

from tegata import Eigenfaces
from tegata.keys import Key
from tegata.matching.eigenface.kernels import KERNELS
from tegata.scrambling import scramble


def noise(count, length=256, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (count, length), np.uint8)


@parametrize_with_checks([Eigenfaces(), Eigenfaces(2, kernel="linear"), Eigenfaces(1, kernel="poly")])
def test_it_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("count", [20, 301], ids=["dense", "Lanczos"])
@pytest.mark.parametrize("unit", [1, 1 / 255], ids=["8-bit", "fractions"])
def test_features_are_those_of_kernel_pca_on_centred_pixels(kernel, count, unit):
    faces, queries = noise(count, 99) * unit, noise(5, 99, seed=1) * unit
    model, mean = Eigenfaces(8, kernel=kernel).fit(faces), faces.mean(axis=0)
    oracle = KernelPCA(8, kernel=kernel, gamma=model.gamma_, degree=2, eigen_solver="dense").fit(faces - mean)
    expected = oracle.transform(queries - mean)
    np.testing.assert_allclose(model.transform(queries), expected, atol=1e-4 * expected.std())
    np.testing.assert_allclose(model.eigenvalues_, oracle.eigenvalues_, rtol=1e-5)


@settings(max_examples=40)
@given(
    secret=st.binary(min_size=32, max_size=32),
    block=st.sampled_from([1, 2, 4, 8]),
    kernel=st.sampled_from(KERNELS),
    count=st.integers(2, 150),
    components=st.integers(1, 20),
)
def test_scrambling_changes_no_bit(secret, block, kernel, count, components):
    plain, key = noise(count + 3, seed=count), Key("etc", secret)
    etc = np.array([scramble(row.reshape(16, 16), key, block=block).ravel() for row in plain])
    first, second = (Eigenfaces(components, kernel=kernel).fit(x[:count]).transform(x) for x in (plain, etc))
    assert first.tobytes() == second.tobytes()


def test_neither_type_nor_layout_nor_batch_changes_a_bit():
    faces = noise(300)
    model = Eigenfaces(5).fit(faces)
    features = model.transform(faces)
    assert np.array_equal(Eigenfaces(5).fit_transform(np.asfortranarray(faces, float)), features)
    assert np.array_equal(np.vstack([model.transform(row[None]) for row in faces]), features)
    assert np.array_equal(model.transform([faces[0], faces[1] + 0.5])[0], features[0])


@pytest.mark.parametrize("length", [33_025, 40_000])
def test_large_images_of_full_contrast_do_not_overflow(length):
    faces = np.repeat(np.uint8([[0], [255]]), length, axis=1)
    features = Eigenfaces(kernel="linear").fit_transform(faces)
    np.testing.assert_allclose(abs(features), 127.5 * length**0.5)


@pytest.mark.parametrize("kernel", KERNELS)
@pytest.mark.parametrize("copies", [1, 40], ids=["dense", "Lanczos"])
@pytest.mark.parametrize("different", [2, 4])
def test_no_more_components_are_kept_than_the_faces_span(kernel, copies, different):
    faces = np.tile(noise(different), (copies, 1))
    first, second = (Eigenfaces(10, kernel=kernel).fit_transform(faces) for _ in range(2))
    assert first.shape == (len(faces), different - 1)
    assert np.array_equal(first, second)


def test_equal_faces_span_nothing():
    assert Eigenfaces(2).fit_transform(np.tile(noise(1), (50, 1))).shape == (50, 0)


def test_many_faces_are_thinned_evenly():
    faces = noise(91)
    thinned = Eigenfaces(3, max_faces=10).fit(faces)
    assert np.array_equal(thinned.transform(faces), Eigenfaces(3).fit(faces[::10]).transform(faces))


def test_the_images_are_those_of_pca():
    faces = noise(20, 48)
    model, oracle = Eigenfaces(4, kernel="linear", image_shape=(8, 6)).fit(faces), PCA(4).fit(faces)
    np.testing.assert_allclose(model.mean_face_, oracle.mean_.reshape(8, 6))
    np.testing.assert_allclose(abs(model.eigenfaces_), abs(oracle.components_).reshape(4, 8, 6), atol=1e-9)
    assert not hasattr(Eigenfaces(4, kernel="rbf").fit(faces), "eigenfaces_")
