"""Make very many small objects quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """Spare a short block the searches for cycles, each of which goes through all objects of the process."""
    if not gc.isenabled():  # Another thread may be about to end its own pause.
        yield
        return
    gc.disable()
    try:
        yield
    finally:
        gc.enable()
