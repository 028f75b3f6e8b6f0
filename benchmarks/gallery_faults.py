"""Kill, starve and crowd a gallery of synthetic palms, and check that it holds just what it acknowledged.

    python benchmarks/gallery_faults.py [--gallery URL] [--kills 200] [--small-disk DIR]

It stops with an error at the first loss. A URL must be that of an empty database.
"""

import argparse
import logging
import multiprocessing
import os
import random
import resource
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import suppress
from functools import cache, partial
from pathlib import Path

import tegata
from tegata._support.files import file_id
from tegata.demo.hands import draw_palm
from tegata.errors import StoreError

PEOPLE = 16
SHOTS = 2
WRITERS = 8

palm = cache(draw_palm)
processes = multiprocessing.get_context("fork")  # A child starts warm, so kills land in the work itself.


def enroll(location, person):
    with tegata.Gallery(location, cropped=True) as gallery:
        gallery.enroll(
            name_of(gallery, person) if gallery.vault.exists() else str(person),
            [palm(person, shot) for shot in range(SHOTS)],
        )


def remove(location, person):
    with tegata.Gallery(location) as gallery:
        gallery.remove(name_of(gallery, person))


def rekey(location, folder):
    with tegata.Gallery(location) as gallery:
        gallery.rekey(folder / f"{os.urandom(8).hex()}.key")


def rename(location, person):
    """Give a person their number as their name, or that with a dash, whichever they lack."""
    with tegata.Gallery(location) as gallery:
        old = name_of(gallery, person)
        gallery.rename(old, old.strip("-") if old.endswith("-") else f"{old}-")


def backup(location, folder):
    with tegata.Gallery(location) as gallery:
        gallery.backup(folder / "latest.bak")


def restore(location, folder):
    tegata.Gallery.restore(folder / "latest.bak", location, force=True)


def name_of(gallery, person):
    return f"{person}-" if gallery.knows(f"{person}-") else str(person)


def inspect(location):
    """Return who is enrolled and the key's id, having checked that everyone is whole and nothing is stray."""
    with tegata.Gallery(location) as gallery:
        if not gallery.vault.exists():
            return set(), None
        people = {member.person: member.samples for member in gallery.people()}
        assert set(people.values()) <= {SHOTS}, f"someone is half there: {people}"
        assert all(gallery.verify(name, palm(int(name.strip("-")), SHOTS)) for name in people)
        assert {event.person for event in gallery.events()} - {None} == set(people), "events differ"
        with gallery.vault.reading() as contents:
            rows = len(list(contents.transaction.rows()))
            shelves, notes = sum(map(bool, contents.state.shelves)), len(contents.state.notes)
            assert rows == 2 * (SHOTS * len(people) + shelves) + notes, "stray rows"
            return set(people), contents.sealer.key_id


def run_until(work, seconds=None):
    """Run `work` in a child that is killed after this time. Return how long it took, or None if it died."""
    reader, writer = processes.Pipe(duplex=False)

    def report():
        writer.send(start := time.perf_counter())
        work()
        writer.send(time.perf_counter() - start)

    child = processes.Process(target=report)
    child.start()
    reader.recv()
    reader.poll(seconds)
    child.kill()
    child.join()
    assert child.exitcode <= 0, "the work failed by itself"
    return reader.recv() if reader.poll() else None


def choose_work(location, folder, people, saved, rng):
    """Return an operation, and who is enrolled once it is done. `saved` is who is in the backup, or None."""
    person, luck = rng.randrange(PEOPLE), rng.randrange(6)
    own = people & {str(person), f"{person}-"}
    if people and luck == 0:
        return partial(rekey, location, folder), people
    if people and luck == 1:
        return partial(backup, location, folder), people
    if saved is not None and luck == 2:
        return partial(restore, location, folder), saved
    if own and luck < 5:
        return partial(rename, location, person), people ^ {str(person), f"{person}-"}
    return partial(remove if own else enroll, location, person), people ^ (own or {str(person)})


def kill_at_random(location, folder, kills, rng):
    """Kill operations until so many have died unacknowledged, and count what became of them."""
    outcomes, longest, file = Counter(), defaultdict(lambda: 0.05), folder / "latest.bak"
    (people, key), saved = inspect(location), None
    while sum(count for (_, outcome), count in outcomes.items() if outcome != "acknowledged") < kills:
        work, goal = choose_work(location, folder, people, saved, rng)
        name, stamp = work.func.__name__, file_id(file)
        took = run_until(work, rng.uniform(0, 1.3 * longest[name]))
        longest[name] = took or 1.15 * longest[name]  # Follows the real duration on any machine.
        found, new_key = inspect(location)
        done = found == goal and {"rekey": new_key != key, "backup": file_id(file) != stamp}.get(name, True)
        assert done or (took is None and found == people), f"{name}: expected {goal}, found {found}"
        assert name == "rekey" or key in (None, new_key), f"{name} changed the key"
        if name == "backup":
            saved = people if done else saved
            assert saved is None or inspect(file)[0] == saved, "the backup is neither the old nor the new one"
        outcomes[name, "acknowledged" if took else "killed, done" if done else "killed, undone"] += 1
        people, key = found, new_key
    return outcomes


def write_at_once(location, folder):
    """Each writer enrols, removes and renames its own people, and changes the key and backs up in between."""

    def write(number):
        for person in range(number, PEOPLE, WRITERS):
            enroll(location, person)
            remove(location, person)
            rekey(location, folder)
            backup(location, folder)
            enroll(location, person)
            rename(location, person)

    writers = [processes.Process(target=write, args=[number]) for number in range(WRITERS)]
    for writer in writers:
        writer.start()
    for writer in writers:
        writer.join()
    assert [writer.exitcode for writer in writers] == [0] * WRITERS
    assert inspect(location)[0] == {f"{person}-" for person in range(PEOPLE)}


def starve(path, folder, limit):
    """Try each operation with ever more room, which `limit(bytes)` sets. Return how many were refused."""
    enroll(path, 0)
    refusals = 0
    for change, subject in (
        (enroll, 1),
        (backup, path.parent),
        (rekey, folder),
        (rename, 0),
        (remove, 0),
        (restore, path.parent),
    ):
        before = inspect(path)
        for room in range(0, 2**22, 2**15):
            limit(room)
            try:
                change(path, subject)
                break
            except StoreError:
                refusals += 1
                assert inspect(path) == before
            finally:
                limit(None)
    assert inspect(path)[0] == {"0", "1"}
    return refusals


def limit_file_size(path, room):
    """Stands in for a full disk: the gallery's file cannot grow by more than this."""
    _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (most if room is None else path.stat().st_size + room, most))


def fill_disk(disk, room):
    ballast = disk / "ballast"
    ballast.unlink(missing_ok=True)
    if room is not None:
        with suppress(OSError), ballast.open("wb", buffering=0) as file:
            while file.write(bytes(2**16)):
                pass
        os.truncate(ballast, max(0, ballast.stat().st_size - room))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--gallery", help="an empty PostgreSQL database; the default is a new SQLite file")
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--small-disk", type=Path, help="an empty file system of a few MB, to be filled up")
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    for person in range(PEOPLE):
        for shot in range(SHOTS + 1):
            palm(person, shot)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ.update(HOME=name, XDG_CONFIG_HOME=name, TEGATA_KEY_FILE="")
        path = (arguments.small_disk or folder / "small") / "full.db"
        limit = partial(fill_disk, path.parent) if arguments.small_disk else partial(limit_file_size, path)
        print(f"No room: {starve(path, folder, limit)} calls refused, nothing lost")

        location = arguments.gallery or folder / "gallery.db"
        outcomes = kill_at_random(location, folder, arguments.kills, random.Random(arguments.seed))
        print(f"{arguments.kills} kills: nothing lost")
        for (operation, outcome), count in sorted(outcomes.items()):
            print(f"  {operation:8}{outcome:16}{count:4}")
        write_at_once(location, folder)
        print(f"{WRITERS} writers: nothing lost")


if __name__ == "__main__":
    main()
