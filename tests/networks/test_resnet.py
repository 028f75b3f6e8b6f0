import dlib
import numpy as np
import pytest
from skimage import data

from tegata.networks import run
from tegata.networks.store import list_models
from tegata.networks.table import FACE_EMBEDDING


@pytest.fixture(scope="module")
def original():
    (path,) = (model.path for model in list_models() if model.name == "face-embedding")
    return dlib.face_recognition_model_v1(path)


@pytest.mark.parametrize(
    "image",
    [
        data.astronaut()[45:195, 150:300],
        np.random.default_rng(0).integers(0, 256, (150, 150, 3), np.uint8),
        np.zeros((150, 150, 3), np.uint8),
    ],
    ids=["portrait", "noise", "black"],
)
def test_the_translated_network_gives_what_dlib_gives(original, image):
    expected = original.compute_face_descriptor(np.ascontiguousarray(image))
    np.testing.assert_allclose(run(FACE_EMBEDDING, image)[0], np.array(expected), atol=1e-5)
