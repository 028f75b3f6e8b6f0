"""How Numba kernels are compiled."""

import logging
import re
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

_ROOT = Path(__file__).parent.parent
_IMPORT = re.compile(rb"^from (tegata[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)


def kernel(function: Function) -> Function:
    """Compile a function on first use, keep the result on disk, and let it run in many threads at once.

    Sums may be reordered so that they vectorise. The order is fixed when the kernel is compiled, and a
    kernel takes in its own copy of those that it calls, so results depend on nothing but the arguments.
    """
    function.__qualname__ += f"_{_checksum(function.__module__):08x}"
    reordering = {"reassoc", "contract", "nsz", "nnan", "arcp"}
    compiler = numba.njit(nogil=True, error_model="numpy", fastmath=reordering, forceinline=True)
    compiled: Any = compiler(function)
    with suppress(RuntimeError):  # No folder is writable, so every process compiles for itself.
        compiled.enable_caching()
    return cast(Function, compiled)


def find_sources(module: str) -> list[Path]:
    """Return the files of a module and of all that it takes from Tegata, also by way of other modules."""
    found, waiting = {module}, [module]
    while waiting:
        new = _imports(waiting.pop()) - found
        found |= new
        waiting += new
    return sorted(filter(None, map(_file_of, found)))


@cache
def _checksum(module: str) -> int:
    """Sum up the sources of a module's kernels. In their names, it keeps a stale one from being loaded.

    Numba renews a cached kernel only when its own file changes, but steps and constants come from others too.
    """
    return zlib.crc32(b"".join(path.read_bytes() for path in find_sources(module)))


@cache
def _imports(module: str) -> set[str]:
    """Return the modules in a module's `from tegata... import` lines. A package's names may be modules."""
    path = _file_of(module)
    found = set()
    for origin, names in _IMPORT.findall(path.read_bytes() if path else b""):
        found.add(parent := origin.decode())
        if _ROOT.joinpath(*parent.split(".")).is_dir():
            found.update(f"{parent}.{name}" for name in re.findall(r"\w+", names.decode()))
    return found


@cache
def _file_of(module: str) -> Path | None:
    path = _ROOT.joinpath(*module.split("."))
    return next(filter(Path.is_file, (path / "__init__.py", path.with_suffix(".py"))), None)


class _Notice(event.Listener):
    """Says once why a first run is slow."""

    given = False

    def on_start(self, event: event.Event) -> None:
        compiled = event.data["dispatcher"]
        if self.given or not compiled.py_func.__module__.startswith("tegata."):
            return
        self.given = True
        logger = logging.getLogger("tegata")
        if compiled.stats.cache_path:
            logger.info("Compiling for this machine; later runs skip this.")
        else:
            logger.warning("Compiling, as every run will until NUMBA_CACHE_DIR names a writable folder.")

    def on_end(self, event: event.Event) -> None:
        pass


event.register("numba:compile", _Notice())
