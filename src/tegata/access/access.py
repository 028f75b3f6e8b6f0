"""A gallery behind tokens and a limit on guessing."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from threading import Event, Lock, Semaphore
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from tegata._support.parallel import usable_cores
from tegata.access import guessing, tokens
from tegata.access.batches import Batches
from tegata.access.tokens import Grant
from tegata.errors import GalleryError, TegataError, TooManyAttemptsError, UndecidedError, UnknownPersonError
from tegata.gallery import Gallery, attempts
from tegata.gallery.attempts import Subject
from tegata.gallery.contents import Contents
from tegata.gallery.names import checked_name
from tegata.pipeline import Decision, Identification, Pipeline, Probe

Result = TypeVar("Result")

_AT_ONCE = 2
"""Attempts of one subject. Each is a failure until it is decided, so more would lock out honest callers."""

_PUBLIC = ("match", "person", "advice")
_UNDECIDED = "The gallery cannot decide as it is set up. An admin who sends the same request is told why."


@dataclass(frozen=True)
class Caller:
    """A token's grant, and the pipeline that examines its photos. One that is refused there is no attempt."""

    grant: Grant
    pipeline: Pipeline

    @property
    def is_admin(self) -> bool:
        return self.grant.role == "admin"

    def view(self, answer: Decision | Identification) -> dict[str, Any]:
        """Return what the caller may know. With a score, a terminal could improve a forgery step by step."""
        return {key: value for key, value in answer.summary().items() if self.is_admin or key in _PUBLIC}


@dataclass
class _Line:
    """One subject's attempts in this process. Those that are counted but not decided yet are `pending`."""

    places: Semaphore = field(default_factory=partial(Semaphore, _AT_ONCE))
    pending: list[Event] = field(default_factory=list)


class Access:
    """Threads may share it. Tokens and counts are read from the gallery each time, so processes may too."""

    def __init__(self, gallery: Gallery) -> None:
        self.gallery = gallery
        self._reads, self._writes = Batches(gallery.vault.reading), Batches(gallery.vault.writing)
        self._matching = Semaphore(usable_cores())
        self._lines: WeakValueDictionary[Subject, _Line] = WeakValueDictionary()
        self._joining = Lock()

    def create_token(self, role: str, label: str = "") -> tuple[Grant, str]:
        """Return a new grant and its token, which cannot be had again."""
        with self.gallery.vault.writing() as contents:
            return tokens.create(contents, role, label)

    def first_token(self) -> str | None:
        """Return a new admin's token if the gallery has no token at all."""
        return self._writes.run(lambda held: None if tokens.grants(held) else tokens.create(held, "admin")[1])

    def grants(self) -> list[Grant]:
        """Return the grants in force, oldest first."""
        return self._reads.run(tokens.grants)

    def revoke(self, id: str) -> Grant:
        """End a grant, and return it."""
        with self.gallery.vault.writing() as contents:
            return tokens.revoke(contents, id)

    def recognise(self, token: str) -> Caller | None:
        """Tell whose token this is, if anybody's."""

        def find(contents: Contents) -> Caller | None:
            grant = tokens.find(contents, token)
            return Caller(grant, contents.pipeline) if grant else None

        return self._reads.run(find)

    def verify(self, caller: Caller, person: str, probe: Probe, fmr: float) -> Decision:
        """Decide on a claim. To a terminal, someone unknown is no match."""
        person = checked_name(person)

        def decide(enrolled: str | None) -> Decision:
            if caller.is_admin:
                return self.gallery.verify(person, probe, fmr=fmr)
            # Matching with someone else takes as long, and fails in the same ways.
            with suppress(UnknownPersonError):
                decision = self.gallery.verify(enrolled or person, probe, fmr=fmr)
                if enrolled == person:
                    return decision
            return Decision(False, math.nan, math.nan, fmr, advice=probe.advice)

        return self._attempt(caller, Subject("person", person), decide)

    def identify(self, caller: Caller, probe: Probe, fmr: float) -> Identification:
        """Tell whom a probe shows. Failures count against the caller's token."""
        subject = Subject("token", caller.grant.id)
        return self._attempt(caller, subject, lambda _: self.gallery.identify(probe, fmr=fmr))

    def _attempt(self, caller: Caller, subject: Subject, decide: Callable[[str | None], Result]) -> Result:
        """Count an attempt, then decide it, given `Contents.stand_in`. A true result is a success."""
        with self._counted(subject) as enrolled:
            try:
                with self._matching:
                    result = decide(enrolled)
            except (GalleryError, UnknownPersonError):
                raise
            except TegataError as error:
                self._writes.run(partial(guessing.withdraw, subject=subject))
                # The library's reason tells how many samples or people there are.
                raise UndecidedError(str(error) if caller.is_admin else _UNDECIDED) from None
            if result:
                self._writes.run(partial(attempts.clear, subject=subject))
            return result

    @contextmanager
    def _counted(self, subject: Subject) -> Iterator[str | None]:
        """Count an attempt or refuse it, but not on account of one that may yet succeed."""
        with self._joining:
            line, decided = self._lines.setdefault(subject, _Line()), Event()

        def begin(contents: Contents) -> tuple[float, list[Event], str | None]:
            if not (wait := guessing.begin(contents, subject, time.time())):
                line.pending.append(decided)
            enrolled = contents.stand_in(subject.name) if subject.kind == "person" else None
            return wait, line.pending[:1], enrolled

        with line.places:
            try:
                wait, pending, enrolled = self._writes.run(begin)
                while wait and pending:
                    pending[0].wait()
                    wait, pending, enrolled = self._writes.run(begin)
                if wait:
                    raise TooManyAttemptsError(math.ceil(wait))
                yield enrolled
            finally:
                with suppress(ValueError):
                    line.pending.remove(decided)
                decided.set()
