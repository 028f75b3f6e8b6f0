"""Does the routes' work outside the event loop."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from tegata._support.parallel import usable_cores
from tegata.access import Access
from tegata.errors import StoreError
from tegata.gallery import Gallery
from tegata.server.courier import Courier, Receiver
from tegata.server.limits import Limits
from tegata.server.metrics import Metrics
from tegata.server.problems import busy
from tegata.server.uploads import Reception

Result = TypeVar("Result")

_BEAT = 0.1  # seconds
_BACKLOG = 5  # Jobs for each worker, which keep it busy for about a beat.


class Desk:
    """What the routes share. `fmr` is for terminals, and for admins who name none."""

    def __init__(
        self, gallery: Gallery, fmr: float, limits: Limits, receiver: Receiver | None = None
    ) -> None:
        self.gallery = gallery
        self._patience = limits.store_seconds
        self.access = Access(gallery, self._patience)
        self.courier = Courier(self.access, receiver)
        self.metrics = Metrics(self.access, with_webhook=receiver is not None)
        self.fmr = fmr
        self.reception = Reception(limits)
        self._jobs = 0
        self._room = asyncio.Semaphore(limits.questions)
        # No more than cores: each further busy thread makes all of them wait longer for the GIL.
        self._workers = ThreadPoolExecutor(usable_cores(), "tegata-worker")
        # More than the queue holds attempts, so that a check of a token never waits for matching.
        self._askers = ThreadPoolExecutor(2 * limits.queue, "tegata-asker")

    def close(self) -> None:
        self.courier.stop()
        self._askers.shutdown()
        self._workers.shutdown()

    async def work(self, job: Callable[[], Result]) -> Result:
        """Run what keeps a core busy."""
        self._jobs += 1
        try:
            return await asyncio.wrap_future(self._workers.submit(job))
        finally:
            self._jobs -= 1

    async def keep_step(self) -> None:
        """While the workers have a backlog, wait for the next beat, so that many answers share one commit."""
        if self._jobs >= _BACKLOG * usable_cores():
            await asyncio.sleep(-time.monotonic() % _BEAT)

    async def ask(self, question: Callable[[], Result], *, at_once: bool = False) -> Result:
        """Run a call of `access`, which mostly waits for the store.

        Args:
            at_once: Give up on it when the store is slow, which suits only a call that changes nothing.
        """
        if self._room.locked():
            raise busy()
        try:
            async with self._room, asyncio.timeout(self._patience + 1 if at_once else None):
                return await asyncio.wrap_future(self._askers.submit(question))
        except TimeoutError:
            raise StoreError(f"{self.gallery.name}: it does not answer.") from None
