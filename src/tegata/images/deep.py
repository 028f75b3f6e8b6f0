"""Files of more than 8 bits a value. Of colour Pillow keeps the upper 8, so OpenCV decodes that."""

import io
import re
import struct
from typing import Any, BinaryIO

import numpy as np
from PIL import Image
from PIL.ExifTags import Base as Tag
from PIL.TiffImagePlugin import TiffImageFile

from tegata.errors import PhotoError
from tegata.images.levels import find_range, to_8_bits

_WHITE_IS_ZERO, _BLACK_IS_ZERO = 0, 1
_IN_PLANES = 2
_SHORT = 3
_HEADER_BYTES = 2**16  # Room for a PPM's comments.


def open_tiff(file: BinaryIO) -> Image.Image:
    """Pillow opens little deep white-is-zero grey. So call it black-is-zero, for `reduce_grey` to invert."""
    if (relabelled := _as_black_is_zero(file)) and _tiff_bits(image := TiffImageFile(relabelled)) > 8:
        image.tag_v2[Tag.PhotometricInterpretation] = _WHITE_IS_ZERO
        return image
    file.seek(0)
    return TiffImageFile(file)


def stated_white(image: Image.Image, file: BinaryIO) -> int:
    """Return the highest value that the header of a PNG, a TIFF or a colour PPM allows, or else 255."""
    if image.format == "PNG":
        return int(2 ** _peek(file, 24, 1)[0] - 1)
    if image.format == "PPM" and image.mode in ("RGB", "RGBA"):
        return int(re.sub(rb"#[^\r\n]*[\r\n]", b"", _peek(file, 0, _HEADER_BYTES)).split(maxsplit=4)[3])
    return int(2 ** _tiff_bits(image) - 1)


def has_deep_colour(image: Image.Image, file: BinaryIO) -> bool:
    """Tell, before a file is loaded, whether Pillow would cut its values down to 8 bits."""
    return image.mode in ("RGB", "RGBA") and stated_white(image, file) > 255


def decode_colour(image: Any, content: bytes) -> Image.Image:
    """Return the 8-bit image of a file that `has_deep_colour`."""
    import cv2

    if image.format == "TIFF" and image.tag_v2.get(Tag.PlanarConfiguration) == _IN_PLANES:
        # OpenCV garbles these. Pillow gets the upper bits of compressed ones, which is all if 16 are used.
        if image.info["compression"] != "raw" and np.asarray(image)[..., :3].max() >= 2 ** (14 - 8):
            return image
        raise PhotoError("its 16-bit colours lie in separate planes. Save it interleaved, or as PNG.")
    if image.format != "PPM":
        image.load()  # It says what is damaged, and finds all metadata. For a PPM it would take minutes.
    values = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise OSError("its pixels cannot be decoded")
    channels = [2, 1, 0, 3] if image.has_transparency_data else [2, 1, 0]
    stated = stated_white(image, io.BytesIO(content))
    white = stated if image.format == "PPM" and stated < 2**16 - 1 else None
    reduced = Image.fromarray(to_8_bits(values[..., channels[: values.shape[2]]], white))
    reduced.info = {key: value for key, value in image.info.items() if key != "transparency"}
    return reduced


def reduce_grey(image: Image.Image) -> Image.Image:
    """Return the 8-bit image of one whose mode is "F" or begins with "I". What is transparent is black."""
    values = np.asarray(image)
    if "transparency" in image.info:
        values = np.where(values == image.info["transparency"], 0, values)
    if getattr(image, "tag_v2", {}).get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO:
        values = np.nan_to_num(values.astype(np.float32))
        values = sum(find_range(values)) - values
    return Image.fromarray(to_8_bits(values))


def _tiff_bits(image: Any) -> int:
    return max(getattr(image, "tag_v2", {}).get(Tag.BitsPerSample, (8,)))


def _as_black_is_zero(file: BinaryIO) -> BinaryIO | None:
    """Return a copy of a white-is-zero TIFF whose first directory says the opposite. None for any other."""
    start = _peek(file, 0, 16)
    order, big = "<" if start.startswith(b"II") else ">", b"+" in start[2:4]
    entry = struct.Struct(order + ("HHQH6x" if big else "HHIH2x"))
    offset, count = (
        struct.Struct(order + ("8xQ" if big else "4xI")),
        struct.Struct(order + ("Q" if big else "H")),
    )
    try:
        (directory,) = offset.unpack_from(start)
        entries = min(count.unpack(_peek(file, directory, count.size))[0], 2**16)
        table = _peek(file, directory + count.size, entries * entry.size)
        at = list(entry.iter_unpack(table)).index((Tag.PhotometricInterpretation, _SHORT, 1, _WHITE_IS_ZERO))
    except (struct.error, ValueError, OverflowError, OSError):
        return None
    content = bytearray(_peek(file, 0, -1))
    place = directory + count.size + at * entry.size
    entry.pack_into(content, place, Tag.PhotometricInterpretation, _SHORT, 1, _BLACK_IS_ZERO)
    return io.BytesIO(content)


def _peek(file: BinaryIO, start: int, size: int) -> bytes:
    place = file.tell()
    try:
        file.seek(start)
        return file.read(size)
    finally:
        file.seek(place)
