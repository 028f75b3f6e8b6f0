"""Turn any photo into upright 8-bit pixels. This is the only module that decodes or encodes an image."""

import io
import os
import re
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, UnidentifiedImageError

from tegata.arrays import Pixels
from tegata.errors import PhotoError, TegataError
from tegata.files import PathLike, open_atomic

MAX_MEGAPIXELS = 250
"""Larger images are refused from their header. The largest phone sensors have 200."""

JPEG_QUALITY = 95
"""For a JPEG that is asked for by its suffix alone."""

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".bmp", ".gif", ".webp"}
    | {".pgm", ".ppm", ".pbm", ".pnm", ".tif", ".tiff", ".avif", ".heic", ".heif", ".hif"}
)
"""What marks a file in a folder as a photo. Its content, not its suffix, chooses the decoder."""

# No other decoder sees a user's file. Pillow loads the first five without importing all its plugins.
_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "TIFF", "WEBP", "AVIF")
_MAX_JPEG_SIDE = 65_500
_DEPTHS = (1, 8, 10, 12, 14, 16)  # Bits. The first is for values from 0 to 1.
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_TOO_LARGE = f"the image has more than {MAX_MEGAPIXELS} megapixels. Save it at a smaller size."


@dataclass(frozen=True, eq=False)
class Picture:
    """A decoded photo.

    Attributes:
        pixels: Upright, (height, width) grey or (height, width, 3) RGB. They may be read-only.
        name: What to call the photo in a message.
        metadata: What the file carried beside its pixels, under Pillow's keys.
        path: The file that it was read from, if any.
    """

    pixels: Pixels = field(repr=False)
    name: str = "photo"
    metadata: Mapping[Any, Any] = field(default_factory=dict, repr=False)
    path: Path | None = None

    @property
    def comment(self) -> str:
        """The comment of a PNG or JPEG, or "" if there is none."""
        text = self.metadata.get("comment", "")
        return text.decode("latin-1") if isinstance(text, bytes) else str(text)


Photo: TypeAlias = PathLike | bytes | Image.Image | NDArray[Any] | Picture
"""A path, the bytes of an image file, a Pillow image, or a grey or RGB array."""


def read_photo(photo: Photo, *, max_side: int | None = None, name: str | None = None) -> Picture:
    """Decode a photo and turn it upright. Transparent parts become black; of several frames, one is read.

    Args:
        photo: What to read. A `Picture` is returned as it is, and nothing passed in is changed.
        max_side: Shrink a larger photo until its longer side has this many pixels. A JPEG is then
            decoded at a reduced size, which is several times quicker.
        name: What to call the photo in errors. The default is its path, or "photo".

    Raises:
        PhotoError: The photo is missing, is no image, is damaged or is too large.
    """
    if isinstance(photo, Picture):
        return photo
    path = os.fspath(photo) if isinstance(photo, str | os.PathLike) else None
    name = name or path or "photo"
    try:
        with _pillow_limit:
            image = _load(photo, max_side)
            upright = _turn(_shrink(_to_grey_or_rgb(image), max_side), _orientation(image))
    except PhotoError as error:
        raise error.about(name) from error.__cause__
    return Picture(np.asarray(upright), name, dict(image.info), Path(path) if path else None)


def read_size(photo: PathLike | bytes, *, name: str = "photo") -> tuple[int, int]:
    """Return the width and height that a file's header states, without decoding its pixels."""
    try:
        with _pillow_limit, _open_file(photo) as file, _decoder_errors():
            return _open_image(file).size
    except PhotoError as error:
        raise error.about(name) from error.__cause__


def lost_on_reading(path: PathLike) -> list[str]:
    """Name what a readable file shows that the pixels from `read_photo` do not."""
    with _pillow_limit, _open_file(path) as file, _decoder_errors():
        image = _open_image(file)
        # Pillow gives 16-bit colour an 8-bit mode. Only its plan for decoding tells.
        deep = re.search(r";16[BLN]", str(getattr(image, "tile", ""))) or image.info.get("bit_depth", 8) > 8
        losses = {
            "depth beyond 8 bits": deep or image.mode[0] in "IF",
            f"{image.mode} colours": image.mode in ("CMYK", "LAB"),
            "all frames but one": getattr(image, "is_animated", False),
            "transparency": image.has_transparency_data
            and image.convert("RGBA").getchannel("A").getextrema() != (255, 255),
        }
    return [name for name, lost in losses.items() if lost]


def to_grey(pixels: Pixels) -> Pixels:
    """Return the (height, width) luma of RGB pixels, by ITU-R BT.601, and grey pixels as they are."""
    return pixels if pixels.ndim == 2 else np.asarray(Image.fromarray(pixels).convert("L"))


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
    image, file = Image.fromarray(pixels), io.BytesIO()
    if quality is None:
        from PIL.PngImagePlugin import PngInfo

        text = PngInfo()
        if comment:
            text.add_text("comment", comment)
        image.save(file, "PNG", pnginfo=text, compress_level=3)
    elif max(image.size) > _MAX_JPEG_SIDE:
        raise PhotoError(f"a JPEG has at most {_MAX_JPEG_SIDE:,} pixels a side. Write a PNG.")
    else:
        image.save(file, "JPEG", quality=quality, subsampling="4:4:4", comment=comment)
    return file.getvalue()


def _load(photo: Photo, max_side: int | None) -> Image.Image:
    if isinstance(photo, np.ndarray):
        return _from_array(photo)
    if isinstance(photo, Image.Image):
        with _decoder_errors():
            _check_size(*photo.size)
            photo.load()
        return photo
    with _open_file(photo) as file, _decoder_errors():
        image = _open_image(file)
        _check_size(*image.size)
        if max_side:
            image.draft(None, _fitted(image.size, max_side))
        image.load()
    return image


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


def _open_image(file: io.BufferedReader) -> Image.Image:
    """Read an image's header."""
    start = file.peek(12)
    if not start:
        raise PhotoError("the file is empty. Copy or save the photo again.")
    try:
        return Image.open(file, formats=_PILLOW_FORMATS)
    except UnidentifiedImageError:
        if start[4:8] != b"ftyp":
            raise
    # Used directly, because registering it would change how the host program's Pillow opens files.
    from pi_heif import HeifImageFile

    file.seek(0)
    heif: Image.Image = HeifImageFile(file)
    return heif


@contextmanager
def _decoder_errors() -> Iterator[None]:
    """Put a decoder's complaints in words for the user. Decoders raise all kinds of exception."""
    try:
        yield
    except (PhotoError, MemoryError):
        raise
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise PhotoError(_TOO_LARGE) from error
    except UnidentifiedImageError as error:
        raise PhotoError(
            "not an image that Tegata reads. Save it as JPEG, PNG, BMP, PGM, TIFF, GIF, WebP, AVIF or HEIC."
        ) from error
    except Exception as error:
        detail = " ".join(str(error).split())
        raise PhotoError(f"the image is damaged ({detail}). Copy or save the photo again.") from error


def _check_size(width: int, height: int) -> None:
    if width * height > MAX_MEGAPIXELS * 10**6:
        raise PhotoError(_TOO_LARGE)
    if width * height == 0:
        raise PhotoError("the image has no pixels. Check how it was cropped.")


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or array.shape[2:] in ((3,), (4,))):
        raise PhotoError(
            f"an array of {array.dtype} with shape {array.shape} is no image. "
            "Pass numbers of shape (height, width) for grey or (height, width, 3) for RGB."
        )
    _check_size(*array.shape[:2])
    return Image.fromarray(_to_8_bits(array))


def _to_8_bits(values: NDArray[Any]) -> Pixels:
    """Scale deep or floating-point values by the smallest usual range that holds them.

    Cameras put 10 or 12 bits into 16-bit files without saying so; by the file's range these would be black.
    """
    if values.dtype == np.uint8:
        return values
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    peak = float(levels.max())
    white = next((2**depth - 1 for depth in _DEPTHS if peak < 2**depth), peak)
    levels *= 255 / white
    return np.rint(levels.clip(0, 255, out=levels), out=levels).astype(np.uint8)


def _to_grey_or_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        return Image.fromarray(_to_8_bits(np.asarray(image)))
    mode = "L" if _is_grey(image) else "RGB"
    if image.has_transparency_data:
        layer = image.convert("RGBA")
        image = Image.new("RGB", image.size)
        image.paste(layer, mask=layer)
    return image if image.mode == mode else image.convert(mode)


def _is_grey(image: Image.Image) -> bool:
    if image.mode in ("P", "PA"):
        palette = image.getpalette() or []
        return palette[0::3] == palette[1::3] == palette[2::3]
    return Image.getmodebase(image.mode) == "L"


def _fitted(size: tuple[int, int], max_side: int) -> tuple[int, int]:
    scale = min(1, max_side / max(size))
    return max(1, round(size[0] * scale)), max(1, round(size[1] * scale))


def _shrink(image: Image.Image, max_side: int | None) -> Image.Image:
    if not max_side or max(image.size) <= max_side:
        return image
    return image.resize(_fitted(image.size, max_side), Image.Resampling.HAMMING, reducing_gap=1.5)


def _orientation(image: Image.Image) -> Image.Transpose | None:
    """Return the turn that a loaded image still needs. A decoder that obeys the tag clears it."""
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers show a photo with damaged EXIF data as it is stored.
        return None


def _turn(image: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return image if turn is None else image.transpose(turn)


class _PillowLimit:
    """Replaces Pillow's global size limit, which refuses a 200 MP photo, only while a thread decodes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._readers = 0
        self._original = Image.MAX_IMAGE_PIXELS

    def __enter__(self) -> None:
        with self._lock:
            if self._readers == 0:
                self._original = Image.MAX_IMAGE_PIXELS
                Image.MAX_IMAGE_PIXELS = MAX_MEGAPIXELS * 10**6
            self._readers += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._readers -= 1
            if self._readers == 0:
                Image.MAX_IMAGE_PIXELS = self._original


_pillow_limit = _PillowLimit()
