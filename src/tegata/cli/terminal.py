"""Print results to stdout and all else to stderr. Users' text is never markup or a control code."""

import io
import json
import logging
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from enum import IntEnum
from itertools import repeat
from operator import itemgetter
from typing import TYPE_CHECKING, Any, TextIO

from tegata._support.parallel import Progress, no_progress
from tegata._support.text import printable
from tegata.errors import abridged

if TYPE_CHECKING:
    from tegata.images.folders import Failure

_FAILURES_SHOWN = 20


class Status(IntEnum):
    """The exit statuses."""

    DONE = 0
    NO_MATCH = 1
    ERROR = 2
    INTERRUPTED = 130


class NoteHandler(logging.Handler):
    """Shows the library's log messages on stderr, above any progress bar."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def say(line: str = "", *, as_data: bool = False) -> None:
    """Print one line of a result. Data that is escaped already goes out unchanged, in UTF-8."""
    if as_data and isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.encoding != "utf-8":
        sys.stdout.reconfigure(encoding="utf-8")
    _write(line if as_data else printable(line), sys.stdout)


def note(line: str) -> None:
    """Print one line that is no part of the result."""
    _write(printable(abridged(line)), sys.stderr)


def note_failures(failed: Sequence["Failure"]) -> None:
    """List the photos that could not be used."""
    for failure in failed[:_FAILURES_SHOWN]:
        note(f"Failed: {failure.path}: {failure.reason}")
    if len(failed) > _FAILURES_SHOWN:
        note(f"{len(failed) - _FAILURES_SHOWN:,} more failed. --json lists them all.")


def say_json(result: Any) -> None:
    """Print a dataclass, or plain values, as one JSON document."""
    say(json.dumps(result, default=asdict, allow_nan=False))


def say_result(result: Any, line: str, as_json: bool) -> None:
    """Print a result as JSON, or as one line for people."""
    if as_json:
        say_json(result)
    else:
        say(line)


def say_table(rows: Sequence[Sequence[str]], left: int = 1) -> None:
    """Print rows in columns, the first so many aligned left and the others right."""
    columns = [list(map(itemgetter(at), rows)) for at in range(len(rows[0]))]
    padded = (
        map(str.ljust if at < left else str.rjust, column, repeat(max(map(len, column))))
        for at, column in enumerate(columns)
    )
    lines = list(map(str.rstrip, map("   ".join, zip(*padded, strict=True))))
    _write("\n".join(lines if "".join(lines).isprintable() else map(printable, lines)), sys.stdout)


def counted(count: int, one: str, many: str = "") -> str:
    """Write a count with its noun, whose plural ends in s unless it is given."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """Show a bar for each stage while the block runs, if stderr is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn()
    bars = progress.Progress(
        "{task.description}", *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    )
    tasks: dict[str, progress.TaskID] = {}

    def show(stage: str, done: int, total: int) -> None:
        if stage not in tasks:
            tasks[stage] = bars.add_task(stage)
        bars.update(tasks[stage], completed=done, total=total)

    with bars:
        yield show


def _write(line: str, stream: TextIO) -> None:
    encoding = stream.encoding or "utf-8"
    try:
        stream.write(line.encode(encoding, "backslashreplace").decode(encoding) + "\n")
        stream.flush()
    except BrokenPipeError:  # The reader has left, as `head` does. Typer would exit with 1, "no match".
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
