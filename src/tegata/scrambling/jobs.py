"""Convert one file, or every photo in a folder, without losing a key, an input or another result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tegata._support.files import check_outputs, open_atomic
from tegata._support.parallel import Progress
from tegata.errors import TegataError
from tegata.images.folders import Failure, find_photos, map_photos, name_outputs
from tegata.scrambling.header import Header
from tegata.scrambling.recognition import header_file


@dataclass(frozen=True)
class Output:
    """What is to be written for one photo, and what its owner should know about it."""

    content: bytes
    header: Header | None
    notes: Sequence[str]


@dataclass(frozen=True)
class Conversion:
    """What `encrypt` or `decrypt` did.

    Attributes:
        images: How many photos it found.
        written: How many of them it converted.
        failed: The others.
        notes: Each loss or caution, with the photos that it concerns.
    """

    images: int
    written: int
    failed: tuple[Failure, ...]
    notes: dict[str, list[str]]


def names_a_file(source: Path, out: Path) -> bool:
    """Tell whether `out` is the one result itself, and not a folder for results."""
    return not source.is_dir() and bool(out.suffix) and not out.is_dir()


def plan(source: Path, out: Path, suffix: str) -> dict[Path, Path]:
    """Return the output of each photo."""
    if source.is_dir():
        photos = find_photos(source)
        outputs = name_outputs(photos, source, out, suffix)
    else:
        photos = [source]
        outputs = [out if names_a_file(source, out) else out / source.with_suffix(suffix).name]
        check_outputs(outputs, inputs=photos)
    check_outputs(map(header_file, outputs))
    return dict(zip(photos, outputs, strict=True))


def run(
    work: Callable[[Path], Output], source: Path, outputs: dict[Path, Path], progress: Progress
) -> Conversion:
    """Do the work of a plan. In a folder an unusable photo is listed as failed; alone, it is an error."""
    outcomes = map_photos(work, list(outputs), progress) if source.is_dir() else [work(source)]
    failed: list[Failure] = []
    notes: dict[str, list[str]] = {}
    for (photo, path), outcome in zip(outputs.items(), outcomes, strict=True):
        if isinstance(outcome, Failure):
            failed.append(outcome)
            continue
        _write(path, outcome)
        for note in outcome.notes:
            notes.setdefault(note, []).append(str(photo))
    return Conversion(len(outputs), len(outputs) - len(failed), tuple(failed), notes)


def refuse_header_files(outputs: Sequence[Path]) -> None:
    """Raise if a plain image would take the name of a scrambled one, whose header may still be needed."""
    for output in outputs:
        if header_file(output).is_file():
            raise TegataError(
                f"{output}: {header_file(output).name} marks this name as a scrambled image's. "
                "Choose another output."
            )


def _write(path: Path, output: Output) -> None:
    with open_atomic(path) as image:
        image.write(output.content)
        if output.header:
            with open_atomic(header_file(path)) as file:
                file.write(f"{output.header.to_json()}\n".encode())
