"""The log of decisions, enrolments and removals: one line of JSON for each, in sealed notes.

New lines go to a short tail, so that an event costs one small row. A full tail moves to the end of a page.
"""

import json
import re
import secrets
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import compress
from typing import Literal, NamedTuple, Self

from tegata._support.text import text_cell
from tegata.errors import TegataError
from tegata.gallery.contents import Contents

DEFAULT_DAYS = 90
MAX_DAYS = 36_500

_TAIL, _PAGE = "events", "events/"
_WORDS = {True: "true", False: "false", None: ""}
_TAIL_LINES = 16  # They fit the smallest row.
_PAGE_LINES = 4096  # A multiple of that. A million events put 250 names in the head.
_TIME = re.compile(rb'^\[\d+, "[^"]*", "([^"]*)"', re.MULTILINE)  # Spares parsing a line.


def _stamp(time: datetime) -> str:
    """Write a time so that later ones sort after it."""
    return time.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


@dataclass(frozen=True, kw_only=True)
class Event:
    """Something that happened at a gallery. It holds no picture and no score.

    Attributes:
        id: Random, and the same however often the event is delivered.
        time: In ISO 8601 and UTC.
        person: None if nobody was identified, if the name is not enrolled, and if a person is removed.
        match: What was decided, or None if nothing was.
        live: Whether life was shown, or None if that was not checked.
        terminal: The label of the token, or else its id, or None for the command line and the library.
    """

    id: str = field(default_factory=lambda: secrets.token_hex(10))
    time: str = field(default_factory=lambda: _stamp(datetime.now(UTC)))
    kind: Literal["verify", "identify", "enroll", "rename", "remove"]
    person: str | None = None
    match: bool | None = None
    live: bool | None = None
    terminal: str | None = None


class _Line(NamedTuple):
    """An event as it is stored, under a number that counts all events of the gallery."""

    number: int
    event: Event

    @classmethod
    def parse(cls, line: bytes) -> Self:
        number, *values = json.loads(line)
        return cls(number, Event(**dict(zip(Event.__annotations__, values, strict=True))))

    def dump(self) -> bytes:
        return json.dumps([self.number, *vars(self.event).values()]).encode() + b"\n"


class EventLog:
    """The log as one transaction sees it.

    Attributes:
        end: The number that the next event gets.
        days: How long events are kept.
    """

    def __init__(self, contents: Contents) -> None:
        self._contents = contents
        heading, _, self._tail = (contents.note(_TAIL) or b"").partition(b"\n")
        self.end, self.days = map(int, json.loads(heading) if heading else (0, DEFAULT_DAYS))

    def append(self, event: Event) -> None:
        self._tail += _Line(self.end, event).dump()
        self.end += 1
        if self.end % _TAIL_LINES == 0:
            page = f"{_PAGE}{(self.end - 1) // _PAGE_LINES}"
            self._contents.set_note(page, (self._contents.note(page) or b"") + self._tail)
            self._tail = b""
        if self.end % _PAGE_LINES == 0 or (self._tail and min(_times(self._tail)) < self._cutoff):
            self.expire()
        else:
            self._save_tail()

    def read(
        self, since: datetime | None = None, person: str | None = None, limit: int | None = None
    ) -> list[Event]:
        """Return the events from a time on, oldest first. With a limit, they are the newest so many."""
        earliest, found = max(self._cutoff, _stamp(since) if since else ""), []
        mention = b"" if person is None else json.dumps(person).encode()  # Spares parsing the others.
        for note in (_TAIL, *reversed(self._pages())):
            for line in reversed((lines := self._lines_of(note)).splitlines()):
                if mention in line and (event := _Line.parse(line).event).time >= earliest:
                    found += [event] * (person in (None, event.person))
                if len(found) == limit:
                    return found[::-1]
            if since and note != _TAIL and self._cutoff <= max(_times(lines)) < earliest:
                break  # Times that are older still come from a clock that was unset.
        return found[::-1]

    def numbered(self, numbers: Collection[int]) -> dict[int, Event]:
        """Return those of the events with these numbers that are still there."""
        paged = self.end - self.end % _TAIL_LINES
        notes = {f"{_PAGE}{number // _PAGE_LINES}" if number < paged else _TAIL for number in numbers}
        starts = tuple(b"[%d," % number for number in numbers)
        lines = (line for note in notes for line in self._lines_of(note).splitlines())
        return dict(sorted(_Line.parse(line) for line in lines if line.startswith(starts)))

    def rewrite(self, person: str, change: Callable[[Event], Event | None]) -> None:
        """Replace every event of a person, or with None delete it."""
        mention = json.dumps(person).encode()

        def rewritten(line: bytes) -> bytes:
            if mention not in line or (parsed := _Line.parse(line)).event.person != person:
                return line
            return parsed._replace(event=event).dump() if (event := change(parsed.event)) else b""

        for note in (*self._pages(), _TAIL):
            if mention in (lines := self._lines_of(note)):
                self._replace(note, map(rewritten, lines.splitlines(keepends=True)))

    def keep_for(self, days: int) -> None:
        """Set how long events are kept, and delete those that are older."""
        if not 1 <= days <= MAX_DAYS:
            raise TegataError(f"Events cannot be kept for {days} days. Give 1 to {MAX_DAYS:,}.")
        self.expire()  # What has lapsed must not come back.
        self.days = days
        self.expire()

    def expire(self) -> None:
        """Delete the events whose time is up. `read` leaves them out even before.

        A wrong clock puts lines out of order, so the search ends only after a page's worth that are in time.
        """
        cutoff, now, timely = self._cutoff, _stamp(datetime.now(UTC)), 0
        for note in (*self._pages(), _TAIL):
            times = _times(lines := self._lines_of(note))
            if min(times, default=cutoff) < cutoff:
                kept = (time >= cutoff for time in times)
                self._replace(note, compress(lines.splitlines(keepends=True), kept))
            elif (timely := timely + sum(time <= now for time in times)) >= _PAGE_LINES:
                break
        self._save_tail()

    @property
    def _cutoff(self) -> str:
        return _stamp(datetime.now(UTC) - timedelta(self.days))

    def _pages(self) -> list[str]:
        return sorted(
            (name for name in self._contents.state.notes if name.startswith(_PAGE)), key=_page_order
        )

    def _lines_of(self, note: str) -> bytes:
        return self._tail if note == _TAIL else self._contents.note(note) or b""

    def _replace(self, note: str, lines: Iterable[bytes]) -> None:
        if note == _TAIL:
            self._tail = b"".join(lines)
            self._save_tail()
        else:
            self._contents.set_note(note, b"".join(lines) or None)

    def _save_tail(self) -> None:
        self._contents.set_note(_TAIL, json.dumps([self.end, self.days]).encode() + b"\n" + self._tail)


def csv_lines(events: Iterable[Event]) -> Iterator[str]:
    """Yield a heading and a line for each event. What is None is left empty."""
    yield ",".join(Event.__annotations__)
    for event in events:
        values = vars(event).values()
        yield ",".join(text_cell(each) if isinstance(each, str) else _WORDS[each] for each in values)


def parse_time(text: str) -> datetime:
    """Read a date or a time in ISO 8601. One without an offset is local."""
    try:
        return datetime.fromisoformat(text.strip()).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        raise TegataError(
            f"'{text:.40}' is no date or time. Write 2027-01-31, 2027-01-31T09:00 or 2027-01-31T09:00Z."
        ) from None


def _times(lines: bytes) -> list[str]:
    return [time.decode() for time in _TIME.findall(lines)]


def _page_order(name: str) -> int:
    return int(name.removeprefix(_PAGE))
