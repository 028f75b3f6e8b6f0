"""Where an evaluation's photos came from, so that it can name and show them."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from tegata._support.files import PathLike
from tegata.images.labels import LabelledPhoto
from tegata.pipeline import Template
from tegata.pipeline.pipeline import Comparable


@dataclass(frozen=True, eq=False)
class Sources:
    """Names photos without giving away where their folder lies.

    Attributes:
        folder: The first folder, or the one that holds all the files of a list.
        probe_folder: The same for the probes, if they came apart from the rest.
        probes: The paths of those.
        contents: The photos that are no files, by the names that stand for them.
    """

    folder: PathLike
    probe_folder: PathLike = ""
    probes: frozenset[Path] = frozenset()
    contents: Mapping[Path, Comparable] = field(default_factory=dict)

    @property
    def has_templates(self) -> bool:
        """Whether any photo came as its template, which holds only the region."""
        return any(isinstance(each, Template) for each in self.contents.values())

    def is_probe(self, photo: PathLike) -> bool:
        """Tell whether a photo came among the probes."""
        return Path(photo) in self.probes

    def name(self, photo: PathLike) -> str:
        """Return a photo's path within its folder, or its last two parts if it lies elsewhere."""
        if Path(photo) in self.contents:
            return os.fspath(photo)
        path, folder = map(_absolute, (photo, self.probe_folder if self.is_probe(photo) else self.folder))
        return path.relative_to(folder if path.is_relative_to(folder) else path.parent.parent).as_posix()

    def photo(self, path: PathLike) -> Comparable:
        """Return what to read for a path."""
        return self.contents.get(Path(path), path)


def common_folder(photos: Sequence[LabelledPhoto]) -> str:
    """Return the deepest folder that holds all the files among some photos, or "" if there is none."""
    try:
        return os.path.commonpath([_absolute(each.path).parent for each in photos if each.content is None])
    except ValueError:
        return ""


def _absolute(path: PathLike) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100, as a link must keep its own name.
