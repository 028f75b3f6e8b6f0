"""How the program starts and ends: quietly on Ctrl-C, and with status 1 for "no match" alone."""

import atexit
import logging
import os
import signal
import sys
import traceback
import warnings
from contextlib import suppress
from types import FrameType
from typing import Any, NoReturn

from tegata.cli.terminal import NoteHandler, Status, note

_SHOW_CURSOR = b"\x1b[?25h"  # A progress bar hides it.


def run_as_program() -> NoReturn:
    """Run the command of `sys.argv`, and end the process."""
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, _interrupt)
    sys.unraisablehook = _pass_on_interruption
    status: int = Status.ERROR
    atexit.register(lambda: _end(status))  # The first to be registered is the last to run.
    _overrule_native_exits()
    logger = logging.getLogger("tegata")
    logger.setLevel(logging.INFO)
    logger.addHandler(NoteHandler())
    # Pillow's remarks on a file do not name it, and change nothing.
    warnings.filterwarnings("ignore", module="PIL")
    try:
        from tegata.cli.app import run

        status = run()
    except KeyboardInterrupt:
        status = Status.INTERRUPTED
    except Exception as error:
        note(f"Error: Tegata cannot start ({type(error).__name__}: {error}). Install it again.")
    if status == Status.INTERRUPTED:
        _end(status)  # An orderly exit would wait for the worker threads, which write no files.
    sys.exit(status)


def _end(status: int) -> NoReturn:
    """Leave without Python's search of all Numba's objects for garbage: a fifth of a whole compare."""
    for stream in (sys.stdout, sys.stderr):
        with suppress(Exception):
            stream.flush()
    os._exit(status)


def _overrule_native_exits() -> None:
    """OpenBLAS and LLVM call C's `exit(1)` when they give up, as for want of memory. Make that an error."""
    with suppress(ImportError, AttributeError, TypeError):  # Windows has no such C library.
        import ctypes

        library = ctypes.CDLL(None)
        library["__cxa_atexit"](library["_exit"], ctypes.c_void_p(Status.ERROR), None)


def _interrupt(_number: int, frame: FrameType | None) -> None:
    """Unwind as usual, except from an import, where libraries would print or swallow the exception."""
    if any("importlib._bootstrap" in each.f_code.co_filename for each, _ in traceback.walk_stack(frame)):
        _end_interrupted()
    raise KeyboardInterrupt


def _pass_on_interruption(unraisable: Any) -> None:
    """Python would print a Ctrl-C that falls into a destructor or a callback from C, and go on."""
    if isinstance(unraisable.exc_value, KeyboardInterrupt):
        _end_interrupted()
    sys.__unraisablehook__(unraisable)


def _end_interrupted() -> NoReturn:
    if os.isatty(2):
        os.write(2, _SHOW_CURSOR)
    _end(Status.INTERRUPTED)
