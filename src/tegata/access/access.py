"""A gallery behind tokens and a limit on guessing, with a record of each decision."""

import math
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Semaphore
from typing import Any, Literal

from tegata._support.parallel import usable_cores
from tegata.access import guessing, replays, tokens
from tegata.access.batches import Batches
from tegata.errors import RevokedError, TegataError, TooManyAttemptsError, UndecidedError, UnknownPersonError
from tegata.gallery import Enrolment, Gallery, Member
from tegata.gallery.contents import Contents
from tegata.gallery.events import Event, EventLog
from tegata.gallery.names import checked_name
from tegata.gallery.shown import Answer, Shown
from tegata.gallery.tokens import Grant
from tegata.gallery.traces import Trace, forget
from tegata.images import Photo
from tegata.liveness import Evidence
from tegata.pipeline import Decision, Identification, Pipeline, Probe

_PUBLIC = ("match", "person", "live", "advice")
_UNDECIDED = "The gallery cannot decide as it is set up. An admin who sends the same request is told why."


@dataclass(frozen=True)
class Caller:
    """A token's grant, and the pipeline that examines its photos. One that is refused there is no attempt."""

    grant: Grant
    pipeline: Pipeline

    @property
    def is_admin(self) -> bool:
        return self.grant.role == "admin"

    @property
    def terminal(self) -> str:
        """What events call it."""
        return self.grant.label or self.grant.id

    def view(self, answer: Decision | Identification) -> dict[str, Any]:
        """Return what the caller may know. With a score, a terminal could improve a forgery step by step."""
        return {key: value for key, value in answer.summary().items() if self.is_admin or key in _PUBLIC}


class Access:
    """Threads may share it. Tokens and counts are read from the gallery each time, so processes may too.

    `verify` and `identify` commit their event before they return. They raise `TooManyAttemptsError` for a
    failure during a wait, and `RevokedError` if the caller's token has ended since it was recognised.

    Attributes:
        listeners: Are told each decision's event, once it is committed.
    """

    def __init__(self, gallery: Gallery, patience: float | None = None) -> None:
        """With `patience`, a call of the store fails after so many seconds."""
        self.gallery = gallery
        if patience is not None:
            gallery.vault.store.patience = patience
        self.listeners: list[Callable[[Event], None]] = []
        self.reads, self.writes = Batches(gallery.vault.reading), Batches(gallery.vault.writing)
        self._locks = Batches(gallery.vault.locking)
        self._cores = Semaphore(usable_cores())

    def create_token(self, role: str, label: str = "") -> tuple[Grant, str]:
        """Return a new grant and its token, which cannot be had again."""
        with self.gallery.vault.writing() as contents:
            return tokens.create(contents, role, label)

    def first_token(self) -> str | None:
        """Return a new admin's token if the gallery has no token at all."""

        def step(contents: Contents) -> str | None:
            return None if tokens.grants(contents) else tokens.create(contents, "admin", "first admin")[1]

        return self.writes.run(step)

    def grants(self) -> list[Grant]:
        """Return the grants in force, oldest first."""
        return self.reads.run(tokens.grants)

    def revoke(self, id: str) -> Grant:
        """End a grant, and return it."""
        with self.gallery.vault.writing() as contents:
            grant = tokens.revoke(contents, id)
        self.gallery.vault.keyring.note_revoked(contents.sealer.gallery_id, id)
        return grant

    def recognise(self, token: str) -> Caller | None:
        """Tell whose token this is, if anybody's."""

        def find(contents: Contents) -> Caller | None:
            grant = tokens.find(contents, token)
            return Caller(grant, contents.pipeline) if grant else None

        return self.reads.run(find)

    def enroll(
        self, caller: Caller, person: str, photos: Iterable[Photo | Probe], *, force: bool = False
    ) -> Enrolment:
        """Enrol as `Gallery.enroll` does, for an admin."""
        return self.gallery.enroll(person, photos, force=force, terminal=self._admin(caller))

    def remove(self, caller: Caller, person: str, sample: str | None = None) -> Member:
        """Erase a person or one of their samples, for an admin."""
        return self.gallery.remove(person, sample=sample, terminal=self._admin(caller))

    def rename(self, caller: Caller, person: str, name: str) -> Member:
        """Give a person another name, for an admin."""
        return self.gallery.rename(person, name, terminal=self._admin(caller))

    def check(self) -> None:
        """Raise unless a decision could be made and logged now."""
        self._locks.run(lambda contents: None)

    def verify(self, caller: Caller, person: str, shown: Shown, fmr: float) -> Decision:
        """Decide on a claim. To a terminal, someone unknown is no match."""
        return self.weigh_claim(caller, person, shown, fmr)()

    def identify(self, caller: Caller, shown: Shown, fmr: float) -> Identification:
        """Tell who is shown. Failures count against the caller's token."""
        return self.weigh_search(caller, shown, fmr)()

    def weigh_claim(self, caller: Caller, person: str, shown: Shown, fmr: float) -> Callable[[], Decision]:
        """Do the part of `verify` that keeps a core busy, and return the rest, which waits for a commit."""

        def look_up(contents: Contents) -> tuple[bool, str]:
            """An unknown name is matched with someone else, which takes as long and fails alike."""
            person = _enrolled_as(contents, name)
            matched = contents.stand_in(person or name) or name
            return matched == person, matched

        def refuse(error: UnknownPersonError) -> Decision:
            settle(lambda _: refusal)
            if caller.is_admin:
                raise error
            return refusal

        name, shown = checked_name(person), self.gallery.examine(shown)
        is_theirs, matched = (True, name) if caller.is_admin else self.reads.run(look_up)
        live = shown.live if isinstance(shown, Evidence) else None
        advice = shown.probes[0].advice if isinstance(shown, Evidence) and live else shown.advice
        refusal = Decision(False, math.nan, math.nan, fmr, live=live, advice=advice)
        settle = partial(self._settle, caller, "verify", Trace("attempts", "person", name), shown, fmr)
        try:
            with self._scoring(caller):
                decide = self.gallery.weigh_claim(matched, shown, fmr)
        except UnknownPersonError as error:
            return partial(refuse, error)
        return partial(settle, decide if is_theirs else lambda fmr: (decide(fmr), refusal)[1])

    def weigh_search(self, caller: Caller, shown: Shown, fmr: float) -> Callable[[], Identification]:
        """The same for `identify`."""
        shown, trace = self.gallery.examine(shown), Trace("attempts", "token", caller.grant.id)
        with self._scoring(caller):
            decide = self.gallery.weigh_search(shown, fmr)
        return partial(self._settle, caller, "identify", trace, shown, fmr, decide)

    def _admin(self, caller: Caller) -> str:
        if not (caller.is_admin and caller.grant in self.grants()):
            raise RevokedError("This takes an admin's token that is in force.")
        return caller.terminal

    @contextmanager
    def _scoring(self, caller: Caller) -> Iterator[None]:
        try:
            with self._cores:
                yield
        except UndecidedError as error:  # The library's reason tells how many samples or people there are.
            raise error if caller.is_admin else UndecidedError(_UNDECIDED) from None

    def _settle(
        self,
        caller: Caller,
        kind: Literal["verify", "identify"],
        trace: Trace,
        shown: Probe | Evidence,
        fmr: float,
        decide: Callable[[float], Answer],
    ) -> Answer:
        """Decide, count and log under the write lock. So parallel attempts and restarts gain nothing."""
        # A terminal's own count is not cleared by successes, lest honest people hand a guesser fresh tries.
        traces = [trace] if caller.is_admin else [trace, Trace("attempts", "terminal", caller.grant.id)]

        def step(contents: Contents) -> tuple[Answer | TegataError, Event | None]:
            if caller.grant not in tokens.grants(contents):
                return RevokedError("The token has been revoked. Use another."), None
            now = time.time()
            counts = [guessing.count_of(contents, each, now) for each in traces]
            wait = math.ceil(counts[0].wait(now))
            try:
                answer = decide(guessing.stricter(fmr, counts, waiting=bool(wait)))
            except UndecidedError:  # Learnt thresholds reach no further, so only the wait holds a guesser.
                if wait:
                    return TooManyAttemptsError(wait), None
                answer = decide(fmr)
            name = answer.person if isinstance(answer, Identification) else trace.name
            person = _enrolled_as(contents, name) if name else None
            if person is None:  # They may have been removed just now.
                answer = answer.refused()
            elif answer and isinstance(shown, Evidence) and not replays.use_up(contents, person, shown.mark):
                answer = answer.refused(live=False, advice=replays.ADVICE)
            guessed_wrong = not answer and answer.live is not False  # What shows no life had no chance.
            if answer:
                forget(contents, trace)
            for each in traces if guessed_wrong else ():
                guessing.add_failure(contents, each, now)
            event = Event(
                kind=kind, person=person, match=bool(answer), live=answer.live, terminal=caller.terminal
            )
            EventLog(contents).append(event)
            return TooManyAttemptsError(wait) if wait and guessed_wrong else answer, event

        outcome, event = self.writes.run(step)
        if event:
            for listener in self.listeners:
                listener(event)
        if isinstance(outcome, TegataError):
            raise outcome
        return outcome


def _enrolled_as(contents: Contents, name: str) -> str | None:
    """Return the spelling under which a name is enrolled, if it is. Among twins it must be exact."""
    spellings = contents.spellings(name)
    return name if name in spellings else spellings[0] if len(spellings) == 1 else None
