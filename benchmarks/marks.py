"""What can lie over every photo of one camera or one collection. A mark is the same in every call."""

import string
from functools import lru_cache, partial

import cv2
import numpy as np

_PHOTO = 640 * 480  # Counts are for a photo of this many pixels, and go by area in others.


def as_pixels(levels):
    return np.clip(np.rint(levels), 0, 255).astype(np.uint8)


def _over(pattern, *settings):
    """Make a mark of a function that gives the factor for each pixel's brightness."""
    return lambda image: as_pixels(image * pattern(image.shape, *settings))


@lru_cache(8)
def _grain(shape, seed, depth, sigma, stretch=1):
    noise = np.random.default_rng(seed).normal(size=shape).astype(np.float32)
    noise = cv2.GaussianBlur(noise, (0, 0), sigma * stretch, sigmaY=sigma)
    return 1 + depth * noise / noise.std()


@lru_cache(8)
def _specks(shape, seed, count, radii, depth):
    random, cover = np.random.default_rng(seed), np.zeros(shape, np.float32)
    for _ in range(count * cover.size // _PHOTO):
        cv2.circle(cover, random.integers(shape[::-1]).tolist(), int(random.choice(radii)), 1, -1)
    return 1 - depth * cv2.GaussianBlur(cover, (0, 0), 0.7)


@lru_cache(8)
def _scratches(shape, seed, count, depth):
    random, cover = np.random.default_rng(seed), np.zeros(shape, np.uint8)
    for _ in range(count * cover.size // _PHOTO):
        start = random.integers(shape[::-1])
        cv2.line(cover, start.tolist(), (start + random.integers(-40, 41, 2)).tolist(), 255, 1, cv2.LINE_AA)
    return 1 - depth / 255 * cv2.GaussianBlur(cover.astype(np.float32), (0, 0), 0.8)


def _printed(lines, size, weight, opacity, ink=255, angle=0):
    """Make a mark of lines of text on a tile of 160 pixels. It is stretched to a region, or tiles a photo."""
    tile = np.zeros((160, 160), np.uint8)
    for row, line in enumerate(lines):
        place = 2, int((row + 0.5) * 160 / len(lines) + 11 * size)
        cv2.putText(tile, line, place, cv2.FONT_HERSHEY_SIMPLEX, size, 255, weight, cv2.LINE_AA)
    tile = cv2.warpAffine(
        tile, cv2.getRotationMatrix2D((80, 80), angle, 1), (160, 160), borderMode=cv2.BORDER_WRAP
    )

    def mark(image):
        height, width = image.shape
        cover = (
            cv2.resize(tile, (width, height)) if height < 320 else np.tile(tile, (13, 13))[:height, :width]
        )
        return as_pixels(image + opacity / 255 * cover * (float(ink) - image))

    return mark


def _glasses(face, tint, rim, round_lenses):
    """Draw them on a face's region, whose eyes are where the finder puts them."""
    height, width = face.shape
    lenses, frame = np.zeros((2, 256, 256), np.uint8)
    for x in (72, 184):
        for layer, weight in ((lenses, -1), (frame, 2 * rim)):
            if round_lenses:
                cv2.ellipse(layer, (x, 92), (46, 38), 0, 0, 360, 255, weight)
            else:
                cv2.rectangle(layer, (x - 46, 60), (x + 46, 126), 255, weight)
    for start, end in ((0, 26), (118, 138), (230, 255)):
        cv2.line(frame, (start, 82), (end, 82), 255, 2 * rim)
    lenses, frame = (
        cv2.resize(each, (width, height), interpolation=cv2.INTER_AREA) / 255 for each in (lenses, frame)
    )
    return as_pixels((face + tint * lenses * (20.0 - face)) * (1 - frame) + 15 * frame)


def grains(seed):
    """Return marks of the camera that have no lines."""
    sizes = {1.5: (0.01, 0.02, 0.04, 0.08), 0.7: (0.04,), 3: (0.03, 0.08), 5: (0.08,)}
    return {
        f"grain {depth:.0%}, sigma {sigma}": _over(_grain, seed, depth, sigma)
        for sigma, depths in sizes.items()
        for depth in depths
    } | {
        "3,000 dark specks": _over(_specks, seed, 3000, (1, 2), 0.4),
        "3,000 bright specks": _over(_specks, seed, 3000, (1, 2), -0.25),
        "8,000 fine specks": _over(_specks, seed, 8000, (0, 1), 0.25),
        "800 black spots": _over(_specks, seed, 800, (1, 2, 3, 4), 0.7),
        "600 faint blots": _over(_specks, seed, 600, (3, 4, 5, 6), 0.2),
        "wiped glass": _over(_grain, seed, 0.04, 1.2, 3),
    }


def prints(seed):
    """Return marks that are made of lines."""
    words = np.random.default_rng(seed).permutation(["SAMPLE", "copy 27", "Lab XYZ", "PROOF 4", "Draft #8"])
    sentences = [" ".join(np.roll(words, row)) for row in range(6)]
    return {
        "scratches": _over(_scratches, seed, 400, 0.15),
        "one word": _printed(words[:1], 1.25, 3, 1.0),
        "three lines, 10%": _printed(words[:3], 1.25, 2, 0.1),
        "three lines, 30%": _printed(words[:3], 1.25, 2, 0.3),
        "three lines, black": _printed(words[:3], 1.25, 2, 0.9, ink=0),
        "small print, slanted": _printed(sentences, 0.5, 1, 0.3, angle=25),
    }


def deep_scratches(seed):
    """Return marks whose lines are darker than a palm's own."""
    return {
        f"{count:,} scratches, {depth:.0%}": _over(_scratches, seed, count, depth)
        for count, depth in ((300, 0.5), (300, 0.9), (1000, 0.6))
    }


def hard_shadow(region, random):
    """Darken one side of a wavy edge. Unlike a mark, it is new in every call."""
    y, x = np.indices(region.shape[:2]) / np.reshape(region.shape[:2], (2, 1, 1)) - 0.5
    z = (x + 1j * y) * np.exp(2j * np.pi * random.random())
    shaded = z.real + 0.08 * np.sin(z.imag * random.uniform(3, 12)) > random.uniform(-0.2, 0.2)
    edge = cv2.GaussianBlur(shaded.astype(np.float32), (0, 0), random.uniform(0.7, 3))
    return as_pixels((region.T * (1 - random.uniform(0.3, 0.65) * edge.T)).T)


GLASSES = {
    f"{name}, {'round' if round_lenses else 'square'}": partial(
        _glasses, tint=tint, rim=rim, round_lenses=round_lenses
    )
    for name, (tint, rim) in {
        "black lenses": (1, 3),
        "tinted lenses": (0.7, 3),
        "thick rims": (0, 4),
        "thin rims": (0, 2),
    }.items()
    for round_lenses in (True, False)
}


def any_grain(random):
    """Return a mark without lines, of random strength and size."""
    seed, size = int(random.integers(1000, 2**30)), np.exp(random.uniform(np.log(0.6), np.log(8)))
    if random.random() < 0.6:
        depth, stretch = np.exp(random.uniform(np.log(0.007), np.log(0.16))), random.choice([1, 1, 1, 3])
        return _over(_grain, seed, depth, size, stretch)
    count, radii = int(random.uniform(2000, 7000) / size**1.2), (int(size / 2), int(size), int(size) + 1)
    return _over(_specks, seed, count, radii, random.uniform(0.08, 0.7) * random.choice([1, 1, -0.5]))


def any_print(random):
    """Return scratches or lines of text, of random strength and size."""
    if random.random() < 0.3:
        seed, count = random.integers([1000, 200], [2**30, 1200]).tolist()
        return _over(_scratches, seed, count, random.uniform(0.1, 0.95))
    letters = list(string.ascii_letters + string.digits + string.ascii_uppercase + " " * 12)
    lines = ["".join(random.choice(letters, 24)) for _ in range(random.choice([1, 2, 3, 3, 4, 5, 7]))]
    if random.random() < 0.5:
        lines = [(lines[0][row : row + 7] + " ") * 3 for row in range(len(lines))]
    size, opacity = min(random.uniform(2.5, 4.5) / len(lines), 1.5), min(random.uniform(0.25, 1.1), 1) ** 2
    weight, ink = 1 + int(size * random.uniform(0.8, 2)), random.choice([0, 0, 255])
    return _printed(lines, size, weight, opacity, ink, random.choice([0, random.uniform(-45, 45)]))
