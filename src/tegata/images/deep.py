"""Files of more than 8 bits a value. Of colour Pillow keeps the upper 8, so OpenCV decodes that."""

import re
from typing import Any

import numpy as np
from PIL import Image, TiffImagePlugin
from PIL.ExifTags import Base as Tag

from tegata.errors import PhotoError
from tegata.images.levels import find_range, to_8_bits

_WHITE_IS_ZERO, _BLACK_IS_ZERO = 0, 1
_IN_PLANES = 2


class TiffFile(TiffImagePlugin.TiffImageFile):
    """Opens deep white-is-zero grey in both byte orders, and leaves it to `reduce_grey` to invert."""

    def _setup(self) -> None:
        inverted = self.tag_v2.get(Tag.PhotometricInterpretation) == _WHITE_IS_ZERO and _tiff_bits(self) > 8
        if inverted:
            self.tag_v2[Tag.PhotometricInterpretation] = _BLACK_IS_ZERO
        super()._setup()
        if inverted:
            self.tag_v2[Tag.PhotometricInterpretation] = _WHITE_IS_ZERO


def has_deep_colour(image: Any) -> bool:
    """Tell, before a file is loaded, whether Pillow would cut its values down to 8 bits."""
    if image.mode not in ("RGB", "RGBA"):
        return False
    if image.format == "PNG":  # Only Pillow's plan for decoding tells.
        return bool(re.search(r";16B", str(image.tile)))
    return _tiff_bits(image) > 8 or _stated_white(image) > 255


def decode_colour(image: Any, content: bytes) -> Image.Image:
    """Return the 8-bit image of a file that `has_deep_colour`."""
    import cv2

    stated = _stated_white(image)
    if image.format == "TIFF" and image.tag_v2.get(Tag.PlanarConfiguration) == _IN_PLANES:
        # OpenCV garbles these. Pillow gets the upper bits of compressed ones, which is all if 16 are used.
        if image.info["compression"] != "raw" and np.asarray(image)[..., :3].max() >= 2 ** (14 - 8):
            return image
        raise PhotoError("its 16-bit colours lie in separate planes. Save it interleaved, or as PNG.")
    if not stated:
        image.load()  # It says what is damaged, and finds all metadata. For a PPM it would take minutes.
    values = cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED)
    if values is None:
        raise OSError("its pixels cannot be decoded")
    channels = [2, 1, 0, 3] if image.has_transparency_data else [2, 1, 0]
    white = stated if stated < 2**16 - 1 else None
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
    return max(getattr(image, "tag_v2", {}).get(Tag.BitsPerSample, (1,)))


def _stated_white(image: Any) -> int:
    """Return the highest value that a PPM's header allows, or 0 for any other file."""
    if image.format != "PPM":
        return 0
    (plan,) = image.tile
    return 255 if plan.codec_name == "raw" else int(plan.args[-1])
