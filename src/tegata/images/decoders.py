"""Open an image file with the decoder that its content asks for, within a limit on its size."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from PIL import Image, JpegImagePlugin, PngImagePlugin, UnidentifiedImageError

from tegata._support.defaults import MAX_MEGAPIXELS
from tegata.errors import PhotoError

# No other decoder sees a user's file. Pillow loads the first three without importing all its plugins.
_OTHER_FORMATS = ("BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")


@contextmanager
def open_image(photo: object) -> Iterator[Image.Image]:
    """Read the header of a file or its bytes. Within the block, the pixels can be decoded too."""
    with _open_file(photo) as file, decoding():
        yield _identify(file)


@contextmanager
def decoding() -> Iterator[None]:
    """Put a decoder's complaints in words for the user. Decoders raise all kinds of exception."""
    try:
        yield
    except (PhotoError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError(
            "the image has too many pixels for its format. Save it smaller, or as JPEG."
        ) from error
    except UnidentifiedImageError as error:
        raise PhotoError(
            "not an image that Tegata reads. Save it as JPEG, PNG, BMP, PGM, TIFF, GIF, WebP, AVIF or HEIC."
        ) from error
    except Exception as error:
        detail = " ".join(str(error).split())
        raise PhotoError(f"the image is damaged ({detail}). Copy or save the photo again.") from error


def check_size(width: int, height: int) -> None:
    """Raise `PhotoError` for an image that is empty or past the limit."""
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise PhotoError(f"the image has more than {MAX_MEGAPIXELS} megapixels. Save it at a smaller size.")
    if width * height == 0:
        raise PhotoError("the image has no pixels. Check how it was cropped.")


def _open_file(photo: object) -> io.BufferedReader:
    if isinstance(photo, bytes | bytearray | memoryview):
        return io.BufferedReader(io.BytesIO(photo))
    if not isinstance(photo, str | os.PathLike):
        raise PhotoError(
            f"{type(photo).__name__} is no photo. Pass a path, bytes, a Pillow image or an array."
        )
    try:
        return Path(photo).open("rb")
    except OSError as error:
        raise PhotoError(
            f"cannot be opened ({error.strerror}). Check the path and its permissions."
        ) from error


def _identify(file: io.BufferedReader) -> Image.Image:
    start = file.peek(12)
    if not start:
        raise PhotoError("the file is empty. Copy or save the photo again.")
    # `Image.open` would hold these to the host program's limit, which a phone's 200 megapixels exceed.
    with suppress(SyntaxError):  # Pillow's word for a header that is not of this format.
        if start.startswith(b"\xff\xd8\xff"):
            return JpegImagePlugin.jpeg_factory(file)
        if start.startswith(b"\x89PNG"):
            return PngImagePlugin.PngImageFile(file)
    try:
        return Image.open(file, formats=_OTHER_FORMATS)
    except UnidentifiedImageError:
        if start[4:8] != b"ftyp":
            raise
    # Used directly, because registering it would change how the host program's Pillow opens files.
    from pillow_heif import HeifImageFile

    file.seek(0)
    heif: Image.Image = HeifImageFile(file)  # type: ignore[no-untyped-call]
    return heif
