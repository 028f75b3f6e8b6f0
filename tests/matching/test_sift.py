import cv2
import numpy as np
import pytest

from tegata.demo.hands import draw_palm
from tegata.errors import PhotoError
from tegata.matching import create_matcher


@pytest.mark.parametrize("other", [(1, 1), (2, 0)])
def test_matches_equal_those_of_opencv(other):
    matcher = create_matcher("sift")
    templates = [matcher.template(draw_palm(*which)) for which in ((1, 0), other)]
    descriptors = [np.float32(each["descriptors"][: each["size"]]) for each in templates]
    pairs = cv2.BFMatcher().knnMatch(*descriptors, k=2)
    kept = [best for best, runner_up in pairs if 1.3 * best.distance**2 < runner_up.distance**2]

    found = matcher.correspond(*templates)
    assert len(kept) > 0
    assert np.allclose(found.reference, templates[0]["points"][[each.queryIdx for each in kept]])
    assert np.allclose(found.probe, templates[1]["points"][[each.trainIdx for each in kept]], atol=1e-4)
    assert (found.reference_points, found.probe_points) == tuple(map(len, descriptors))


def test_a_region_without_keypoints_is_refused():
    with pytest.raises(PhotoError, match="blank"):
        create_matcher("sift").template(np.full((160, 160), 90, np.uint8))
