"""Made-up palms to fill a gallery: real ones of casia-tune, mirrored, mixed and warped.

Half are single palms, which resemble strangers as much as any real palm does, but of which there are few.
The others are the mean of two, of which there are many.
"""

import cv2
import numpy as np
from tuning import CASIA, regions_of

SIDE = 96
"""Pixels: all that the matcher looks at. Small records keep a large gallery quick to build."""

_WARP = 0.7  # pixels; the standard deviation of the moves at the knots of a 4x4 grid
_GRID = np.dstack(np.meshgrid(np.arange(SIDE), np.arange(SIDE))).astype(np.float32)


def left_palms():
    """Return the regions of casia-tune as (regions, SIDE, SIDE), with right hands mirrored."""
    regions = [region[:, :: -1 if photo.label.endswith("r") else 1] for photo, region in regions_of(CASIA)]
    return np.array([cv2.resize(region, (SIDE, SIDE), interpolation=cv2.INTER_AREA) for region in regions])


def make_distractor(palms, seed):
    """Make a left or a right palm from `left_palms`."""
    random = np.random.default_rng(seed)
    mixed = palms[random.integers(len(palms), size=1 + seed % 2)].mean(axis=0, dtype=np.float32)
    knots = random.normal(0, _WARP, (4, 4, 2)).astype(np.float32)
    places = _GRID + cv2.resize(knots, (SIDE, SIDE), interpolation=cv2.INTER_CUBIC)
    warped = cv2.remap(mixed, places, None, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)
    return cv2.convertScaleAbs(warped[:, :: random.choice([-1, 1])])
