import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.regions import Framing

FRAMING = Framing(size=40, span=30, height=-5, margin=10, version=1)


def anchors_at(angle, span, centre=(300, 300)):
    half = span / 2 * np.array([np.cos(angle), np.sin(angle)])
    return np.array([centre - half, centre + half])


@settings(derandomize=True, deadline=None, max_examples=30)
@given(angle=st.floats(-np.pi, np.pi), span=st.floats(20, 120))
def test_each_pixel_comes_from_where_geometry_says(angle, span):
    ramp = np.tile(np.arange(600) * 0.4, (600, 1)).round().astype(np.uint8)
    right, down = np.meshgrid(np.arange(40) - 19.5, np.arange(40) + 5)
    x = 300 + span / 30 * (right * np.cos(angle) - down * np.sin(angle))
    assert FRAMING.cut(ramp, anchors_at(angle, span)) == pytest.approx(0.4 * x, abs=1.3)


def test_detail_too_fine_for_the_region_does_not_alias():
    stripes = np.tile(np.array([0, 0, 255, 255], np.uint8), (600, 150))
    assert FRAMING.cut(stripes, anchors_at(0.2, 239, (300, 150))).std() < 8


def test_a_region_is_the_middle_of_its_surround():
    photo = np.random.default_rng(0).integers(0, 256, (600, 600, 3), np.uint8)
    surround = FRAMING.surround(photo, anchors_at(1, 70))
    region = FRAMING.recut(surround)
    assert np.array_equal(region, surround.pixels[10:-10, 10:-10])


def test_a_later_framing_cuts_its_region_from_an_earlier_surround():
    photo = np.random.default_rng(0).integers(0, 256, (600, 600), np.uint8)
    later = Framing(size=44, span=30, height=-8, margin=10, version=2)
    anchors = anchors_at(1, 70)
    region = later.recut(FRAMING.surround(photo, anchors))
    assert region == pytest.approx(later.cut(photo, anchors).astype(float), abs=3)
