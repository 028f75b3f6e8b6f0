from dataclasses import replace

import numpy as np
import pytest

from tegata.demo.hands import draw_palm
from tegata.matching.points.correspondences import Correspondences
from tegata.pipeline import Decision
from tegata.pipeline.explanation import draw_explanation
from tegata.regions import extract_region

pytestmark = pytest.mark.filterwarnings("error")

GREEN, RED, ORANGE = (0x14, 0x75, 0x3C), (0xB3, 0x26, 0x1E), (0xFF, 0x9D, 0x1C)


def explain(matches=60, score=30, name="photo", jitter=1):
    rng = np.random.default_rng(0)
    points = rng.uniform(10, 150, (matches, 2))
    moved = points + 3 + jitter * rng.normal(size=points.shape)
    pairs = Correspondences(points, moved, np.ones(matches, bool), 150, 150)
    region = replace(extract_region(draw_palm(0), cropped=True), name=name)
    return draw_explanation(region, region, pairs, Decision(score >= 10, score, 10, 1e-4), "test")


def shows(picture, colour):
    return (picture == colour).all(axis=2).any()


def test_the_verdict_is_green_or_red():
    match, no_match = explain(score=30), explain(score=3)
    assert (shows(match, GREEN), shows(match, RED)) == (True, False)
    assert (shows(no_match, GREEN), shows(no_match, RED)) == (False, True)


@pytest.mark.parametrize(("matches", "jitter", "marked"), [(0, 1, False), (1, 1, False), (60, 0, True)])
def test_the_heaviest_component_is_marked_where_a_mixture_can_be_fitted(matches, jitter, marked):
    picture = explain(matches, jitter=jitter)
    plots = picture[:, picture.shape[1] * 3 // 4 :]
    assert shows(plots, ORANGE) == marked


@pytest.mark.parametrize(
    "name", [r"$\nope{$.png", "手形/ฝ่ามือ\n\udcff.png", "long" * 60 + ".png"], ids=["maths", "scripts", "long"]
)
def test_any_file_name_is_drawn_as_text_within_its_line(name):
    rows, _ = np.nonzero((explain(name=name) != explain()).any(axis=2))
    assert 0 < np.ptp(rows) < 30
