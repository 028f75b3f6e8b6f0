"""Write files so that nothing is lost: whole or not at all, and never over an input, a key or a gallery."""

import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path, PurePath
from typing import BinaryIO, TypeAlias

from tegata.errors import TegataError

PathLike: TypeAlias = str | os.PathLike[str]

KEY_MARK = "tegata-key"
"""The field that every version of a key file has."""

MAX_KEY_BYTES = 4096


@contextmanager
def open_atomic(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file for writing, making its folder. It takes its name only if the block ends well."""
    target = Path(path)
    _refuse_replacing(target)
    draft = target.parent / f".{os.urandom(8).hex()}.part"
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as file:
            yield file
        draft.replace(target)
    except OSError as error:
        raise TegataError(
            f"{target}: cannot be written ({error.strerror or error}). Choose another place for it."
        ) from error
    finally:
        with suppress(OSError):
            draft.unlink()


def flush(descriptor: int) -> None:
    """Put a file on the disk itself. On macOS, fsync leaves it in the drive's cache."""
    os.fsync(descriptor)
    if sys.platform == "darwin":
        import fcntl

        with suppress(OSError):  # Network file systems lack it.
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)


def flush_folder(folder: Path) -> None:
    """A new name lasts only once its folder is on the disk too."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            flush(descriptor)
        finally:
            os.close(descriptor)


def sqlite_uri(path: PurePath) -> str:
    """Return an absolute path as SQLite takes it. The server of a Windows share goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def file_id(path: PathLike) -> tuple[int, int] | None:
    """Return what is the same for every name and link of one file, or None where there is no file."""
    try:
        folder, name = os.path.split(path)
        status = os.stat(path if name and os.path.isdir(folder) else os.path.realpath(path))  # noqa: PTH112, PTH116
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def check_outputs(outputs: Iterable[PathLike], *, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse, before any work is done, an output that would lose a file or that cannot be written.

    Inputs, keys and galleries are known under whatever name. `open_atomic` guards the last two again.
    """
    taken = {file_id(path) for path in inputs} - {None}
    folders: dict[Path, PathLike] = {}
    for output in outputs:
        if (existing := file_id(output)) in taken:
            raise TegataError(f"{output}: this is an input, and would be overwritten. Choose another output.")
        if existing:
            _refuse_replacing(output)
        folders.setdefault(Path(output).parent, output)
    for folder, output in folders.items():
        real = _real(folder)
        above = next(each for each in (real, *real.parents) if file_id(each))
        if not (above.is_dir() and os.access(above, os.W_OK | os.X_OK)):
            raise TegataError(f"{output}: cannot be written in {above}. Choose another place for it.")


def _real(path: PathLike) -> Path:
    return Path(os.path.realpath(path))  # "new/../a" is "a" once a write has made "new".


def _refuse_replacing(output: PathLike) -> None:
    if file_id(output) is None:
        return
    if not (path := _real(output)).is_file():
        raise TegataError(f"{output}: this is a folder or a device. Give the name of a file.")
    try:
        kind = "a gallery or another database" if _is_database(path) else "a key" if _is_key(path) else None
    except OSError as error:
        raise TegataError(
            f"{output}: cannot be read ({error.strerror}), and may be a key. Choose another output."
        ) from error
    if kind:
        raise TegataError(f"{output}: this is {kind}, and would be overwritten. Choose another output.")


def _is_database(path: Path) -> bool:
    """SQLite must do the looking: closing a descriptor of ours would drop this process's locks."""
    import sqlite3

    try:
        with closing(sqlite3.connect(f"{sqlite_uri(path)}?mode=ro&immutable=1", uri=True)) as connection:
            return bool(connection.execute("PRAGMA schema_version").fetchone()[0])
    except sqlite3.Error as error:
        return error.sqlite_errorcode == sqlite3.SQLITE_CORRUPT


def _is_key(path: Path) -> bool:
    """Go by the mark alone, since a damaged key may be mended and a newer one is still in use."""
    with path.open("rb") as file:
        start = file.read(MAX_KEY_BYTES).replace(b"\0", b"")  # An editor may have saved it as UTF-16.
    return re.search(rf'"{KEY_MARK}"\s*:'.encode(), start) is not None
