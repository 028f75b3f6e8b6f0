import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import skimage.data
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.errors import TegataError
from tegata.networks import Window, detect, run, table
from tegata.networks.detection import decode


def noise(network, seed=0):
    return np.random.default_rng(seed).integers(0, 256, (network.side, network.side, 3), np.uint8)


@pytest.mark.parametrize("network", table.NETWORKS.values(), ids=table.NETWORKS)
def test_threads_get_the_results_of_a_single_one(network):
    images = [noise(network, seed) for seed in range(8)]
    alone = [np.concatenate(run(network, image)) for image in images]
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(lambda image: np.concatenate(run(network, image)), images))
    np.testing.assert_array_equal(together, alone)
    assert not np.array_equal(alone[0], alone[1])


def test_grey_is_taken_as_three_equal_colours():
    grey = noise(table.HAND_LANDMARKS)[..., 0]
    outputs = (run(table.HAND_LANDMARKS, image)[0] for image in (grey, np.dstack([grey] * 3)))
    np.testing.assert_array_equal(*outputs)


@pytest.mark.parametrize(("prelude", "heard"), [("", "after"), ("os.close(2)", "")])
def test_the_runtime_loads_late_and_prints_nothing(prelude, heard):
    program = f"""
import os, sys, numpy
from tegata.networks import run, table
assert "ai_edge_litert" not in sys.modules
{prelude}
for network in table.NETWORKS.values():
    run(network, numpy.zeros((network.side, network.side), "uint8"))
if {heard!r}:
    os.write(2, b"after")
"""
    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stderr
        == heard
    )


@pytest.mark.parametrize(
    ("change", "cause"), [({"sha256": "0" * 64}, "is damaged"), ({"member": "gone.tflite"}, "is missing")]
)
def test_a_missing_or_damaged_network_is_named(change, cause):
    network = table.HAND_LANDMARKS._replace(file=table.HAND_LANDMARKS.file._replace(**change))
    with pytest.raises(TegataError, match=f"{cause}.*Install Tegata again"):
        run(network, noise(network))


def test_the_licence_lies_beside_the_networks():
    assert "Apache License" in table.LICENCE.path.read_text()


@settings(derandomize=True, deadline=None, max_examples=25)
@given(angle=st.floats(0, 6.3), size=st.floats(60, 700))
def test_a_window_maps_what_it_shows_back_to_the_photo(angle, size):
    spot = 410.0 + 290j
    rows, columns = np.mgrid[:601, :803]
    photo = (255 * np.exp(-((np.abs(columns + 1j * rows - spot) / (size / 20)) ** 2))).astype(np.uint8)
    window = Window(400 + 300j, size * np.exp(1j * angle))
    shown = window.cut(photo, 64)
    steps = (np.arange(64) + 0.5) / 64
    centre = (shown * (steps + 1j * steps[:, None])).sum() / shown.sum()
    assert abs(window.place(centre) - spot) < 0.3


def test_anchors_that_see_one_thing_are_merged():
    offsets, logits = np.zeros((8, 6)), np.full(8, -9.0)
    offsets[:, 2:4] = 0.2
    offsets[1, [0, 4]] = 0.02
    logits[[0, 1, 7]] = 1, 1, 2
    far, near = decode(offsets, logits, ((2, 2),), Window(50 + 50j, 100), 0.5)
    assert (far.centre, far.size, far.score) == pytest.approx((75 + 75j, 20, 1 / (1 + np.exp(-2))))
    assert (near.centre, *near.points) == pytest.approx((26 + 25j, 26 + 25j))


@pytest.mark.parametrize("network", [table.FACE_DETECTOR, table.FAR_FACE_DETECTOR])
@pytest.mark.parametrize("turn", [1, np.exp(0.3j)])
def test_a_detector_finds_the_eyes_of_the_portrait(network, turn):
    (face,) = detect(network, skimage.data.astronaut(), Window(240 + 180j, 400 * turn))
    assert np.abs(face.points[:2] - [203 + 101j, 247 + 103j]).max() < 6
