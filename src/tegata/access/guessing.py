"""Limit guessing by deciding ever more strictly, so that nobody has to be locked out.

The k-th guess in a day is decided at 5 / k of the FMR, or at all of it. The chances of K guesses then add
up to 5 (1 + ln(K / 5)) times the FMR: 0.8% for ten million at the default. The right person scores far above
the threshold, and still gets in. Nothing here knows who is enrolled, so the limit cannot tell either.

The counts lie on a fixed number of pages of fixed capacity. A count that must make room is merged into its
page's floor, at which every name without a count of its own starts. So a flood of invented names can make
the limit stricter, but never looser.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

from tegata._support.defaults import LOWEST_FMR
from tegata.gallery.contents import Contents
from tegata.gallery.traces import Page, Trace


@dataclass(frozen=True)
class Policy:
    """
    Attributes:
        failures: How many in a row cost no wait, and how many in a day are decided at the full FMR.
        wait: Seconds from one failure to the next that is answered as such, from then on.
        haste: What is left of the FMR for an attempt during a wait.
        day: Seconds. Failures count for the rest of their day and for the next.
        capacity: Counts on a page, at some 60 bytes each.
    """

    failures: int = 5
    wait: int = 30
    haste: float = 0.01
    day: int = 24 * 3600
    capacity: int = 256


POLICY = Policy()

_FLOOR = ""


class Count(NamedTuple):
    """Failures in a row, and when the last wait began; then those on a day, and on the day before it."""

    in_a_row: int = 0
    last: float = 0
    day: int = 0
    today: int = 0
    yesterday: int = 0

    def at(self, now: float) -> Self:
        """Let what is old lapse. A clock that was set back prolongs no wait."""
        day = int(now // POLICY.day)
        today, yesterday = (self.today, self.yesterday) if day <= self.day else (0, self.today)
        in_a_row = self.in_a_row if now - self.last < POLICY.day else 0
        return type(self)(in_a_row, min(self.last, now), day, today, yesterday * (day <= self.day + 1))

    def wait(self, now: float) -> float:
        """Return how many seconds too early an attempt comes."""
        return max(self.last + POLICY.wait - now, 0) if self.in_a_row >= POLICY.failures else 0


def count_of(contents: Contents, trace: Trace, now: float) -> Count:
    page = Page(contents, trace)
    return Count(*page.get(page.key) or page.get(_FLOOR, ())).at(now)


def stricter(fmr: float, counts: list[Count], waiting: bool) -> float:
    """Return the FMR for the next attempt of one who has all these counts."""
    share = POLICY.failures / (1 + max(count.today + count.yesterday for count in counts))
    return max(fmr * min(share, 1) * (POLICY.haste if waiting else 1), min(fmr, LOWEST_FMR))


def add_failure(contents: Contents, trace: Trace, now: float) -> None:
    """Count a failure. One during a wait does not prolong it."""
    page = Page(contents, trace)
    count = Count(*page.get(page.key) or page.get(_FLOOR, ())).at(now)
    if page.key not in page:
        _make_room(page, now)
    last = count.last if count.wait(now) else now
    page[page.key] = count._replace(in_a_row=count.in_a_row + 1, last=last, today=count.today + 1)
    page.save()


def _make_room(page: Page, now: float) -> None:
    counts = {key: Count(*stored).at(now) for key, stored in page.items()}
    page.clear()
    page.update(
        {key: count for key, count in counts.items() if count.in_a_row or count.today + count.yesterday}
    )
    if len(page) >= POLICY.capacity:
        floor = page.pop(_FLOOR, Count())
        least = page.pop(min(page, key=lambda key: page[key].today + page[key].yesterday))
        page[_FLOOR] = Count(*map(max, floor, least))
