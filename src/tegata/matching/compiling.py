"""How the matchers' kernels are compiled."""

import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Numba renews a cached kernel when its own file changes, but kernels take in steps and constants from
# other files too. A checksum of them all in each kernel's name keeps a stale one from ever being loaded.
_SOURCES = zlib.crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py"))))


def kernel(function: Function, *, inline: bool = False) -> Function:
    """Compile a function on first use, keep the result on disk, and let it run in many threads at once.

    Sums may be reordered so that they vectorise. The order is fixed when the kernel is compiled, so
    results still depend on nothing but the arguments.
    """
    function.__qualname__ += f"_{_SOURCES:08x}"
    reordering = {"reassoc", "contract", "nsz", "nnan", "arcp"}
    compiler = numba.njit(
        cache=True, nogil=True, error_model="numpy", fastmath=reordering, forceinline=inline
    )
    return cast(Function, compiler(function))


def inlined(function: Function) -> Function:
    """Compile a small step into each kernel that calls it."""
    return kernel(function, inline=True)


class _Notice(event.Listener):
    """Says once why a first run is slow."""

    given = False

    def on_start(self, event: event.Event) -> None:
        if not self.given and event.data["dispatcher"].py_func.__module__.startswith("tegata."):
            self.given = True
            logging.getLogger("tegata").info("Compiling the matcher for this machine; later runs skip this.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
