"""What the benchmarks share: where the data lies, how to time on one core, and how to print a table."""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import contextmanager
from pathlib import Path

from tegata.evaluation import label_photos
from tegata.images.labels import LabelledPhoto

DATA = Path(os.environ.get("TEGATA_DATA", Path.home() / "tegata-data"))
OUT = Path(__file__).parent / "out"
TEXTBOOK = Path(__file__).parent / "textbook.py"


def photos_of(name: str, people: range | None = None) -> list[LabelledPhoto]:
    """Return the photos of a set, or of those people whose number begins the label."""
    photos = label_photos(DATA / name).photos
    return [each for each in photos if people is None or int(each.label.split("_")[0]) in people]


@contextmanager
def on_cores(count: int):
    """Confine this thread, and the threads and processes that it starts, to some cores. Linux only."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[:count])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def run_yardstick(script: Path, *arguments: object) -> dict[str, float]:
    """Run `textbook.py`, or a script with the same arguments and output, and return its timings."""
    return json.loads(subprocess.check_output([sys.executable, script, *map(str, arguments)]))


def run_parts(description: str, *parts, **defaults) -> None:
    """Be a script that runs the parts named on its command line, or all. Each is given the options."""
    named = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=list(named), help=f"some of: {', '.join(named)}")
    parser.add_argument("--yardstick", type=Path, default=TEXTBOOK, help="a script to use for textbook.py")
    for name, default in defaults.items():
        parser.add_argument(f"--{name}", type=type(default), default=default, help="default: %(default)s")
    options = parser.parse_args()
    for name in options.parts:
        named[name](options)


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print(f"\n{title}\n")
    for line in (header, ["---"] * len(header)):
        print("|", " | ".join(line), "|")
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)


def percent(rate: float | None) -> str:
    return "n/a" if rate is None else f"{rate:.3%}"
