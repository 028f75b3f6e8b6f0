"""Turn a video file, a folder or any photos into upright frames, one at a time and only so many."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any, BinaryIO, cast

import cv2
import numpy as np

from tegata._support.files import PathLike
from tegata.errors import PhotoError, TegataError
from tegata.images.decoders import check_size
from tegata.images.folders import find_photos
from tegata.images.reading import Photo, Picture, read_photo
from tegata.images.sources import is_several, path_of

MAX_FRAMES = 1800
"""No more are read from one source. Of a video that is a minute or more."""

_RATE = 30  # Frames a second that a faster video is thinned to.
_MOST_THINNING = 8  # A file that claims a still higher rate is stating its clock.

# MP4 and MOV but not HEIC or AVIF, WebM and MKV, AVI, Ogg, FLV, WMV, MPEG, Y4M and GIF. FFmpeg sees nothing
# else, since it would also follow a playlist to other files and addresses.
_VIDEO = re.compile(
    rb"....(ftyp(?!hei[cx]|mif1|avif)|moov|mdat|wide|free)|\x1aE\xdf\xa3|RIFF....AVI |OggS|FLV\x01"
    rb"|0&\xb2u|\0\0\x01\xba|(G.{187}){3}|YUV4MPEG2|GIF8",
    re.DOTALL,
)


def read_frames(source: Photo | Iterable[Photo], *, max_side: int | None = None) -> Iterator[Picture]:
    """Yield the first `MAX_FRAMES` frames, each only when it is asked for.

    Args:
        source: A video file; a folder of photos, in which 2.jpg comes before 10.jpg; photos; or an array
            of them. One photo is a source of one frame.
        max_side: As for `read_photo`.

    Raises:
        TegataError: The source is missing or is no video, or a frame cannot be read.
    """
    if (path := path_of(source)) is not None:
        frames = _from_path(path, max_side)
    else:
        photos: Any = source if is_several(source) or _is_stack(source) else [source]
        frames = (
            read_photo(photo, max_side=max_side, name=path_of(photo) or f"frame {at}")
            for at, photo in enumerate(photos, start=1)
        )
    return islice(frames, MAX_FRAMES)


def _is_stack(source: object) -> bool:
    return isinstance(source, np.ndarray) and (source.ndim > 3 or (source.ndim == 3 and source.shape[2] > 4))


def _from_path(source: PathLike, max_side: int | None) -> Iterator[Picture]:
    path, remedy = Path(source), "Name a video, such as an MP4 or WebM file, or a folder of frames."
    if os.path.isdir(path):  # noqa: PTH112, as Path raises on a name that is too long.
        yield from (read_photo(photo, max_side=max_side) for photo in sorted(find_photos(path), key=_natural))
        return
    if not os.path.isfile(path):  # noqa: PTH113
        cause = "not a regular file" if os.path.lexists(path) else "no such file"
        raise TegataError(f"{source}: {cause}. {remedy}")
    try:
        file = path.open("rb")
    except OSError as error:
        raise TegataError(f"{source}: cannot be opened ({error.strerror}). Check its permissions.") from error
    with file:
        if _VIDEO.match(file.peek()):
            yield from _decode(file, str(source), max_side)
            return
    try:
        yield read_photo(path, max_side=max_side)
    except PhotoError as error:
        raise TegataError(f"{source}: not a video that Tegata reads. {remedy}") from error


def _natural(path: Path) -> list[str | int]:
    parts = re.split(r"(\d+)", str(path.with_suffix("")).casefold())
    return [int(part) if at % 2 else part for at, part in enumerate(parts)]


def _open_quietly(file: BinaryIO) -> cv2.VideoCapture:
    """Open a video without the complaints of FFmpeg and OpenCV, which would garble ours."""
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    logging: Any = getattr(cv2.utils, "logging", cv2)  # OpenCV 4 has its functions at the top.
    level = logging.getLogLevel()
    logging.setLogLevel(0)
    try:
        if (cv2.getVersionMajor(), cv2.getVersionMinor()) < (4, 12):  # It takes names only.
            os.lseek(file.fileno(), 0, os.SEEK_SET)
            return cv2.VideoCapture(f"/dev/fd/{file.fileno()}", cv2.CAP_FFMPEG)
        return cv2.VideoCapture(cast("cv2.IStreamReader", file), cv2.CAP_FFMPEG, [])
    finally:
        logging.setLogLevel(level)


def _decode(file: BinaryIO, name: str, max_side: int | None) -> Iterator[Picture]:
    video = _open_quietly(file)
    try:
        video.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        if video.isOpened():
            check_size(int(video.get(cv2.CAP_PROP_FRAME_WIDTH)), int(video.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        rate = video.get(cv2.CAP_PROP_FPS)
        thinning = round(rate / _RATE) if _RATE < rate <= _RATE * _MOST_THINNING else 1
        for at in count():
            if not video.grab():
                break
            if at % thinning == 0 and (pixels := video.retrieve()[1]) is not None:
                rgb = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB)
                yield read_photo(rgb, max_side=max_side, name=f"{name}, frame {at + 1}")
        if not at:
            raise PhotoError(
                "the video is damaged, or in a format that OpenCV lacks. Save it as H.264 in MP4."
            )
    except PhotoError as error:
        raise TegataError(f"{name}: {error.reason}") from None
    finally:
        video.release()
