import cv2
import numpy as np
from skimage import data
from skimage.feature import Cascade

from tegata.regions.face.cascade import WINDOW, load_cascade, scan

HEAD = cv2.resize(data.astronaut()[30:210, 135:315, 1], (40, 40), interpolation=cv2.INTER_AREA)


def passes(window):
    cascade = load_cascade()
    weights = []
    for (x, y, width, height), table in zip(cascade.blocks, cascade.weights, strict=True):
        blocks = window[y : y + 3 * height, x : x + 3 * width].reshape(3, height, 3, width).sum(axis=(1, 3))
        weights.append(table[((blocks >= blocks[1, 1]) * [[128, 64, 32], [1, 0, 16], [2, 4, 8]]).sum()])
    stages = np.split(np.array(weights, float), cascade.ends[:-1])
    return all(stage.sum() >= least for stage, least in zip(stages, cascade.thresholds, strict=True))


def test_the_kernel_agrees_with_plain_numpy():
    places = range(len(HEAD) - WINDOW + 1)
    expected = [[x, y] for y in places for x in places if passes(HEAD[y : y + WINDOW, x : x + WINDOW])]
    assert expected
    assert (scan(HEAD) - (WINDOW - 1) / 2).tolist() == expected


def test_the_face_is_where_scikit_image_finds_it():
    detector = Cascade(data.lbp_frontal_face_cascade_filename())
    (box,) = detector.detect_multi_scale(HEAD, 1.1, 1, (24, 24), (26, 26), min_neighbor_number=1)
    centre = np.array([box["c"], box["r"]]) + (box["width"] - 1) / 2
    assert np.abs(scan(HEAD).mean(axis=0) - centre).max() < 2
