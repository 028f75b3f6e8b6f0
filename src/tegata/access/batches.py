"""Let threads share transactions, which cost more than what each does in them."""

from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from threading import Condition
from typing import Any, TypeVar

from tegata.gallery.contents import Contents

Result = TypeVar("Result")


class Batches:
    """Runs steps on a gallery. All that arrive during one transaction go into the next.

    So batches grow with the load, and an idle caller meets no delay. A step always runs in a transaction
    that began after it was asked for, and its result is given only after the commit.
    """

    def __init__(self, transaction: Callable[[], AbstractContextManager[Contents]]) -> None:
        self._transaction = transaction
        self._turn = Condition()  # SQLite's own waiting for a writer is by polling.
        self._running = False
        self._steps: list[Callable[[Contents], Any]] = []
        self._results: Future[list[Any]] = Future()

    def run(self, step: Callable[[Contents], Result]) -> Result:
        """Return the step's result. If it raises, its whole batch fails."""
        with self._turn:
            position, steps, results = len(self._steps), self._steps, self._results
            steps.append(step)
            if not position:  # The first of a batch runs it.
                self._turn.wait_for(lambda: not self._running)
                self._running, self._steps, self._results = True, [], Future()
        if not position:
            try:
                with self._transaction() as contents:
                    outcomes = [each(contents) for each in steps]
                results.set_result(outcomes)
            except BaseException as error:
                results.set_exception(error)
            with self._turn:
                self._running = False
                self._turn.notify()
        return results.result()[position]
