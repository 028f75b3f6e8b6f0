"""Read a list of pairs: LFW's, or a table of two paths and whether they match."""

import csv
import io
import json
import os
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from tegata._support.arrays import Flags, Integers
from tegata._support.files import PathLike
from tegata.errors import TegataError
from tegata.images import SUFFIXES
from tegata.images.folders import require_folder
from tegata.images.labels import LabelledPhoto

FOLDS = 10
"""For a list that has none of its own."""

# A spreadsheet writes TRUE and FALSE in its user's language.
_YES = re.compile(r"1([.,]0+)?(e\+00)?|t|true|y|yes|same|match|genuine|wahr|vrai|vero|verdadei?ro|waar", re.I)
_NO = re.compile(
    r"0([.,]0+)?(e\+00)?|-1|f|false|n|no|different|(non?.?|mis)match|impost[oe]r|falsch|faux|falso|onwaar",
    re.I,
)
_FOLD = re.compile(r"(\d{1,9})(?:[.,]0+)?")
_MATCH_HEADING = re.compile(r"(is.?)?(match(es)?|same|genuine|mated|label|target)", re.I)
_INVERTED_HEADING = re.compile(r"(is.?)?(diff|impost|mismatch|no[nt]?.?(match|mated|same))", re.I)
_FOLD_HEADING = re.compile(r"fold", re.I)
_PROBE_HEADING = re.compile(r"probe|query", re.I)


@dataclass(frozen=True, eq=False)
class PairList:
    """The pairs of a list, in its order.

    Attributes:
        photos: Each that it names, once.
        pairs: (pairs, 2) the positions of the reference and the probe among them.
        matches: (pairs,) whether the two show one identity.
        folds: (pairs,) the fold of each.
        own_folds: Whether the list stated these.
    """

    photos: list[LabelledPhoto]
    pairs: Integers
    matches: Flags
    folds: Integers
    own_folds: bool


class _Row(NamedTuple):
    place: str
    cells: list[str]

    def __call__(self, column: int) -> str:
        return self.cells[column] if column < len(self.cells) else ""

    def error(self, cause: str) -> TegataError:
        return TegataError(f"{self.place}: {cause}")


class _Pair(NamedTuple):
    reference: Path
    probe: Path
    match: bool
    fold: int = 0


def read_pair_list(file: PathLike, folder: PathLike) -> PairList:
    """Read a list whose paths start from `folder`. An error names the line that is at fault."""
    rows, root = _read_rows(Path(file)), require_folder(folder)
    if any(map(_photo_columns, rows)):
        listed = list(_table_pairs(rows, root, Path(file).parent))
    else:
        listed = list(_lfw_pairs(rows, root))
    matches = np.array([pair.match for pair in listed], bool)
    if matches.all() or not matches.any():
        raise TegataError(
            f"{file}: {matches.sum():,} of its {len(matches):,} pairs match. A list needs pairs of both "
            "kinds, each on a row such as: ann/1.jpg,ben/2.jpg,0"
        )
    numbers: dict[Path, int] = {}
    pairs = np.array([[numbers.setdefault(path, len(numbers)) for path in pair[:2]] for pair in listed])
    photos = list(map(LabelledPhoto, numbers, _label(list(numbers), pairs, matches)))
    names, folds = np.unique([pair.fold for pair in listed], return_inverse=True)
    return PairList(photos, pairs, matches, folds if len(names) > 1 else _cut_folds(matches), len(names) > 1)


def _read_rows(file: Path) -> list[_Row]:
    """Return the rows that hold anything, split by the delimiter that gives most of them three cells."""
    try:
        data = file.read_bytes()
        text = data.decode(json.detect_encoding(data))
        tables = (_split(text, delimiter, file) for delimiter in "\t;,| ")
        return max(tables, key=lambda rows: sum(len(row.cells) > 2 for row in rows))
    except OSError as error:
        raise TegataError(f"{file}: cannot be read ({error.strerror}). Name the list of pairs.") from error
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise TegataError(f"{file}, line {line}: not UTF-8 text. Save the list as CSV in UTF-8.") from error
    except csv.Error as error:
        raise TegataError(f"{file}: not a table ({error}). Save the list as CSV.") from error


def _split(text: str, delimiter: str, file: Path) -> list[_Row]:
    reader, rows = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True), []
    for row in reader:
        cells = [cell.strip() for cell in row]
        while cells and not cells[-1]:
            cells.pop()
        if cells:
            rows.append(_Row(f"{file}, line {reader.line_num}", cells))
    return rows


def _photo_columns(row: _Row) -> list[int]:
    return [at for at, cell in enumerate(row.cells) if cell.lower().endswith(tuple(SUFFIXES))]


def _table_pairs(rows: Sequence[_Row], folder: Path, beside: Path) -> Iterator[_Pair]:
    """What stands above the first photo is a title or a header."""
    above = list(takewhile(lambda row: not _photo_columns(row), rows))
    rows = rows[len(above) :]
    if len(paths := _photo_columns(rows[0])) != 2:
        raise rows[0].error("a row needs the paths of two photos, and whether they match.")
    header = max(
        [*reversed(above), _Row("", [])], key=lambda row: any(map(_MATCH_HEADING.fullmatch, row.cells))
    )
    match, fold = _other_columns(header, rows, paths)
    paths.sort(key=lambda column: bool(_PROBE_HEADING.match(header(column))))
    name = rows[0](paths[0])
    find = cache(partial(_find, beside if _find(beside, name) and not _find(folder, name) else folder))

    def photo(row: _Row, column: int) -> Path:
        if path := find(row(column)):
            return path
        raise row.error(f"there is no photo '{row(column)}' in {folder}. Give paths from that folder.")

    for row in rows:
        if not (_YES.fullmatch(row(match)) or _NO.fullmatch(row(match))):
            raise row.error(
                f"column {match + 1} must say whether the photos match, but has '{row(match)}'. Write 1 or 0."
            )
        number = None if fold is None else _FOLD.fullmatch(row(fold))
        if fold is not None and not number:
            raise row.error(f"column {fold + 1} has no fold, but '{row(fold)}'. Give every row its number.")
        reference, probe = (photo(row, column) for column in paths)
        yield _Pair(reference, probe, bool(_YES.fullmatch(row(match))), int(number[1]) if number else 0)


def _other_columns(header: _Row, rows: Sequence[_Row], paths: list[int]) -> tuple[int, int | None]:
    """Find the match and the fold by their headings, or else after the paths."""
    others = [at for at, cell in enumerate(rows[0].cells) if cell and at not in paths]
    fold = next((at for at, heading in enumerate(header.cells) if _FOLD_HEADING.match(heading)), None)
    others = sorted((at for at in others if at != fold), key=lambda at: (at < paths[1], abs(at - paths[1])))
    match = next((at for at in others if _MATCH_HEADING.fullmatch(header(at))), [*others, paths[1] + 1][0])
    if _INVERTED_HEADING.match(header(match)):
        raise header.error(f"the column '{header(match)}' seems to mark strangers. Write 1 for a match.")
    if fold is None and not header(match + 1) and _FOLD.fullmatch(rows[0](match + 1)):
        fold = match + 1
    return match, fold if fold is not None and any(row(fold) for row in rows) else None


def _find(folder: Path, name: str) -> Path | None:
    """Take a path as Windows writes it too, and with its accents composed or not."""
    path = name.replace("\\", "/")
    for spelling in (path, unicodedata.normalize("NFC", path), unicodedata.normalize("NFD", path)):
        if os.path.isfile(found := folder / os.path.normpath(spelling)):  # noqa: PTH113, as it never raises.
            return found
    return None


def _lfw_pairs(rows: Sequence[_Row], folder: Path) -> Iterator[_Pair]:
    """A first line may give the number of folds, and of the matching pairs in each, which are half."""
    size = None
    if rows and len(rows[0].cells) < 3 and all(map(str.isdecimal, rows[0].cells)):
        counts, rows = rows[0], rows[1:]
        folds, half = map(int, ["1", *counts.cells][-2:])
        if folds * (size := 2 * half) != len(rows):
            raise counts.error(
                f"it announces {folds * size:,} pairs, but {len(rows):,} follow. Correct or delete this line."
            )
    elif rows and not any(map(str.isdecimal, rows[0].cells)):
        rows = rows[1:]

    def photo(row: _Row, name: str, number: str) -> Path:
        stem = f"{name}/{name}_{number:0>4}"
        for suffix in (".jpg", *sorted(SUFFIXES)):
            if path := _find(folder, stem + suffix):
                return path
        raise row.error(f"there is no photo '{stem}.jpg' in {folder}. Name the folder that holds them all.")

    for at, row in enumerate(rows):
        cells = [row(0), row(1), row(0), row(2)] if len(row.cells) == 3 else row.cells
        if len(cells) != 4 or not (cells[1].isdecimal() and cells[3].isdecimal()):
            raise row.error(
                "not a pair. Write two photos' paths and 1 or 0, or as LFW does: NAME 1 2, or NAME 1 OTHER 2."
            )
        fold = at // size if size else 0
        yield _Pair(photo(row, *cells[:2]), photo(row, *cells[2:]), cells[0] == cells[2], fold)


def _label(paths: Sequence[Path], pairs: Integers, matches: Flags) -> list[str]:
    """Go by the subfolders if the list agrees with them. If not, its matches join photos into identities."""
    labels = np.array([path.parent.name for path in paths])
    if np.array_equal(labels[pairs[:, 0]] == labels[pairs[:, 1]], matches):
        return [str(label) for label in labels]
    links = coo_array((np.ones(matches.sum()), tuple(pairs[matches].T)), shape=(len(paths),) * 2)
    return [str(number + 1) for number in connected_components(links, directed=False)[1]]


def _cut_folds(matches: Flags) -> Integers:
    """Cut the pairs of each kind into runs of equal length. On LFW's order that gives LFW's folds."""
    folds = np.empty(len(matches), np.int64)
    for kind in (matches, ~matches):
        folds[kind] = np.arange(kind.sum()) * min(FOLDS, kind.sum()) // kind.sum()
    return folds
