"""Turn any photo into upright 8-bit pixels."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image

from tegata._support.arrays import Pixels
from tegata._support.files import PathLike
from tegata.errors import PhotoError
from tegata.images import png
from tegata.images.decoders import check_size, decode, decoding, fitted, open_image
from tegata.images.deep import has_deep_colour, reduce_grey
from tegata.images.levels import to_8_bits
from tegata.images.sources import file_of, open_source, path_of

SUFFIXES = frozenset(
    {".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".png", ".bmp", ".gif", ".webp"}
    | {".pgm", ".ppm", ".pbm", ".pnm", ".tif", ".tiff", ".avif", ".heic", ".heif", ".hif"}
)
"""What marks a file in a folder as a photo. Its content, not its suffix, chooses the decoder."""

_PIXELS_AT_ONCE = 2**18
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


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


Photo: TypeAlias = PathLike | bytes | IO[bytes] | Image.Image | NDArray[Any] | Picture
"""An image file as a path, bytes, an open file or a data URL; a Pillow image; or a grey or RGB array.

OpenCV's arrays are BGR: pass `frame[..., ::-1]`.
"""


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
    path = path_of(photo)
    name = name or file_of(photo) or "photo"
    try:
        image = _load(photo, max_side)
        upright = _turn(_shrink(_to_grey_or_rgb(image), max_side), _orientation(image))
    except PhotoError as error:
        raise error.about(name) from error.__cause__
    return Picture(_to_array(upright), name, dict(image.info), Path(path) if path else None)


def read_written(path: Path) -> Picture:
    """Do as `read_photo` does, but sooner if the file is a large PNG from `encode_image`."""
    with suppress(PhotoError), open_image(path) as image:
        if image.format == "PNG" and image.mode in ("L", "RGB") and math.prod(image.size) >= png.LARGE:
            check_size(*image.size)
            pixels = png.decode_png(path.read_bytes(), *image.size, len(image.mode))
            if pixels is not None and set(image.info) == {"comment"}:
                return Picture(pixels, str(path), dict(image.info), path)
    return read_photo(path)


def read_size(photo: PathLike | bytes, *, name: str = "photo") -> tuple[int, int]:
    """Return the width and height that a file's header states, without decoding its pixels."""
    try:
        with open_image(photo) as image:
            return image.size
    except PhotoError as error:
        raise error.about(name) from error.__cause__


def lost_on_reading(path: PathLike) -> list[str]:
    """Name what a readable file shows that the pixels from `read_photo` do not."""
    with open_source(path) as file, open_image(file) as image:
        deep = image.info.get("bit_depth", 8) > 8 if image.format == "HEIF" else has_deep_colour(image, file)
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


def _load(photo: Photo, max_side: int | None) -> Image.Image:
    if isinstance(photo, np.ndarray):
        return _from_array(photo)
    if isinstance(photo, Image.Image):
        with decoding():
            check_size(*photo.size)
            photo.load()
        return photo
    return decode(photo, max_side)


def _from_array(array: NDArray[Any]) -> Image.Image:
    if array.ndim == 3 and array.shape[2] == 1:
        array = array[..., 0]
    if array.dtype.kind not in "buif" or not (array.ndim == 2 or array.shape[2:] in ((3,), (4,))):
        raise PhotoError(
            f"an array of {array.dtype} with shape {array.shape} is no image. "
            "Pass numbers of shape (height, width) for grey or (height, width, 3) for RGB."
        )
    check_size(*array.shape[:2])
    return Image.fromarray(to_8_bits(array))


def _to_array(image: Image.Image) -> Pixels:
    """Copy a large image strip by strip, since Pillow would hold two more copies of it on the way."""
    width, height = image.size
    step = max(1, _PIXELS_AT_ONCE // width)
    if step >= height:
        return np.asarray(image)
    pixels = np.empty((height, width, 3) if image.mode == "RGB" else (height, width), np.uint8)
    for top in range(0, height, step):
        pixels[top : top + step] = np.asarray(image.crop((0, top, width, min(top + step, height))))
    return pixels


def _to_grey_or_rgb(image: Image.Image) -> Image.Image:
    if image.mode == "F" or image.mode.startswith("I"):
        return reduce_grey(image)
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


def _shrink(image: Image.Image, max_side: int | None) -> Image.Image:
    if not max_side or max(image.size) <= max_side:
        return image
    return image.resize(fitted(image.size, max_side), Image.Resampling.HAMMING, reducing_gap=1.5)


def _orientation(image: Image.Image) -> Image.Transpose | None:
    """Return the turn that a loaded image still needs. A decoder that obeys the tag clears it."""
    try:
        return _UPRIGHT.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Viewers show a photo with damaged EXIF data as it is stored.
        return None


def _turn(image: Image.Image, turn: Image.Transpose | None) -> Image.Image:
    return image if turn is None else image.transpose(turn)
