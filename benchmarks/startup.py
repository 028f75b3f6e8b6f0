"""How long whole commands take, beside importing the libraries that any such program needs.

The commands take turns, so that a busy moment slows all alike. The photos are synthetic, 640 x 480 pixels.
"""

import os
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import print_table, run_parts

from tegata.demo.hands import draw_hand
from tegata.images import write_image

TEGATA = Path(sys.executable).with_name("tegata")
YARDSTICK = "import cv2, sklearn, numba"


def startup(options) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for shot, photo in enumerate(("a.jpg", "b.jpg")):
            write_image(folder / photo, draw_hand(1, shot))
        commands = {
            YARDSTICK: [sys.executable, "-c", YARDSTICK],
            "tegata --help": [TEGATA, "--help"],
            "tegata compare": [TEGATA, "compare", "a.jpg", "b.jpg"],
        }
        first, *rounds = (
            {label: time_command(command, folder) for label, command in commands.items()}
            for _ in range(1 + options.rounds)
        )
    rows = [summarise(label, rounds) for label in commands]
    rows.append(["the first compare, which compiles", *summarise("tegata compare", [first])[1:]])
    header = ["command", "seconds", "of the import's", "CPU seconds", "of the import's"]
    print_table(f"Start-up, median of {options.rounds} rounds", header, rows)


def time_command(command: list, folder: Path) -> tuple[float, float]:
    """Return the seconds on the clock and on the processor, with the kernels cached in the folder."""
    variables = os.environ | {"NUMBA_CACHE_DIR": str(folder / "kernels")}
    variables.pop("PYTHONDONTWRITEBYTECODE", None)  # An installed package has its bytecode.
    start, used = time.perf_counter(), children_seconds()
    subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
    return time.perf_counter() - start, children_seconds() - used


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def summarise(label: str, rounds: list[dict]) -> list[str]:
    """Return a row: for each clock, the median time and the median ratio within a round."""
    row = [f"`{label}`"]
    for clock in range(2):
        row.append(f"{statistics.median(each[label][clock] for each in rounds):.2f}")
        row.append(f"{statistics.median(each[label][clock] / each[YARDSTICK][clock] for each in rounds):.2f}")
    return row


if __name__ == "__main__":
    run_parts(__doc__, startup, rounds=15)
