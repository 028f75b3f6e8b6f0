"""Which events a receiver is still owed. It is kept in the gallery, so any replica can take over.

An event is owed from the commit that logs it, since all from `taken` on are. A sender claims some for a
while; if it dies, they fall due again. So each arrives at least once, and more often only after a fault.
"""

import json
from collections.abc import Collection
from typing import NamedTuple

from tegata.gallery.contents import Contents
from tegata.gallery.events import Event, EventLog

CLAIM_SECONDS = 15
RETRY_SECONDS = 5

_NOTE = "outbox"
_AT_ONCE = 32


class Run(NamedTuple):
    """The events numbered from `start` up to `stop`, and the Unix time at which they are tried next."""

    start: int
    stop: int
    due: float


def has_outbox(contents: Contents) -> bool:
    """Tell whether events are owed to a receiver, without opening a row."""
    return _NOTE in contents.state.notes


class Outbox:
    """The outbox as one transaction sees it. A gallery has none until `save`, and owes nothing before."""

    def __init__(self, contents: Contents) -> None:
        self._contents, self._log = contents, EventLog(contents)
        self.exists = has_outbox(contents)
        taken, runs = json.loads(contents.note(_NOTE) or f"[{self._log.end}, []]")
        self._taken = int(taken)
        self._runs = [Run(*run) for run in runs]

    def owed(self) -> int:
        return self._log.end - self._taken + sum(run.stop - run.start for run in self._runs)

    def has_news(self) -> bool:
        """Tell whether there are events that nobody has tried to send."""
        return self._taken < self._log.end

    def overdue(self, now: float) -> list[Run]:
        """Return what may be tried again. A time too far ahead comes from a clock that was set back."""
        return [run for run in self._runs if not now < run.due < now + 2 * CLAIM_SECONDS]

    def claim(self, now: float) -> tuple[Run, dict[int, Event]] | None:
        """Take some events to send. The newest come first, as somebody may be waiting at a door."""
        if self.has_news():
            source, self._taken = Run(self._taken, self._log.end, now), self._log.end
            start, stop = max(source.start, source.stop - _AT_ONCE), source.stop
        elif overdue := self.overdue(now):
            self._runs.remove(source := min(overdue, key=lambda run: run.due))
            start, stop = source.start, min(source.start + _AT_ONCE, source.stop)
        else:
            return None
        claimed = Run(start, stop, now + CLAIM_SECONDS)
        parts = source._replace(stop=start), claimed, source._replace(start=stop)
        self._runs += [part for part in parts if part.start < part.stop]
        self.save()
        return claimed, self._log.numbered(range(start, stop))

    def settle(self, claimed: Run, undelivered: Collection[int], now: float) -> None:
        """End a claim. If it has run out and another sender has taken over, that one settles it."""
        if claimed not in self._runs:
            return
        self._runs.remove(claimed)
        retry = now + RETRY_SECONDS
        runs, self._runs = sorted(self._runs + [Run(each, each + 1, retry) for each in undelivered]), []
        for run in runs:  # Neighbours that nobody is sending are joined, so that a long outage takes one run.
            if self._runs and (last := self._runs[-1]).stop == run.start and max(last.due, run.due) <= retry:
                self._runs[-1] = Run(last.start, run.stop, min(last.due, run.due))
            else:
                self._runs.append(run)
        self.save()

    def save(self) -> None:
        self._contents.set_note(_NOTE, json.dumps([self._taken, self._runs]).encode())
