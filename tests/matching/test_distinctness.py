import numpy as np
import pytest

import tegata
from tegata.demo.hands import draw_palm

Y, X = np.mgrid[:160, :160]
NOISE = np.random.default_rng(0).normal(0, 1, X.shape)
EMPTY = {
    "flat": (X * 0 + 128, "blank"),
    "black": (X * 0, "blank"),
    "a mark on a flat ground": (128 + 60 * NOISE * (abs(X - 80) < 40) * (abs(Y - 80) < 15), "blank"),
    "ramp": (40 + X + 0.3 * Y, "pattern"),
    "vignette": (220 - 1.5 * np.hypot(X - 80, Y - 80), "pattern"),
    "stripes": (128 + 60 * np.sin(X / 2), "blank|pattern"),
    "slanted bars": (128 + 60 * np.sign(np.sin((X + 0.4 * Y) / 7)), "pattern"),
    "noisy stripes": (128 + 20 * np.sin(X / 2) + 20 * NOISE, "pattern"),
    "rings": (128 + 60 * np.sin(np.hypot(X - 80, Y - 80) / 2), "pattern"),
    "checkerboard": (60 + 120 * ((X // 10 + Y // 10) % 2), "pattern"),
    "wide checkerboard": (60 + 120 * ((X // 32 + Y // 32) % 2), "pattern"),
    "noise": (128 + 30 * NOISE, "noise"),
}


@pytest.mark.parametrize("matcher", ["poc", "sift"])
@pytest.mark.parametrize("name", EMPTY)
def test_a_region_with_nothing_to_identify_is_refused(name, matcher):
    levels, cause = EMPTY[name]
    with pytest.raises(tegata.PhotoError, match=cause):
        tegata.compare(draw_palm(1), levels.clip(0, 255).astype(np.uint8), cropped=True, matcher=matcher)


@pytest.mark.parametrize("score", ["count", "concentration", "fused"])
def test_blank_halves_do_not_match_each_other(score):
    first, second = (np.where(X < 80, 0, draw_palm(person)) for person in (1, 2))
    assert not tegata.compare(first, second, cropped=True, score=score)
