"""Write files so that they are either whole or absent."""

import os
from collections.abc import Iterator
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
