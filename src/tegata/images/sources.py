"""Get at the bytes of a photo that is given as a path, bytes, an open file or a data URL."""

import base64
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO
from urllib.parse import unquote
from weakref import WeakKeyDictionary

import numpy as np

from tegata.errors import PhotoError

_DATA_URL = re.compile(r"\s*data:[^,]{0,200};base64,", re.IGNORECASE)
_BYTES = bytes | bytearray | memoryview

# A pipe gives its bytes once, but the photo that starts a gallery is read twice.
_drained: WeakKeyDictionary[Any, bytes] = WeakKeyDictionary()


def path_of(photo: object) -> str | None:
    """Return the path that a photo is given as, if it is."""
    if not isinstance(photo, str | os.PathLike):
        return None
    return None if _DATA_URL.match(path := os.fsdecode(photo)) else path


def file_of(photo: object) -> str:
    """Return the path that a photo comes from, or "". An open file and a Pillow image remember theirs."""
    remembered = getattr(photo, "name" if isinstance(photo, io.IOBase) else "filename", None)
    return path_of(photo) or path_of(remembered) or ""


def is_several(photos: object) -> bool:
    """Tell a collection of photos from one photo, which may be iterable too. An array counts as one."""
    is_one = isinstance(photos, str | _BYTES | np.ndarray) or hasattr(photos, "read")
    return isinstance(photos, Iterable) and not is_one


@contextmanager
def open_source(photo: object) -> Iterator[BinaryIO]:
    """Give a file that can seek, at its start. One of the caller's stays open, at the place where it was."""
    if (path := path_of(photo)) is not None:
        with _open_path(path) as file, _rewound(file) as whole:
            yield whole
    elif isinstance(photo, str | os.PathLike):
        yield io.BytesIO(_decode_data_url(photo))
    elif isinstance(photo, _BYTES):
        yield io.BytesIO(photo)
    else:
        _check_readable(photo)
        with _rewound(photo) as whole:
            yield whole


def _open_path(path: str) -> BinaryIO:
    try:
        return Path(path).open("rb")
    except (OSError, ValueError) as error:  # Its own text would repeat the path, however long.
        if re.match(r"https?:/", path):
            raise PhotoError("Tegata downloads no photos. Fetch it first.") from None
        cause = getattr(error, "strerror", error)
        raise PhotoError(f"cannot be opened ({cause}). Check the path and its permissions.") from None


def _decode_data_url(url: object) -> bytes:
    if not isinstance(url, str):  # `Path` has merged its double slashes.
        raise PhotoError("a data URL is not taken here. Save the photo as a file.")
    try:
        return base64.b64decode("".join(unquote(url.partition(",")[2]).split()) + "==")
    except ValueError:
        raise PhotoError("the data URL is cut off or damaged. Pass all of it.") from None


def _check_readable(photo: Any) -> None:
    if isinstance(photo, io.TextIOBase):
        raise PhotoError("the file is open as text. Open it with 'rb'.")
    try:
        is_file = isinstance(photo.read(0), bytes)
    except (AttributeError, TypeError):
        is_file = False
    except (OSError, ValueError):
        raise PhotoError("the file is not open for reading. Open it with 'rb'.") from None
    if not is_file:
        raise PhotoError(
            f"{type(photo).__name__} is no photo. Pass a path, bytes, a file, a Pillow image or an array."
        )


@contextmanager
def _rewound(file: Any) -> Iterator[BinaryIO]:
    try:
        place = file.tell()
        file.seek(0)
    except (AttributeError, OSError):
        place = None
    if place is None:
        _drained[file] = file.read() or _drained.get(file, b"")
        yield io.BytesIO(_drained[file])
        return
    try:
        yield file
    finally:
        file.seek(place)
