"""The commands that show, rename and remove people."""

from functools import cache
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tegata
from tegata._support.memory import collector_paused
from tegata.cli import options
from tegata.cli.gallery.arguments import Person
from tegata.cli.gallery.events import say_events
from tegata.cli.terminal import counted, note, say, say_json, say_result, say_table


@collector_paused()
def list_people(
    location: options.Location = None, key: options.KeyFile = None, as_json: options.Json = False
) -> None:
    """Show who is enrolled."""
    with tegata.Gallery(location, key) as gallery:
        people = gallery.people()
    if as_json:
        say_json(list(map(vars, people)))
    elif people:
        spelt = cache("{:,}".format)
        say_table([("Person", "Samples"), *((each.person, spelt(each.samples)) for each in people)])
    else:
        say("Nobody is enrolled.")


def show(
    person: Person,
    out: Annotated[
        Path | None, Option(metavar="DIR", help="Write each sample's crop there, as ID.png.")
    ] = None,
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Show all that is held on one person.

    With --json and --out, that answers a request for access to their data in full.
    """
    with tegata.Gallery(location, key) as gallery:
        held = gallery.show(person, out=out)
    if out:
        note(f"Wrote {counted(len(held.samples), 'crop')} into {out}")
    if as_json:
        return say_json(held.summary())
    say(f"{held.person}: {counted(len(held.samples), 'sample')}, {counted(len(held.events), 'event')}")
    rows = [
        (each.id, each.side or "", each.enrolled or "not recorded", "" if each.usable else "no longer usable")
        for each in held.samples
    ]
    say()
    say_table([("Sample", "Side", "Enrolled", ""), *rows], left=4)
    if held.events:
        say()
        say_events(held.events)
    say()
    say(f"Failed attempts in a row: {held.failures:,}. Marks of live attempts: {len(held.streams):,}.")
    say("--json adds the landmarks and the marks, and --out writes the crops.")
    return None


def rename(
    person: Annotated[str, Argument(metavar="OLD", help="The name, as enrolled.")],
    name: Annotated[str, Argument(metavar="NEW", help="A name that nobody else has.")],
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Give a person another name, in their events too."""
    with tegata.Gallery(location, key) as gallery:
        renamed = gallery.rename(person, name)
    say_result(renamed, f"{person} is now {renamed.person}", as_json)


def remove(
    person: Person,
    sample: Annotated[
        str | None, Option(metavar="ID", help="Erase only this sample, as show lists it.")
    ] = None,
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Erase a person from a gallery, or one of their samples."""
    with tegata.Gallery(location, key) as gallery:
        removed = gallery.remove(person, sample=sample)
        stays = sample is not None and gallery.knows(removed.person)
    what = (
        f"one sample of {removed.person}"
        if stays
        else f"{removed.person} and their {counted(removed.samples, 'sample')}"
    )
    say_result(removed, f"Removed {what}", as_json)
