"""Find the photos in a folder, work through them, and name what is made from them."""

import os
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from tegata._support.files import PathLike, check_outputs
from tegata._support.parallel import Progress, Result, map_on_cores
from tegata.errors import PhotoError, TegataError
from tegata.images import SUFFIXES

# What archivers, network drives and operating systems leave behind, beside names that start with a dot.
_SYSTEM_FOLDERS = frozenset({"__MACOSX", "@eaDir", "$RECYCLE.BIN", "System Volume Information", "lost+found"})
_NAMES_IGNORE_CASE = sys.platform in ("darwin", "win32")


@dataclass(frozen=True)
class Failure:
    """A photo in a folder that could not be used, and why."""

    path: str
    reason: str


def require_folder(folder: PathLike) -> Path:
    """Return the path of a folder of photos, or raise if there is none."""
    if not (root := Path(folder)).is_dir():
        cause = "a file, not a folder" if root.exists() else "no such folder"
        raise TegataError(f"{root}: {cause}. Name the folder that holds the photos.")
    return root


def find_photos(folder: PathLike) -> list[Path]:
    """Return the photos at any depth below a folder, sorted by name, passing over hidden files.

    A subfolder that cannot be listed stands for its photos, and fails as an unreadable one does.
    """
    root = require_folder(folder)
    photos = list(_walk(root, ()))
    if not photos:
        suffixes = ", ".join(sorted(SUFFIXES))
        raise TegataError(f"{root}: no photos in this folder. Their names must end in one of {suffixes}.")
    return photos


def map_photos(
    work: Callable[[Path], Result], photos: Sequence[Path], progress: Progress
) -> Iterator[Result | Failure]:
    """Yield `work(photo)` for each photo, in order and on all cores, or a `Failure` for an unusable one."""

    def attempt(photo: Path) -> Result | Failure:
        try:
            return work(photo)
        except PhotoError as error:
            return Failure(str(photo), error.reason)

    progress("Photos", 0, len(photos))
    for done, outcome in enumerate(map_on_cores(attempt, photos), start=1):
        progress("Photos", done, len(photos))
        yield outcome


def name_outputs(photos: Sequence[Path], folder: Path, out: Path, suffix: str) -> list[Path]:
    """Give each photo below `folder` the same place below `out`, refusing names that would lose a file."""
    if out.resolve().is_relative_to(folder.resolve()):
        raise TegataError(
            f"{out}: the results would lie among the photos in {folder}. Choose a folder outside it."
        )
    outputs = [out / photo.relative_to(folder).with_suffix(suffix) for photo in photos]
    sources: dict[str, Path] = {}
    for photo, output in zip(photos, outputs, strict=True):
        first = sources.setdefault(str(output).casefold() if _NAMES_IGNORE_CASE else str(output), photo)
        if first != photo:
            raise TegataError(f"{first} and {photo} would both be written to {output}. Rename one of them.")
    check_outputs(outputs, inputs=photos)
    return outputs


def _walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
    """Follow links too, but none that leads back to or over the real folders `above`."""
    real = folder.resolve()
    if any(passed.is_relative_to(real) for passed in above):
        return
    try:
        paths = sorted(folder.iterdir(), key=os.fspath)
    except OSError as error:
        if above:
            yield folder
            return
        raise TegataError(f"{folder}: cannot be listed ({error.strerror}). Check its permissions.") from error
    for path in paths:
        if path.name.startswith(".") or path.name in _SYSTEM_FOLDERS:
            continue
        if os.path.isdir(path):  # noqa: PTH112, as Path's own tests raise in a closed folder.
            yield from _walk(path, (*above, real))
        elif path.suffix.lower() in SUFFIXES and (os.path.isfile(path) or not os.path.exists(path)):  # noqa: PTH110, PTH113
            yield path  # A broken link is a photo that fails; a pipe would block.
