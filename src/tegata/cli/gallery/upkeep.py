"""The commands that look after a gallery, and read no photo."""

from pathlib import Path
from typing import Annotated

from typer import Argument

import tegata
from tegata.cli import options
from tegata.cli.gallery.arguments import Person
from tegata.cli.terminal import counted, note, say, say_json, say_result, say_table


def list_people(
    location: options.Location = None, key: options.KeyFile = None, as_json: options.Json = False
) -> None:
    """Show who is enrolled."""
    with tegata.Gallery(location, key) as gallery:
        people = gallery.people()
    if as_json:
        say_json(people)
    elif people:
        say_table([("Person", "Samples"), *((each.person, f"{each.samples:,}") for each in people)])
    else:
        say("Nobody is enrolled.")


def remove(
    person: Person,
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Erase a person from a gallery."""
    with tegata.Gallery(location, key) as gallery:
        removed = gallery.remove(person)
    say_result(removed, f"Removed {removed.person} and their {counted(removed.samples, 'sample')}", as_json)


def rekey(
    new_key_file: Annotated[Path, Argument(metavar="NEW_KEY_FILE", help="A file that does not exist yet.")],
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Make a new key, and seal the whole gallery under it."""
    with tegata.Gallery(location, key) as gallery:
        gallery.rekey(new_key_file)
    say_result({"key": str(new_key_file)}, f"The gallery is now sealed under {new_key_file}", as_json)
    note("Back up the new key. The old one opens only the backups made before now.")
