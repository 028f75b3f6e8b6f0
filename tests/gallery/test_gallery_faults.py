"""A short run of the benchmark of kills, a full disk and many writers."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

BENCHMARK = Path(__file__).parents[2] / "benchmarks" / "gallery_faults.py"


@pytest.mark.skipif(os.name != "posix", reason="it forks")
def test_everything_acknowledged_is_there_and_nothing_is_half_there(location):
    command = [sys.executable, BENCHMARK, "--gallery", location, "--kills", "15"]
    ran = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert (ran.returncode, ran.stdout.count("nothing lost")) == (0, 3), ran.stderr
