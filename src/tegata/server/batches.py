"""Let requests share transactions, which cost more than what each request does in them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor, Future
from contextlib import AbstractContextManager
from threading import Lock
from typing import Any, TypeVar

from tegata.gallery.contents import Contents
from tegata.server.problems import busy

Result = TypeVar("Result")


class Batches:
    """Runs steps on a gallery. All that arrive while a transaction waits for its thread go into that one.

    So batches grow with the load, and an idle server adds no delay. A step always runs in a transaction
    that began after it was asked for, and its result is given only after the commit.
    """

    def __init__(
        self, transaction: Callable[[], AbstractContextManager[Contents]], threads: Executor, limit: int
    ) -> None:
        self._transaction = transaction
        self._threads = threads
        self._limit = limit
        self._lock = Lock()
        self._turn = Lock()  # SQLite's own waiting for a writer is by polling.
        self._steps: list[Callable[[Contents], Any]] = []
        self._results: Future[list[Any]] = Future()

    async def run(self, step: Callable[[Contents], Result]) -> Result:
        """Return the step's result. If it raises, its whole batch fails."""
        with self._lock:
            if (position := len(self._steps)) >= self._limit:
                raise busy()
            self._steps.append(step)
            if not position:
                self._results = self._threads.submit(self._flush)
            results = self._results
        return (await asyncio.shield(asyncio.wrap_future(results)))[position]

    def _flush(self) -> list[Any]:
        with self._turn:
            with self._lock:
                steps, self._steps = self._steps, []
            with self._transaction() as contents:
                return [step(contents) for step in steps]
