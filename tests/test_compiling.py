import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tegata

PACKAGE = Path(tegata.__file__).parent


@pytest.fixture
def package(tmp_path):
    """A small `tegata` with one kernel, which returns a constant from another file."""
    folder = tmp_path / "tegata"
    for part in ("_support", "sums", "other"):
        (folder / part).mkdir(parents=True)
    (folder / "__init__.py").touch()
    shutil.copy(PACKAGE / "_support/compiling.py", folder / "_support")
    (folder / "sums/constants.py").write_text("ANSWER = 1\n")
    (folder / "sums/__init__.py").write_text(
        "from tegata.sums import constants\nfrom tegata._support.compiling import kernel\n"
        "@kernel\ndef answer():\n    return constants.ANSWER\n"
    )
    return folder


def ask(package, home, before=""):
    """Return the kernel's answer in a new process, and what was logged."""
    start = "import logging, tegata.sums; logging.basicConfig(level='INFO')"
    script = f"{start}\n{before}\nprint(tegata.sums.answer())"
    variables = {"PYTHONPATH": package.parent, "HOME": home, "XDG_CACHE_HOME": home, "NUMBA_CACHE_DIR": ""}
    done = subprocess.run(
        [sys.executable, "-c", script], env=os.environ | variables, capture_output=True, text=True, check=True
    )
    return int(done.stdout), done.stderr


def test_a_cached_kernel_is_renewed_when_a_constant_in_another_file_changes(package, tmp_path):
    assert ask(package, tmp_path)[0] == 1
    (package / "sums/constants.py").write_text("ANSWER = 20\n")
    assert ask(package, tmp_path)[0] == 20
    (package / "other/unrelated.py").write_text("ANSWER = 3\n")
    assert ask(package, tmp_path) == (20, "")


def test_only_the_first_run_compiles_and_says_so_though_the_package_is_unwritable(package, tmp_path):
    (package / "sums/__pycache__").touch()  # A file in the folder's place stops even root.
    assert "later runs skip this" in ask(package, tmp_path)[1]
    assert ask(package, tmp_path) == (1, "")


def test_kernels_run_where_nothing_is_writable(package):
    (package / "sums/__pycache__").touch()
    answer, logged = ask(package, home=package / "sums/__pycache__")
    assert (answer, "NUMBA_CACHE_DIR" in logged) == (1, True)


def test_what_an_older_process_compiles_late_is_not_loaded(package, tmp_path):
    edit = f"open({str(package / 'sums/constants.py')!r}, 'w').write('ANSWER = 20')"
    newer = "subprocess.run([sys.executable, '-c', 'import tegata.sums'])"
    assert ask(package, tmp_path, before=f"import subprocess, sys; {edit}; {newer}")[0] == 1
    assert ask(package, tmp_path)[0] == 20
