"""One synthetic hand saved in every way, and hands that show no lines of their own."""

import io
from contextlib import suppress
from itertools import combinations

import cv2
import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from tegata import PhotoError, compare
from tegata.demo.hands import draw_hand

REFERENCE, PROBE, STRANGER = draw_hand(1, 0), draw_hand(1, 1), draw_hand(2, 0)


def saved(pixels, image_format, mode="RGB", **options):
    file = io.BytesIO()
    Image.fromarray(pixels).convert(mode).save(file, image_format, **options)
    return file.getvalue()


def as_stored(pixels, orientation):
    """Return the JPEG that shows these pixels under an EXIF orientation."""
    image, exif = Image.fromarray(pixels), Image.Exif()
    image.getexif()[ExifTags.Base.Orientation] = {6: 8, 8: 6}.get(orientation, orientation)
    exif[ExifTags.Base.Orientation] = orientation
    return saved(np.asarray(ImageOps.exif_transpose(image)), "JPEG", exif=exif)


@pytest.mark.parametrize(
    "way", ["JPEG", "JPEG L", "JPEG CMYK", "PNG RGBA", "BMP", "PPM L", "TIFF", "GIF", "WEBP", "AVIF"]
)
def test_every_format_gives_the_same_decision(way):
    photo = saved(PROBE, *way.split())
    assert compare(REFERENCE, photo)
    assert not compare(STRANGER, photo)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_gives_the_same_decision(orientation):
    photo = as_stored(PROBE, orientation)
    assert compare(REFERENCE, photo)
    assert not compare(STRANGER, photo)


def without_lines(person):
    """Like the back of a hand: its own outline and shading, with only the camera's noise on it."""
    grey = draw_hand(person)[..., 0].astype(np.float32)
    inside = cv2.erode((grey > 70).astype(np.float32), np.ones((9, 9)))
    smooth = cv2.GaussianBlur(grey * inside, (0, 0), 9) / (cv2.GaussianBlur(inside, (0, 0), 9) + 1e-6)
    noise = np.random.default_rng(person).normal(0, 5, grey.shape)
    return saved((np.where(inside, smooth, grey) + noise).clip(0, 255).astype(np.uint8), "JPEG", "L")


def test_smooth_hands_of_different_people_do_not_match():
    decisions = []
    for one, other in combinations(map(without_lines, range(4)), 2):
        with suppress(PhotoError):
            decisions.append(compare(one, other))
    assert decisions
    assert not any(decisions)
