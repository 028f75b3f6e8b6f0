"""Open an image file with the decoder that its content asks for, within a limit on its size."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

from PIL import Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin, UnidentifiedImageError

from tegata._support.defaults import MAX_MEGAPIXELS
from tegata.errors import PhotoError
from tegata.images import avif, deep, jpeg
from tegata.images.sources import open_source

# No other decoder sees a user's file. Pillow loads the first three without importing all its plugins.
_OTHER_FORMATS = ("BMP", "GIF", "PPM", "WEBP", "AVIF")
_VIDEO_BRANDS = (b"isom", b"mp4", b"qt", b"M4V", b"3gp")  # These begin like HEIC.


@contextmanager
def open_image(photo: object) -> Iterator[Image.Image]:
    """Read the header of a file or its bytes. Within the block, the pixels can be decoded too."""
    with open_source(photo) as file, decoding():
        yield _identify(file)


def decode(photo: object, max_side: int | None) -> Image.Image:
    """Return the pixels of a file or its bytes, not yet upright. A JPEG is reduced towards `max_side`."""
    with open_source(photo) as file, decoding():
        image = _identify(file)
        check_size(*image.size)
        if deep.has_deep_colour(image, file):
            return deep.decode_colour(image, _content(file))
        size = fitted(image.size, max_side) if max_side else image.size
        image.draft(None, size)
        try:
            image.load()
        except OSError:
            if image.format in ("JPEG", "MPO") and (whole := jpeg.decode_unended(_content(file), size)):
                return whole
            raise
        if image.format == "AVIF" and (box := avif.crop_box(_content(file), *image.size)):
            return image.crop(box)
        return image


def fitted(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    """Return a width and height, shrunk if need be until neither exceeds `max_side`."""
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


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


def _content(file: BinaryIO) -> bytes:
    file.seek(0)
    return file.read()


def _with_scaled_transparency(png: Image.Image, file: BinaryIO) -> Image.Image:
    """Pillow scales grey of 1, 2 and 4 bits to 8, but not the level that is to be transparent."""
    white = deep.stated_white(png, file) if png.mode in ("1", "L") and "transparency" in png.info else 255
    if white < 255 and png.info["transparency"] <= white:
        png.info["transparency"] *= 255 // white
    return png


def _identify(file: BinaryIO) -> Image.Image:
    start = file.read(12)
    file.seek(0)
    if not start:
        raise PhotoError("the file is empty. Copy or save the photo again.")
    # `Image.open` would hold these to the host program's limit, which a phone's 200 megapixels exceed.
    with suppress(SyntaxError):  # Pillow's word for a header that is not of this format.
        if start.startswith(b"\xff\xd8\xff"):
            return JpegImagePlugin.jpeg_factory(file)
        if start.startswith(b"\x89PNG"):
            return _with_scaled_transparency(PngImagePlugin.PngImageFile(file), file)
        if start.startswith(tuple(TiffImagePlugin.PREFIXES)):
            return deep.open_tiff(file)
    if start.startswith(tuple(TiffImagePlugin.PREFIXES)):
        raise PhotoError("this TIFF is damaged, or of a kind that Tegata does not read. Save it as PNG.")
    try:
        return Image.open(file, formats=_OTHER_FORMATS)
    except UnidentifiedImageError:
        if start[4:8] != b"ftyp":
            raise
    if start[8:].startswith(_VIDEO_BRANDS):
        raise PhotoError("this is a video. Use a photo, or verify or identify the file with --live.")
    # Used directly, because registering it would change how the host program's Pillow opens files.
    try:
        from pillow_heif import HeifImageFile
    except ImportError:
        raise PhotoError("HEIC needs pillow-heif. Install that, or save the photo as JPEG.") from None

    file.seek(0)
    heif: Image.Image = HeifImageFile(file)  # type: ignore[no-untyped-call]
    return heif
