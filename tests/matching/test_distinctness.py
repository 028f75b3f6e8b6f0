import cv2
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


SHEET = np.full(X.shape, 128, np.uint8)
for row, text in enumerate(["SAMPLE", "copy 27", "Lab XYZ"]):
    cv2.putText(SHEET, text, (6, 36 + 53 * row), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 220, 2)
DRAWN = {
    "rings": 128 + 60 * np.sin(np.hypot(X - 80, Y - 80) / 2.3),
    "rings, off centre": 128 + 30 * np.sin(np.hypot(X - 55, Y - 95) / 3.5),
    "wide stripes": 128 + 60 * np.sign(np.sin(X / 10)),
    "border": np.where(np.maximum(abs(X - 79.5), abs(Y - 79.5)) > 66, 230, 110),
    "text": SHEET,
}


@pytest.mark.parametrize("side", [32, 64, 300])
@pytest.mark.parametrize("name", DRAWN)
def test_noise_and_compression_do_not_hide_a_pattern(name, side):
    levels = cv2.resize(DRAWN[name].astype(float), (side, side), interpolation=cv2.INTER_AREA)
    noisy = (levels + np.random.default_rng(0).normal(0, 4, levels.shape)).clip(0, 255).astype(np.uint8)
    photo = cv2.imencode(".jpg", noisy, [cv2.IMWRITE_JPEG_QUALITY, 50])[1].tobytes()
    with pytest.raises(tegata.PhotoError):
        tegata.compare(draw_palm(1), photo, cropped=True)


@pytest.mark.parametrize("beside", [0, 40, 255])
@pytest.mark.parametrize("hidden", [X + Y < 60, X > 130])
def test_a_faint_palm_is_not_refused_for_a_bold_edge(hidden, beside):
    faint = np.where(hidden, beside, 100 + draw_palm(1) // 3).astype(np.uint8)
    assert tegata.compare(draw_palm(1), faint, cropped=True).match


@pytest.mark.parametrize("score", ["count", "concentration", "fused"])
def test_blank_halves_do_not_match_each_other(score):
    first, second = (np.where(X < 80, 0, draw_palm(person)) for person in (1, 2))
    assert not tegata.compare(first, second, cropped=True, score=score)
