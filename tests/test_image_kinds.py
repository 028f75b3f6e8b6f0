"""Photos in the less usual forms, from writers other than the decoders that read them."""

import base64
import io
import os
import struct
import tempfile
import traceback
import zlib
from pathlib import Path

import cv2
import numpy as np
import pytest
import tifffile

from tegata.cli import run
from tegata.errors import PhotoError, TegataError
from tegata.images import is_several, lost_on_reading, read_photo
from tegata.images.frames import read_frames

ROWS, COLUMNS = np.mgrid[:48, :64]
RGB = np.dstack([COLUMNS * 4, ROWS * 5, 255 - COLUMNS - ROWS * 2]).astype(np.uint8)
GREY = (COLUMNS + ROWS * 4).astype(np.uint8)
HIDDEN = COLUMNS < 20


def png(values, bits=16, extra=()):
    def chunk(content):
        return struct.pack(">I", len(content) - 4) + content + struct.pack(">I", zlib.crc32(content))

    kind = {(): 0, (2,): 4, (3,): 2, (4,): 6}[values.shape[2:]]
    digits = np.unpackbits(values.astype(">u2", order="C")[..., None].view(np.uint8), axis=-1)[..., -bits:]
    rows = np.pad(np.packbits(digits.reshape(len(values), -1), axis=1), ((0, 0), (1, 0)))
    header = b"IHDR" + struct.pack(">II5B", *values.shape[1::-1], bits, kind, 0, 0, 0)
    chunks = header, *extra, b"IDAT" + zlib.compress(rows.tobytes()), b"IEND"
    return b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, chunks))


def pnm(values, white=65535):
    return b"P%d 64 48 %d\n" % (3 + values.ndim, white) + values.astype(">u2").tobytes()


def tiff(values, **options):
    tifffile.imwrite(file := io.BytesIO(), values, **options)
    return file.getvalue()


def deepened(pixels, depth):
    return np.rint(pixels / 255 * (2**depth - 1)).astype(np.uint16)


def assert_reads_as(photo, expected, tolerance=0):
    pixels = read_photo(photo).pixels
    assert pixels.shape == expected.shape
    assert np.abs(pixels.astype(int) - expected).max() <= tolerance


@pytest.mark.parametrize("depth", [8, 10, 12, 14, 16])
@pytest.mark.parametrize("write", [png, pnm, tiff, np.copy])
@pytest.mark.parametrize("pixels", [GREY, RGB], ids=["grey", "rgb"])
def test_sensor_data_in_16_bits_fills_the_range_despite_a_hot_pixel(pixels, write, depth):
    values, expected = deepened(pixels, depth), pixels.copy()
    values[5, 7], expected[5, 7] = 65535, 255
    assert_reads_as(write(values), expected)


def test_a_range_that_the_file_states_is_kept():
    assert_reads_as(pnm(deepened(RGB // 5, 12), white=4095), RGB // 5)
    commented = pnm(deepened(RGB // 5, 12), white=4095).replace(b" 48 ", b" # 1 2 3\n48\t#\r", 1)
    assert_reads_as(commented, RGB // 5)


def test_a_pngs_text_says_nothing_about_its_depth(tmp_path):
    (path := tmp_path / "a.png").write_bytes(png(RGB, 8, [b"tEXtbit_depth\x0016"]))
    assert lost_on_reading(path) == []


def test_deep_colour_is_turned_upright_once():
    stored = np.rot90(deepened(RGB, 12))
    assert_reads_as(tiff(stored, extratags=[(274, "H", 1, 6)]), RGB)
    exif = b"MM\0*" + struct.pack(">IHHHIHHI", 8, 1, 274, 3, 1, 6, 0, 0)
    assert_reads_as(png(stored, extra=[b"eXIf" + exif]), RGB)


@pytest.mark.parametrize("write", [png, pnm, tiff])
def test_deep_colour_is_refused_when_cut_and_counts_as_lost(write, tmp_path):
    file = write(deepened(RGB, 12))
    with pytest.raises(PhotoError, match="damaged"):
        read_photo(file[: len(file) // 2])
    (tmp_path / "deep").write_bytes(file)
    assert lost_on_reading(tmp_path / "deep") == ["depth beyond 8 bits"]


@pytest.mark.parametrize(("depth", "compression"), [(16, None), (12, "zlib"), (16, "zlib")])
def test_deep_colour_in_planes_is_right_or_refused(depth, compression):
    planes = deepened(RGB, depth).transpose(2, 0, 1)
    file = tiff(planes, photometric="rgb", planarconfig="separate", compression=compression)
    if depth == 16 and compression:
        assert_reads_as(file, RGB)
    else:
        with pytest.raises(PhotoError, match="separate planes"):
            read_photo(file)


@pytest.mark.parametrize(("order", "big"), [("<", False), (">", False), ("<", True)])
@pytest.mark.parametrize("compression", [None, "zlib"])
@pytest.mark.parametrize(
    "values", [255 - GREY, deepened(255 - GREY, 16), deepened(255 - GREY, 12), 65535 - deepened(GREY, 12)]
)
def test_white_is_zero(values, compression, order, big):
    file = tiff(values, photometric="miniswhite", byteorder=order, compression=compression, bigtiff=big)
    assert_reads_as(file, GREY)


@pytest.mark.parametrize("bits", [1, 2, 4, 8, 16])
def test_transparent_grey_is_black(bits):
    white = 2**bits - 1
    levels = GREY.astype(int) * white // 255
    file = png(np.where(HIDDEN, white, levels), bits, [b"tRNS" + struct.pack(">H", white)])
    assert_reads_as(file, np.where(HIDDEN, 0, levels * 255 / white), tolerance=0.5)


def test_transparent_deep_colour_is_black():
    values, expected = deepened(RGB, 12), np.where(HIDDEN[..., None], 0, RGB)
    assert_reads_as(png(np.dstack([values, ~HIDDEN * 65535])), expected)
    assert_reads_as(
        png(np.where(HIDDEN[..., None], 4095, values), extra=[b"tRNS" + b"\x0f\xff" * 3]), expected
    )
    assert_reads_as(png(np.dstack([values[..., 0], ~HIDDEN * 65535])), expected[..., [0, 0, 0]])


FULL = np.clip(GREY.astype(int) * 2 - 100, 0, 255)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        (RGB / 127.5 - 1, RGB),
        (RGB // 3 / 127.5 - 1, RGB // 3),
        ((RGB / 127.5 - 1).astype(np.float16), RGB),
        (np.dstack([RGB / 127.5 - 1, np.ones(GREY.shape)]), RGB),
        ((RGB - 128.0).astype(np.int8), RGB),
        ((deepened(RGB, 16) - 32768.0).astype(np.int16), RGB),
        ((FULL / 255 - 0.45) / 0.22, FULL),
        (FULL - 104.5, FULL),
        (FULL / 25.5, FULL),
        (np.select([FULL == 0, FULL == 255], [-0.04, 1.04], FULL / 255), FULL),
        (np.select([FULL == 0, FULL == 255], [-9.5, 264.5], FULL), FULL),
        (RGB // 9 / 255, RGB // 9),
        (RGB // 9 * 1.0, RGB // 9),
    ],
)
def test_arrays_of_any_usual_range(values, expected):
    assert_reads_as(values, expected)


def test_an_avif_is_cropped_and_then_turned():
    """The file is from `avifenc --lossless --irot 1 --crop 8,4,40,32`."""
    assert_reads_as(Path(__file__).with_name("synthetic-ramp-cropped.avif"), np.rot90(RGB[4:36, 8:48]))


@pytest.mark.parametrize("restarts", [0, 1])
@pytest.mark.parametrize("progressive", [0, 1])
def test_a_jpeg_may_lack_its_end_marker_but_nothing_else(progressive, restarts):
    pixels = np.random.default_rng(0).integers(0, 256, (24, 24, 3), np.uint8)
    options = [cv2.IMWRITE_JPEG_PROGRESSIVE, progressive, cv2.IMWRITE_JPEG_RST_INTERVAL, restarts]
    file = cv2.imencode(".jpg", pixels, [*options, cv2.IMWRITE_JPEG_QUALITY, 60])[1].tobytes()
    thumbnail = b"\xff\xe5" + struct.pack(">H", len(file) + 2) + file
    whole = file[:2] + thumbnail + file[2:]
    for missing in (1, 2):
        assert_reads_as(whole[:-missing], read_photo(whole).pixels)
    assert_reads_as(read_photo(whole[:-2], max_side=6), read_photo(whole, max_side=6).pixels)
    for missing in range(3, len(file)):
        with pytest.raises(PhotoError):
            read_photo(whole[:-missing])


FILE = png(RGB, 8)
BASE64 = base64.b64encode(FILE).decode()


@pytest.mark.parametrize("text", [BASE64, BASE64.rstrip("="), base64.encodebytes(FILE).decode()])
def test_a_data_url_is_one_photo(text):
    url = f"data:image/png;base64,{text}"
    assert_reads_as(url, RGB)
    assert (read_photo(url).name, len(list(read_frames(url)))) == ("photo", 1)


@pytest.mark.parametrize("opener", [io.BytesIO, tempfile.NamedTemporaryFile, tempfile.SpooledTemporaryFile])
def test_an_open_file_is_read_whole_and_left_as_it_was(opener):
    with opener() as file:
        file.write(FILE)
        assert_reads_as(file, RGB)
        assert (file.tell(), is_several(file), len(list(read_frames(file)))) == (len(FILE), False, 1)


def test_a_pipe_can_be_read_twice():
    reading, writing = os.pipe()
    os.write(writing, FILE)
    os.close(writing)
    with os.fdopen(reading, "rb") as pipe:
        assert_reads_as(pipe, RGB)
        assert_reads_as(pipe, RGB)


@pytest.mark.parametrize("mode", ["r", "ab"])
def test_a_file_in_the_wrong_mode_is_named(tmp_path, mode):
    (path := tmp_path / "a.png").write_bytes(FILE)
    with path.open(mode) as file, pytest.raises(PhotoError, match=r"a\.png: .*'rb'"):
        read_photo(file)


HUGE = base64.b64encode(bytes(range(256)) * 99).decode()


@pytest.mark.parametrize(
    "text",
    [HUGE, f"data:image/png;base64,{HUGE}", f"data:image/png,{HUGE}", f"data:;base64,{HUGE}A", "a\0b"],
    ids=["bare", "no image", "not base64", "cut", "nul"],
)
def test_no_error_repeats_a_huge_argument(text, capsys):
    for read in (read_photo, lambda text: list(read_frames(text))):
        with pytest.raises(TegataError) as refusal:
            read(text)
        assert HUGE[:200] not in "".join(traceback.format_exception(refusal.value))
    assert run(["compare", text, text]) == 2
    assert len(capsys.readouterr().err) < 300
