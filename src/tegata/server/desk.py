"""Does the routes' work on the gallery, outside the event loop, and counts the attempts."""

import asyncio
import math
import time
from collections.abc import AsyncIterator, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar
from weakref import WeakValueDictionary

from tegata.comparison.decision import Decision
from tegata.errors import GalleryError, TegataError, UnknownPersonError
from tegata.gallery import Gallery, Identification, Probe, attempts, tokens
from tegata.gallery.attempts import Subject
from tegata.gallery.contents import Contents
from tegata.gallery.settings import Settings
from tegata.gallery.tokens import Grant
from tegata.parallel import usable_cores
from tegata.server.batches import Batches
from tegata.server.limits import Limits
from tegata.server.problems import Problem, UndecidedError
from tegata.server.shapes import Upload
from tegata.server.uploads import Reception

Result = TypeVar("Result")

_AT_ONCE = 2
"""Attempts of one subject. Each is a failure until it is decided, so more would lock out honest callers."""

_UNDECIDED = "The gallery cannot decide as it is set up. An admin who sends the same request is told why."


@dataclass(frozen=True)
class Caller:
    """A token's grant, with the gallery's settings from the same transaction."""

    grant: Grant
    settings: Settings

    @property
    def is_admin(self) -> bool:
        return self.grant.role == "admin"


@dataclass
class _Line:
    """One subject's attempts on this replica. Those that are counted but not decided yet are `pending`."""

    places: asyncio.Semaphore = field(default_factory=partial(asyncio.Semaphore, _AT_ONCE))
    pending: list[asyncio.Event] = field(default_factory=list)


class Desk:
    """
    Attributes:
        fmr: For terminals, and for admins who name none.
        reads: Short questions, on a thread of their own so that they never wait for matching.
    """

    def __init__(self, gallery: Gallery, fmr: float, limits: Limits) -> None:
        self.gallery = gallery
        self.fmr = fmr
        self.reception = Reception(limits)
        self._reader = ThreadPoolExecutor(1, "tegata-reader")
        # One thread more than cores, since one is often waiting for a commit.
        self._workers = ThreadPoolExecutor(usable_cores() + 1, "tegata-worker")
        self.reads = Batches(gallery.vault.reading, self._reader, limits.questions)
        self._writes = Batches(gallery.vault.writing, self._workers, limits.questions)
        self._lines: WeakValueDictionary[Subject, _Line] = WeakValueDictionary()

    def close(self) -> None:
        self._reader.shutdown()
        self._workers.shutdown()

    async def work(self, job: Callable[[], Result]) -> Result:
        return await asyncio.wrap_future(self._workers.submit(job))

    async def recognise(self, token: str) -> Caller | None:
        def find(contents: Contents) -> Caller | None:
            grant = tokens.find(contents, token)
            return Caller(grant, contents.settings) if grant else None

        return await self.reads.run(find)

    async def examine(self, caller: Caller, upload: Upload) -> Probe:
        """Find the region. A photo without one is compared with nobody, so it is no attempt."""
        intake = caller.settings.intake(self.gallery.vault.name)
        return Probe(*await self.work(lambda: intake.take(self.reception.decode(upload))), caller.settings)

    async def verify(self, caller: Caller, person: str, probe: Probe, fmr: float) -> Decision | None:
        """Return the decision, or None if a terminal asks about someone unknown."""

        def decide(enrolled: str | None) -> Decision | None:
            if caller.is_admin:
                return self.gallery.verify(person, probe, fmr=fmr)
            # Matching with someone else takes as long, and fails in the same ways.
            with suppress(UnknownPersonError):
                decision = self.gallery.verify(enrolled or person, probe, fmr=fmr)
                return decision if enrolled == person else None
            return None

        return await self._attempt(caller, Subject("person", person), decide)

    async def identify(self, caller: Caller, probe: Probe, fmr: float) -> Identification:
        subject = Subject("token", caller.grant.id)
        return await self._attempt(caller, subject, lambda _: self.gallery.identify(probe, fmr=fmr))

    async def _attempt(
        self, caller: Caller, subject: Subject, decide: Callable[[str | None], Result]
    ) -> Result:
        """Count an attempt, then decide it, given `Contents.stand_in`. A true result is a success."""
        async with self._counted(subject) as enrolled:
            try:
                result = await self.work(partial(decide, enrolled))
            except (GalleryError, UnknownPersonError):
                raise
            except TegataError as error:
                await self._writes.run(partial(attempts.withdraw, subject=subject))
                # The library's reason tells how many samples or people there are.
                raise UndecidedError(str(error) if caller.is_admin else _UNDECIDED) from None
            if result:
                await self._writes.run(partial(attempts.clear, subject=subject))
            return result

    @asynccontextmanager
    async def _counted(self, subject: Subject) -> AsyncIterator[str | None]:
        """Count an attempt or refuse it, but not on account of one that may yet succeed."""

        def begin(contents: Contents) -> tuple[float, str | None]:
            enrolled = contents.stand_in(subject.name) if subject.kind == "person" else None
            return attempts.begin(contents, subject, time.time()), enrolled

        line = self._lines.setdefault(subject, _Line())
        async with line.places:
            wait, enrolled = await self._writes.run(begin)
            while wait and line.pending:
                await line.pending[0].wait()
                wait, enrolled = await self._writes.run(begin)
            if seconds := math.ceil(wait):
                message = f"Too many failed attempts in a row. Try again in {seconds} s."
                raise Problem("too_many_attempts", message, {"Retry-After": str(seconds)})
            line.pending.append(decided := asyncio.Event())
            try:
                yield enrolled
            finally:
                line.pending.remove(decided)
                decided.set()
