"""Tell an EtC image from a plain photo, by the header in its metadata or in a file beside it."""

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.images import Photo, Picture, read_photo, to_grey
from tegata.scrambling.fingerprints import digest_of, resembles
from tegata.scrambling.header import FACE_SIDE, MARK, Header, Scrambling

HEADER_SUFFIX = ".etc.json"
_WRITTEN_SUFFIXES = (".png", ".jpg", ".jpeg")
_MAX_HEADER_BYTES = 8192


@dataclass(frozen=True, eq=False)
class Scrambled:
    """An EtC image and the header that fits it.

    Attributes:
        pixels: Grey or RGB, as the header says.
        header: Not yet authenticated, which takes the key.
        intact: The pixels are exactly those that were written.
    """

    pixels: Pixels = field(repr=False)
    header: Header
    intact: bool


def header_file(image: Path) -> Path:
    """Return where the header of an image is kept."""
    return image.with_name(image.name + HEADER_SUFFIX)


def recognise(picture: Picture) -> Scrambled | None:
    """Return the picture as an EtC image, or None if it has no header.

    Raises:
        PhotoError: Its header is damaged, or does not fit its pixels.
    """
    try:
        if MARK in picture.comment:
            return _fit(picture, Header.parse(picture.comment), "its EtC header")
        return _by_header_file(picture, picture.path) if picture.path else None
    except PhotoError as error:
        raise error.about(picture.name) from None


def scrambled_face(picture: Picture) -> Scrambled | None:
    """Like `recognise`, but refuse an EtC image that was not made for matching."""
    scrambled = recognise(picture)
    if scrambled and not scrambled.header.scrambling:
        raise PhotoError(
            "this EtC image has a pattern of its own, so it cannot be matched. "
            "Decrypt it, or scramble the original with --for-matching.",
            picture.name,
        )
    return scrambled


def first_scrambling(photos: Iterable[Photo]) -> tuple[str, Scrambling | None]:
    """Return the name of the first photo that can be read, or "", and how it is scrambled if it is."""
    for photo in photos:
        with suppress(PhotoError):
            face = scrambled_face(picture := read_photo(photo, max_side=FACE_SIDE))
            return picture.name, face.header.scrambling if face else None
    return "", None


def _by_header_file(picture: Picture, path: Path) -> Scrambled | None:
    """Try the image's own header file, then those that it may have had under another suffix."""
    complaint = None
    stem = str(path).removesuffix(path.suffix)
    for name in dict.fromkeys([str(path), *(stem + suffix for suffix in _WRITTEN_SUFFIXES)]):
        if not os.path.isfile(name + HEADER_SUFFIX):  # noqa: PTH113  Path.is_file raises on a long name.
            continue
        file = header_file(owner := Path(name))
        try:
            return _fit(picture, _read_header(file), f"the header file {file.name}")
        except PhotoError as error:
            if owner == path or not owner.exists():  # Otherwise this may be the original, beside its copy.
                complaint = complaint or error
    if complaint:
        raise PhotoError(f"{complaint.reason} If the image is not scrambled, move the header file away.")
    return None


def _read_header(path: Path) -> Header:
    try:
        with path.open("rb") as file:
            return Header.parse(file.read(_MAX_HEADER_BYTES))
    except OSError as error:
        raise PhotoError(
            f"{path.name} cannot be opened ({error.strerror}). Check its permissions."
        ) from error
    except PhotoError as error:
        raise PhotoError(f"in {path.name}, {error.reason}") from error


def _fit(picture: Picture, header: Header, source: str) -> Scrambled:
    pixels = picture.pixels
    if pixels.shape[:2] != header.shape and picture.path:  # It may have been shrunk on reading.
        pixels = read_photo(picture.path).pixels
    if pixels.shape[:2] != header.shape:
        raise PhotoError(
            f"it has {pixels.shape[1]}x{pixels.shape[0]} pixels, but {source} is for "
            f"{header.shape[1]}x{header.shape[0]}. Use a copy that was not resized, cropped or turned."
        )
    if header.channels == 1:
        pixels = to_grey(pixels)
    elif pixels.ndim == 2:
        raise PhotoError(f"it is grey, but {source} is for colour. Use a copy that has kept its colour.")
    intact = digest_of(pixels) == header.digest
    if not intact and not resembles(pixels, header.block, header.sketch):
        raise PhotoError(
            f"{source} does not fit its pixels: it belongs to another image, or this one was edited. "
            "Use the image and the header that were written together."
        )
    return Scrambled(pixels, header, intact)
