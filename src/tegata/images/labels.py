"""Tell whose each photo in a folder or a list is."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from tegata._support.files import PathLike
from tegata.errors import TegataError
from tegata.images.folders import Failure, find_photos
from tegata.images.sources import path_of

_SUBFOLDER = re.compile(r"^([^/]+)/")


@dataclass(frozen=True)
class LabelledPhoto:
    """A photo and the identity that it shows. One that is no file has `content`, and `path` only names it."""

    path: Path
    label: str
    content: Any = field(default=None, kw_only=True, repr=False, compare=False)

    @property
    def photo(self) -> Any:
        """What to read: the path, or the photo or template that was listed."""
        return self.path if self.content is None else self.content


@dataclass(frozen=True)
class LabelledFolder:
    """The photos of a folder, sorted by path: those that have a label, and those that have none."""

    photos: list[LabelledPhoto]
    unlabelled: list[Failure]


def label_photos(folder: PathLike, identity: str | None = None) -> LabelledFolder:
    """Label each photo by the subfolder of `folder` that holds it, at whatever depth.

    Args:
        folder: Where the photos are.
        identity: Instead, a regular expression to search for in the relative path, written with "/".
            Its groups together are the label, or the whole match if it has none.
    """
    if identity is None:
        pattern = _SUBFOLDER
        reason = "not in a subfolder. Give each identity its own subfolder, or label by name with --identity."
    else:
        pattern = _compile(identity)
        reason = f"the path does not match --identity '{identity}'. Change the expression or the name."
    photos, unlabelled = [], []
    for path in find_photos(folder):
        relative = path.relative_to(folder).as_posix() + "/" * os.path.isdir(path)  # noqa: PTH112
        if match := pattern.search(_composed(relative)):
            photos.append(LabelledPhoto(path, "/".join(match.groups("")) or match[0]))
        else:
            unlabelled.append(Failure(str(path), reason))
    if not photos:
        raise TegataError(f"{folder}: no photo has a label. {unlabelled[0].path}: {reason}")
    return LabelledFolder(photos, unlabelled)


def label_list(photos: Sequence[object], labels: Sequence[object], name: str) -> list[LabelledPhoto]:
    """Give each photo its label, as text. One that is no file is called by its place: `name`[3]."""
    if len(photos) != len(labels) or not photos:
        raise TegataError(
            f"There are {len(photos)} {name} and {len(labels)} labels. Give one label for each."
        )
    labelled = []
    for at, (photo, label) in enumerate(zip(photos, labels, strict=True)):
        if label is None or label != label:  # A table has NaN for a gap.
            raise TegataError(f"{name}[{at}] has the label {label}. Give it one, or leave it out.")
        text = _composed(str(label))
        if photo is None:
            raise TegataError(f"{name}[{at}] is None. Leave it out, with its label.")
        if path := path_of(photo):
            labelled.append(LabelledPhoto(Path(path), text))
        else:
            labelled.append(LabelledPhoto(Path(f"{name}[{at}]"), text, content=photo))
    return labelled


def _compile(identity: str) -> re.Pattern[str]:
    try:
        return re.compile(_composed(identity))
    except re.error as error:
        raise TegataError(
            f"--identity '{identity}' is no regular expression ({error}). Write one such as '(\\d+)_'."
        ) from error


def _composed(text: str) -> str:
    """Spell accents one way, since macOS stores them apart from their letters and other systems do not."""
    return unicodedata.normalize("NFC", text)
