"""Spread work over the cores with threads. The heavy steps release the GIL."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeAlias, TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

Progress: TypeAlias = Callable[[str, int, int], None]
"""Is told the name of a stage, how many of its steps are done, and how many it has."""

_WORKER = "tegata-core"
_QUEUED_PER_THREAD = 4  # Enough to keep every core busy behind one slow item.


def no_progress(stage: str, done: int, total: int) -> None:
    """The `Progress` that shows nothing."""


def usable_cores() -> int:
    """Return how many cores this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def map_on_cores(function: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Yield `function(item)` for each item, in order, working a few items ahead of the caller.

    When an item raises, or the caller stops or is interrupted, the items not yet begun are dropped.
    """
    threads = usable_cores()
    pool = ThreadPoolExecutor(threads, thread_name_prefix=_WORKER)
    queued: deque[Future[Result]] = deque()
    try:
        for item in items:
            queued.append(pool.submit(function, item))
            if len(queued) >= threads * _QUEUED_PER_THREAD:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def map_parts(function: Callable[[slice], Result], length: int, step: int) -> Iterator[Result]:
    """Do as `map_on_cores` does with a length in slices of `step`.

    No thread is started for one slice alone, or within `map_on_cores`, which keeps the cores busy already.
    """
    parts = [slice(start, min(start + step, length)) for start in range(0, length, step)]
    alone = len(parts) < 2 or threading.current_thread().name.startswith(_WORKER)
    return map(function, parts) if alone else map_on_cores(function, parts)
