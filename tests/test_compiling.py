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


def flip_a_bit_of_the_machine_code(content):
    at = max(content.find(b"\x7fELF"), 0) + 70
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


def test_damaged_files_heal(package, tmp_path):
    damages = {
        "emptied": lambda content: b"",
        "cut": lambda content: content[: len(content) // 2],
        "garbage": lambda content: content[::-1],
        "flipped": flip_a_bit_of_the_machine_code,
    }
    cases = {
        f"{name}_{suffix}": (suffix, harm) for name, harm in damages.items() for suffix in ("nbi", "nbc")
    }
    with (package / "sums/__init__.py").open("a") as source:
        source.writelines(f"@kernel\ndef {name}():\n    return 7\n" for name in cases)
    kernels = f"kernels = [getattr(tegata.sums, name) for name in {list(cases)}]"
    run = f"{kernels}; assert all(each() == 7 for each in kernels)"
    ask(package, tmp_path, run)
    for name, (suffix, harm) in cases.items():
        (file,) = package.rglob(f"*.{name}-*.{suffix}")
        file.write_bytes(harm(file.read_bytes()))
    ask(package, tmp_path, f"{run}; assert not any(each.stats.cache_hits for each in kernels)")
    assert ask(package, tmp_path, run) == (1, "")
