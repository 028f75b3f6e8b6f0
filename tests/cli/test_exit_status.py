"""Status 1 comes from a decision only, and Ctrl-C is quiet."""

import asyncio
import errno
import subprocess
import sys

import pytest

import tegata
from tegata.cli import run

COMPARE = ["compare", "a.jpg", "b.jpg"]


def run_program(prelude, body="pass"):
    """Run `tegata compare` in a new process, with the body in place of the library's function."""
    script = f"""
import ctypes, signal, sys, types
signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job starts with it ignored.
def interrupt(*_):
    signal.raise_signal(signal.SIGINT)
def compare(*_, **__):
    {body}
    return type("Miss", (), dict(match=False, summary=dict))()
{prelude}
from tegata.cli import main
sys.modules["tegata"].compare = compare
main()
"""
    done = subprocess.run([sys.executable, "-c", script, *COMPARE], capture_output=True, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize(
    "error",
    [
        EOFError("Ran out of input"),
        BrokenPipeError(errno.EPIPE, "Broken pipe"),
        SystemExit(1),
        SystemExit("a library gave up"),
        asyncio.CancelledError(),
    ],
    ids=repr,
)
def test_no_error_ends_as_no_match(error, monkeypatch, capsys):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(tegata, "compare", fail)
    for stream in ("stdout", "stderr"):  # Typer replaces them on a broken pipe.
        monkeypatch.setattr(sys, stream, getattr(sys, stream))
    assert run(COMPARE) == 2
    assert capsys.readouterr().err.strip().startswith("Error: ")


@pytest.mark.parametrize(
    ("prelude", "body", "status"),
    [
        ("", "pass", 1),
        ("sys.modules['typer'] = None", "pass", 2),
        ("sys.stderr = None", "raise ValueError", 2),
        ("sys.stderr = sys.modules['typer'] = None", "pass", 2),
        ("", "ctypes.CDLL(None).exit(1)", 2),
    ],
    ids=["decision", "broken install", "no stderr", "both", "native exit"],
)
def test_the_status_of_the_process(prelude, body, status):
    assert run_program(prelude, body)[0] == status


@pytest.mark.parametrize("module", ["tegata.cli.process", "logging", "typer", "PIL"])
def test_ctrl_c_during_an_import_is_quiet(module):
    finder = f"types.SimpleNamespace(find_spec=lambda name, *_: interrupt() if name == {module!r} else None)"
    assert run_program(f"sys.modules.pop({module!r}, 0); sys.meta_path.insert(0, {finder})") == (130, "")


@pytest.mark.parametrize(
    "body",
    [
        "interrupt()",
        "ctypes.CFUNCTYPE(None)(interrupt)()",
        "exec('try: interrupt()\\nfinally: raise SystemError')",
    ],
    ids=["plain", "in a callback from C", "turned into an error"],
)
def test_ctrl_c_in_a_command_is_quiet(body):
    assert run_program("", body) == (130, "")


def test_nothing_is_imported_before_main_takes_charge():
    script = "import sys; old = set(sys.modules); import tegata.cli; print(sorted(set(sys.modules) - old))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "['tegata', 'tegata.cli']\n"
