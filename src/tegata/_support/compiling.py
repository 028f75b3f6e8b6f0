"""How Numba kernels are compiled."""

import logging
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event, serialize

Function = TypeVar("Function", bound=Callable[..., Any])

_REORDERING = {"reassoc", "contract", "nsz", "nnan", "arcp"}
_compile = partial(
    numba.njit, nogil=True, error_model="numpy", fastmath=_REORDERING, forceinline=True, no_cfunc_wrapper=True
)


def kernel(function: Function) -> Function:
    """Compile a function on first use, keep the result on disk, and let it run in many threads at once.

    Sums may be reordered so that they vectorise. The order is fixed when the kernel is compiled, and a
    kernel takes in its own copy of those that it calls, so results depend on nothing but the arguments.
    Those, and its constants, must come from its own package directly below `tegata`.
    """
    try:
        compiled: Any = _compile(cache=True)(function)
    except RuntimeError:  # No folder is writable, so every process compiles for itself.
        return cast(Function, _compile()(function))
    compiled._cache._cache_file.__class__ = _CheckedFiles
    _drop_stale(Path(compiled.stats.cache_path), _package_of(function))
    return cast(Function, compiled)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Takes a damaged file for a missing one, so that its kernel is compiled and saved again.

    Numba would fail on it in every run, or execute what it holds.
    """

    def save(self, key: Any, data: Any) -> None:
        content = serialize.dumps((key, data))
        with suppress(OSError):  # On a full disk the kernel still runs.
            super().save(key, (zlib.crc32(content), content))  # type: ignore[no-untyped-call]

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Unpickling raises all kinds.
            checksum, content = super().load(key)  # type: ignore[no-untyped-call]
            if zlib.crc32(content) == checksum:
                saved_key, data = pickle.loads(content)
                return data if saved_key == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return dict(super()._load_index())  # type: ignore[no-untyped-call]
        return {}


@cache
def _drop_stale(folder: Path, package: str) -> None:
    """Empty a folder of kernels if their package has changed. Numba watches only each kernel's own file."""
    stamp = folder / f"{_imported_checksum(package):08x}.sources"
    if not stamp.exists():
        for stale in (*folder.glob("*.sources"), *folder.glob("*.nb[ic]")):
            stale.unlink(missing_ok=True)
        stamp.touch()


def _package_of(function: Callable[..., Any]) -> str:
    return function.__module__.split(".")[1]


def _checksum(package: str) -> int:
    sources = [Path(__file__), *sorted((Path(__file__).parents[1] / package).rglob("*.py"))]
    return zlib.crc32(b"".join(path.read_bytes() for path in sources))


_imported_checksum = cache(_checksum)


class _Watcher(event.Listener):
    """Says once why a first run is slow, and keeps code that is outdated by now from being loaded again."""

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
        compiled = event.data["dispatcher"]
        if compiled.py_func.__module__.startswith("tegata.") and compiled.stats.cache_path:
            package = _package_of(compiled.py_func)
            if _checksum(package) != _imported_checksum(package):
                for stamp in Path(compiled.stats.cache_path).glob("*.sources"):
                    stamp.unlink(missing_ok=True)


event.register("numba:compile", _Watcher())
