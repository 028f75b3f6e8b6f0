"""Textures that are quick to draw and to match, and a folder of them."""

import cv2
import numpy as np
import pytest

import tegata
from tegata.images import write_image


def _draw(person, shot=0):
    own, noise = (np.random.default_rng(seed).normal(size=(32, 32)) for seed in (person, [person, shot, 1]))
    return np.uint8(128 + 40 * cv2.GaussianBlur(own + noise / 2, (0, 0), 0.7).clip(-3, 3))


def detail(region):
    small = cv2.resize(np.float32(region), (32, 32), interpolation=cv2.INTER_AREA)
    return small - cv2.GaussianBlur(small, (0, 0), 2)


@pytest.fixture(scope="session")
def draw():
    return _draw


@pytest.fixture(scope="session")
def mine():
    """The options that choose a user's function."""
    return {"matcher": detail, "cropped": True}


@pytest.fixture(scope="session")
def lay_out(tmp_path_factory):
    """Writes each (label, person, shot) into a new folder."""

    def lay_out(photos):
        folder = tmp_path_factory.mktemp("camera")
        for label, person, shot in photos:
            write_image(folder / str(label) / f"{person}-{shot}.png", _draw(person, shot))
        return folder

    return lay_out


@pytest.fixture(scope="session")
def camera(lay_out):
    return lay_out((person, person, shot) for person, shot in np.ndindex(30, 4))


@pytest.fixture(scope="session")
def calibration(camera, mine, tmp_path_factory):
    file = tmp_path_factory.mktemp("calibration") / "mine.json"
    tegata.calibrate(camera, file, **mine)
    return file
