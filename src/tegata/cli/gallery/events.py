"""The command that shows a gallery's log."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

from typer import Option

import tegata
from tegata.cli import options
from tegata.cli.terminal import note, say, say_json, say_table
from tegata.errors import TegataError

if TYPE_CHECKING:
    from tegata.gallery import Event


def events(
    since: Annotated[
        str | None, Option(metavar="TIME", help="From this date or time on, such as 2027-01-31T09:00.")
    ] = None,
    person: Annotated[str | None, Option(metavar="NAME", help="Only this person's.")] = None,
    limit: Annotated[int | None, Option(metavar="N", help="Only the newest so many.")] = None,
    keep: Annotated[
        int | None, Option(metavar="DAYS", help="Keep events this long from now on, and delete older ones.")
    ] = None,
    as_csv: Annotated[bool, Option("--csv", help="Print CSV, in which names stay text.")] = False,
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Show the server's decisions, and all enrolments and removals.

    They are kept for 90 days, unless --keep has set another time.
    """
    from tegata.gallery.events import csv_lines

    if as_csv and as_json:
        raise TegataError("--csv and --json are different formats. Give one of them.")
    with tegata.Gallery(location, key) as gallery:
        if keep is not None:
            gallery.keep_events(keep)
            note(f"Events are kept for {keep:,} days from now on.")
        found = gallery.events(since=since, person=person, limit=limit)
    if as_json:
        say_json(found)
    elif as_csv:
        for line in csv_lines(found):
            say(line, as_data=True)
    elif found:
        say_events(found)
    else:
        say("There is no such event.")


def say_events(found: "list[Event]") -> None:
    say_table([("Local time", "Kind", "Person", "Outcome", "Terminal"), *map(_row, found)], left=5)


def _row(event: "Event") -> tuple[str, ...]:
    time = f"{datetime.fromisoformat(event.time).astimezone():%Y-%m-%d %H:%M:%S}"
    outcome = {True: "match", False: "no match", None: ""}[event.match]
    life = {True: ", live", False: ", not live", None: ", not checked for life" * bool(outcome)}[event.live]
    return time, event.kind, event.person or "", outcome + life, event.terminal or ""
