"""Limit guessing, as NIST SP 800-63B (5.2.3) asks, with counts that are kept in the gallery.

An attempt counts as a failure from its start until it is cleared, so parallel ones gain nothing. Nothing
here knows who is enrolled, so the limit cannot tell either.

The counts lie on a fixed number of pages of fixed capacity. A count that must make room is merged into its
page's floor, at which every name without a count of its own starts. So a flood of invented names can make
the limit stricter, but never looser.
"""

from dataclasses import dataclass

from tegata.gallery.attempts import Count, Subject, load, locate, save
from tegata.gallery.contents import Contents


@dataclass(frozen=True)
class Policy:
    """
    Attributes:
        failures: How many in a row cost no wait.
        wait: Seconds between attempts from then on.
        memory: Seconds without an attempt after which a count lapses. Waiting so long gains a guesser
            nothing, since it is far more than `failures * wait`.
        capacity: Counts on a page, at some 45 bytes each.
    """

    failures: int = 5
    wait: int = 30
    memory: int = 24 * 3600
    capacity: int = 256


POLICY = Policy()

_FLOOR = ""


def begin(contents: Contents, subject: Subject, now: float) -> float:
    """Count an attempt and return 0, or return how many seconds too early it comes."""
    note, key = locate(contents, subject)
    page = {key: count for key, count in load(contents, note).items() if now - count.last < POLICY.memory}
    count = page.get(key) or page.get(_FLOOR, Count())
    if count.failures >= POLICY.failures and now < count.last + POLICY.wait:
        if count.last > now + POLICY.wait:  # A clock was set back, which must not prolong the wait.
            save(contents, note, page | {key if key in page else _FLOOR: count._replace(last=now)})
        return min(count.last + POLICY.wait - now, POLICY.wait)
    if key not in page and len(page) >= POLICY.capacity:
        _make_room(page)
    save(contents, note, page | {key: Count(count.failures + 1, now)})
    return 0


def withdraw(contents: Contents, subject: Subject) -> None:
    """Take back an attempt that was begun, but could not be decided."""
    note, key = locate(contents, subject)
    page = load(contents, note)
    if (count := page.pop(key, None)) and count.failures > 1:
        page[key] = count._replace(failures=count.failures - 1)
    save(contents, note, page)


def _make_room(page: dict[str, Count]) -> None:
    floor = page.pop(_FLOOR, Count())
    least = page.pop(min(page, key=page.__getitem__))
    page[_FLOOR] = Count(max(floor.failures, least.failures), max(floor.last, least.last))
