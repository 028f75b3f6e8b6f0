"""Write pixels as PNG or JPEG."""

import io
from pathlib import Path

from PIL import Image

from tegata._support.arrays import Pixels
from tegata._support.files import PathLike, open_atomic
from tegata.errors import PhotoError, TegataError
from tegata.images import png

JPEG_QUALITY = 95
"""For a JPEG that is asked for by its suffix alone."""

_MAX_JPEG_SIDE = 65_500


def format_to_write(path: PathLike) -> str:
    """Return the format that a path's suffix names, or raise if Tegata does not write it."""
    image_format = {".png": "PNG", ".jpg": "JPEG", ".jpeg": "JPEG"}.get(Path(path).suffix.lower())
    if image_format is None:
        raise TegataError(f"{path}: images are written as PNG or JPEG. End the name in .png or .jpg.")
    return image_format


def write_image(path: PathLike, pixels: Pixels) -> None:
    """Write grey or RGB pixels, whole or not at all, as the PNG or JPEG that the path's suffix names."""
    quality = JPEG_QUALITY if format_to_write(path) == "JPEG" else None
    with open_atomic(path) as file:
        file.write(encode_image(pixels, quality=quality))


def encode_image(pixels: Pixels, *, quality: int | None = None, comment: str = "") -> bytes:
    """Return a PNG or, given a quality, a JPEG with full chroma, whose only metadata is the comment."""
    if quality is None:
        return png.encode_png(pixels, comment)
    if max(pixels.shape) > _MAX_JPEG_SIDE:
        raise PhotoError(f"a JPEG has at most {_MAX_JPEG_SIDE:,} pixels a side. Write a PNG.")
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "JPEG", quality=quality, subsampling="4:4:4", comment=comment)
    return file.getvalue()
