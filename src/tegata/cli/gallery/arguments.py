"""The arguments that several gallery commands share."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Argument

_STRAYS = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store"})

Person = Annotated[str, Argument(metavar="PERSON", help="The name, as enrolled.")]


def without_strays(paths: Sequence[str]) -> list[str]:
    """Drop the files that `folder/*` brings along and nobody takes for photos, unless there is no other."""
    from tegata.scrambling.recognition import HEADER_SUFFIX

    def is_stray(name: str) -> bool:
        return name in _STRAYS or name.endswith(HEADER_SUFFIX)

    return [path for path in paths if not is_stray(Path(path).name.lower())] or list(paths)
