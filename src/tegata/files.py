"""Write files so that nothing is lost: whole or not at all, and never over an input."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TypeAlias

from tegata.errors import TegataError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def open_atomic(path: PathLike) -> Iterator[BinaryIO]:
    """Open a file for writing, making its folder. It takes its name only if the block ends well."""
    target = Path(path)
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


def file_id(path: PathLike) -> tuple[int, int] | None:
    """Return what is the same for every name and link of one file, or None where there is no file."""
    try:
        status = Path(os.path.realpath(path)).stat()  # "new/../a" is "a" once a write has made "new".
    except (OSError, ValueError):
        return None
    return status.st_dev, status.st_ino


def refuse_overwriting(inputs: Iterable[PathLike], outputs: Iterable[PathLike]) -> None:
    """Raise if one of the outputs is one of the inputs, under whatever name."""
    taken = {file_id(path) for path in inputs} - {None}
    for output in outputs:
        if file_id(output) in taken:
            raise TegataError(f"{output}: this is an input, and would be overwritten. Choose another output.")
