"""Do altered copies of real hands still match another photo of the same palm?

    python benchmarks/palm_copies.py ~/tegata-data/casia-tune

Each copy is made from one photo of a palm and compared with another, untouched one. A copy that is refused
counts as not matching.
"""

import argparse
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import skimage.data

import tegata
from tegata.errors import PhotoError
from tegata.images import read_photo

PICTURES = ("astronaut", "brick", "camera", "chelsea", "coffee", "coins", "grass", "gravel", "page", "rocket")
SKIN_TONES = ((255, 219, 190), (240, 184, 150), (205, 150, 110), (160, 110, 80), (115, 78, 58))


def turned(grey, rng):
    """Turn the photo by any angle, on a canvas that holds all of it."""
    height, width = grey.shape
    side = int(np.hypot(height, width))
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    matrix[:, 2] += (side - width) / 2, (side - height) / 2
    return cv2.warpAffine(grey, matrix, (side, side), flags=cv2.INTER_CUBIC)


def rescaled(grey, rng):
    """Resize the photo to between 0.6 and 4 times its size."""
    scale = np.exp(rng.uniform(np.log(0.6), np.log(4)))
    method = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
    return cv2.resize(grey, None, fx=scale, fy=scale, interpolation=method)


def tinted(grey, rng):
    """Colour the photo with a skin tone, under light of a random colour."""
    tint = rng.choice(SKIN_TONES) * rng.uniform(0.8, 1.2, 3)
    return _to_pixels(grey[..., None] / np.percentile(grey, 99) * tint.clip(max=250))


def on_light(grey, rng):
    """Set the hand before an unevenly lit, nearly white wall."""
    light = cv2.resize(rng.uniform(225, 255, (2, 2)), grey.shape[::-1])
    return _set_on(light[..., None] * rng.uniform(0.96, 1, 3), grey, rng)


def on_clutter(grey, rng):
    """Set the hand before one of scikit-image's sample pictures, or before shapes of random colours."""
    if rng.random() < 0.5:
        return _set_on(cv2.resize(_picture(rng.choice(PICTURES)), grey.shape[::-1]), grey, rng)
    return _set_on(_shapes(grey.shape, rng), grey, rng)


def all_at_once(grey, rng):
    """Turn and rescale the photo, and set the hand on a light or cluttered background."""
    background = on_light if rng.random() < 0.5 else on_clutter
    return rescaled(background(turned(grey, rng), rng), rng)


ALTERATIONS = {
    "turned": turned,
    "rescaled": rescaled,
    "tinted": tinted,
    "light background": on_light,
    "cluttered background": on_clutter,
    "all at once": all_at_once,
}


def _set_on(background, grey, rng):
    """Replace the dark background. Half of the hands stay grey, and half get a skin tone."""
    smooth = cv2.GaussianBlur(grey, (0, 0), 1)
    otsu, _ = cv2.threshold(smooth, 0, 1, cv2.THRESH_OTSU)
    cover = cv2.GaussianBlur((smooth > 0.85 * otsu).astype(np.float32), (0, 0), 1)[..., None]
    hand = tinted(grey, rng) if rng.random() < 0.5 else grey[..., None]
    return _to_pixels(cover * hand + (1 - cover) * background)


@cache
def _picture(name):
    pixels = getattr(skimage.data, name)()
    return pixels if pixels.ndim == 3 else np.dstack([pixels] * 3)


def _shapes(shape, rng):
    canvas = np.full((*shape, 3), rng.integers(0, 256, 3), np.uint8)
    for _ in range(12):
        start, end = (rng.integers(0, shape[::-1]).tolist() for _ in range(2))
        box, disc, line = rng.integers(0, 256, (3, 3)).tolist()
        cv2.rectangle(canvas, start, (start + rng.integers(20, 200, 2)).tolist(), box, cv2.FILLED)
        cv2.circle(canvas, end, int(rng.integers(10, 70)), disc, cv2.FILLED)
        cv2.line(canvas, start, end, line, int(rng.integers(1, 8)))
    return cv2.GaussianBlur(canvas, (0, 0), 1)


def _to_pixels(levels):
    return np.rint(levels).clip(0, 255).astype(np.uint8)


def photo_pairs(folder: Path) -> list[tuple[Path, Path]]:
    """Return the first two photos of every palm: the reference, and the one to alter."""
    palms = (sorted(palm.glob("*.jpg")) for palm in sorted(folder.iterdir()))
    return [(photos[0], photos[1]) for photos in palms if len(photos) > 1]


def share_matching(pairs: list[tuple[Path, Path]], alter: Callable) -> float:
    """Return the share of altered copies that `tegata.compare` accepts at its default settings."""
    matches = 0
    for seed, (reference, photo) in enumerate(pairs):
        copy = alter(read_photo(photo).pixels, np.random.default_rng(seed))
        with suppress(PhotoError):
            matches += bool(tegata.compare(reference, copy))
    return matches / len(pairs)


def measure(folder: Path) -> dict[str, float]:
    """Return the share of copies that match, for each alteration and for none."""
    pairs = photo_pairs(folder)
    alterations = {"unaltered": lambda grey, _: grey, **ALTERATIONS}
    return {name: share_matching(pairs, alter) for name, alter in alterations.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="grey hands on a dark background, a subfolder per palm")
    for name, share in measure(parser.parse_args().folder).items():
        print(f"{name:22}{share:7.1%}")
