"""The commands that look after a gallery as a whole."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import tegata
from tegata.cli import options
from tegata.cli.terminal import counted, note, say, say_json, say_result


def backup(
    file: Annotated[Path, Argument(metavar="FILE", help="A new file, or an earlier backup of this gallery.")],
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Copy the sealed gallery into one file, and read it back. This is safe while it is in use."""
    with tegata.Gallery(location, key) as gallery:
        made = gallery.backup(file)
    held = f"{counted(made.people, 'person', 'people')} and {counted(made.samples, 'sample')}"
    line = f"Backed up {held} into {file}. It opens only with the key {made.key_id}, now in {made.key}"
    say_result(made, line, as_json)


def restore(
    file: Annotated[Path, Argument(metavar="FILE", help="What backup wrote, or any gallery in SQLite.")],
    force: Annotated[bool, Option("--force", help="Replace the gallery that is there.")] = False,
    location: options.Location = None,
    key: options.KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Make a gallery from a backup, in SQLite or PostgreSQL."""
    done = tegata.Gallery.restore(file, location, key, force=force)
    if as_json:
        return say_json(done)
    people = counted(done.people, "person", "people")
    say(f"Restored {people} to {done.gallery}, under the key {done.key_id} in {done.key}")
    for heading, names in (
        ("Brought back", done.brought_back),
        ("Not in the backup, and now gone", done.lost),
    ):
        for name in names:
            say(f"{heading}: {name}")
    for grant in done.tokens:
        say(f"In force again, unless you revoke it: the {grant.role} token {grant.id} {grant.label}".rstrip())
    return None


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
