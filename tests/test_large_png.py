"""The quick writer of PNGs and the reader of large ones, against Pillow."""

import io

import numpy as np
import pytest
from PIL import Image

from tegata.errors import PhotoError
from tegata.images import encode_image, png, read_photo, read_written, reading


@pytest.fixture(autouse=True)
def _all_is_large(monkeypatch):
    monkeypatch.setattr(png, "LARGE", 1)
    monkeypatch.setattr(png, "_BYTES_AT_ONCE", 1000)
    monkeypatch.setattr(reading, "_PIXELS_AT_ONCE", 300)


def noise(shape):
    return np.random.default_rng(0).integers(0, 256, shape, np.uint8)


@pytest.mark.parametrize("shape", [(1, 1), (1, 1, 3), (90, 1), (1, 700, 3), (67, 131), (200, 131, 3)])
def test_both_readers_get_back_what_was_written(shape, tmp_path):
    pixels = noise(shape)[:, ::-1]
    (path := tmp_path / "a.png").write_bytes(file := encode_image(pixels, comment="a note"))
    Image.open(path).verify()
    np.testing.assert_array_equal(png.decode_png(file, shape[1], shape[0], pixels[0, 0].size), pixels)
    for picture in (read_photo(path), read_written(path)):
        np.testing.assert_array_equal(picture.pixels, pixels)
        assert (picture.comment, picture.path) == ("a note", path)


def test_each_row_gets_the_filter_that_suits_it():
    stripes = np.broadcast_to(noise((1, 300)), (300, 300))
    for pixels in (stripes, stripes.T):
        changes = png._filtered(pixels, slice(0, 300), 1)[1:, 2:]
        assert not changes.any()


def test_other_pngs_and_damaged_ones_are_left_to_pillow(tmp_path):
    pixels, path = noise((40, 50, 3)).cumsum(0, np.uint8) // 8, tmp_path / "a.png"
    exif = Image.Exif()
    exif[274] = 3
    Image.fromarray(pixels).save(other := io.BytesIO(), "PNG", exif=exif)
    path.write_bytes(other.getvalue())
    np.testing.assert_array_equal(read_written(path).pixels, pixels[::-1, ::-1])
    file = encode_image(pixels, comment="a note")
    for damaged in (file[:-500], file[:-500] + bytes(20) + file[-480:]):
        path.write_bytes(damaged)
        with pytest.raises(PhotoError, match=r"a\.png: .*damaged"):
            read_written(path)
