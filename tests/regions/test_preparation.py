import numpy as np
import pytest

from tegata.demo.faces import draw_face_region
from tegata.regions.preparation import prepare_face


def test_without_correction_a_face_is_only_resized():
    face = np.random.default_rng(0).integers(0, 256, (64, 64), np.uint8)
    assert np.array_equal(prepare_face(face.repeat(2, axis=0).repeat(3, axis=1), "none"), face)


def test_correction_undoes_light_from_one_side():
    face = draw_face_region(0)
    shaded = np.uint8(face * np.geomspace(0.25, 1, face.shape[1]))
    errors = {
        lighting: np.abs(prepare_face(face, lighting) - np.float32(prepare_face(shaded, lighting))).mean()
        / prepare_face(face, lighting).std()
        for lighting in ("none", "corrected")
    }
    assert errors["corrected"] < errors["none"] / 3


@pytest.mark.parametrize("level", [0, 90, 255])
def test_a_blank_image_stays_blank(level):
    assert np.isin(prepare_face(np.full((50, 70), level, np.uint8)), (127, 128)).all()


def test_the_correction_never_changes():
    """EtC images of any age must stay comparable."""
    y, x = np.indices((64, 64))
    assert prepare_face(np.uint8(x * y % 251))[5::9, 20].tolist() == [188, 24, 228, 194, 67, 214, 219]
