"""An upload is read as the same file is in Python."""

import cv2
import numpy as np

from tegata.demo.hands import draw_palm
from tegata.images import encode_image, to_grey


def test_deep_colour_and_an_unended_jpeg_match_but_a_cut_one_is_refused(site):
    site.gallery.enroll("zoe", draw_palm(7, 0))
    grey = to_grey(draw_palm(7, 1))
    deep = cv2.imencode(".png", np.dstack([grey.astype(np.uint16) * 4] * 3))[1].tobytes()
    jpeg = encode_image(grey, quality=95)
    for file in (deep, jpeg[:-2]):
        assert site.terminal.submit("verify", file, person="zoe").json()["match"]
    assert "damaged" in site.terminal.submit("verify", jpeg[:-40], person="zoe").json()["error"]["message"]
