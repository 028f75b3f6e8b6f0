"""Images that show nobody, as they are and degraded."""

from itertools import product

import cv2
import numpy as np
from marks import as_pixels
from scenes import resaved

SIZES = 32, 48, 64, 128, 160, 300
NOISES = 0, 2, 6, 15
QUALITIES = 100, 70, 30


def _text(side, lines):
    sheet = np.full((160, 160), 128, np.uint8)
    for row, line in enumerate(lines):
        place = 6, int((row + 0.5) * 160 / len(lines)) + 10
        cv2.putText(sheet, line, place, cv2.FONT_HERSHEY_SIMPLEX, 1.1, 220, 2, cv2.LINE_AA)
    return cv2.resize(sheet, (side, side), interpolation=cv2.INTER_AREA)


def patterns(side, random):
    """Return each pattern's grey levels."""
    y, x = (np.indices((side, side)) + 0.5) / side
    edge, radius = np.maximum(abs(x - 0.5), abs(y - 0.5)), np.hypot(x - 0.5, y - 0.5)
    return {
        "flat": 128 + 0 * x,
        "ramp": 40 + 150 * x + 30 * y,
        "vignette": 220 - 240 * radius,
        "noise": random.normal(128, 30, x.shape),
        "stripes": 128 + 60 * np.sin(60 * x),
        "wide stripes": 128 + 60 * np.sign(np.sin(16 * x)),
        "slanted stripes": 128 + 30 * np.sign(np.sin(22 * x + 9 * y)),
        "checkerboard": 60 + 120 * ((x // (1 / 12) + y // (1 / 12)) % 2),
        "wide checkerboard": 60 + 120 * ((x // (1 / 4) + y // (1 / 4)) % 2),
        "rings": 128 + 60 * np.sin(70 * radius),
        "wide rings": 128 + 60 * np.sign(np.sin(28 * radius)),
        "faint rings, off centre": 128 + 15 * np.sin(45 * np.hypot(x - 0.35, y - 0.6)),
        "border": np.where(edge > 0.42, 230, 110),
        "noisy border": np.where(edge > 0.38, np.random.default_rng(0).normal(128, 50, x.shape), 128),
        "a word": _text(side, ["SAMPLE"]),
        "three lines": _text(side, ["SAMPLE", "copy 27", "Lab XYZ"]),
    }


def variants(seed):
    """Yield (pattern, pixels) for every size, depth of added noise and JPEG quality."""
    random = np.random.default_rng(seed)
    for side, noise, quality in product(SIZES, NOISES, QUALITIES):
        for name, levels in patterns(side, random).items():
            yield name, resaved(as_pixels(levels + random.normal(0, noise, levels.shape)), quality)
