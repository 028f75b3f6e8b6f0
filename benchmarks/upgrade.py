"""Hold this code against a released one: its scores, the galleries that it wrote, and their migration.

    git worktree add ../released 5b437df
    python benchmarks/upgrade.py [scores] [galleries] [faults] --released ../released [--postgres URL]

Both sides run as commands, so nothing here depends on the release's insides. URL names a server on which
databases can be made.
"""

import csv
import json
import logging
import os
import random
import secrets
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path

from common import photos_of, print_table, run_parts
from gallery_faults import limit_file_size, run_until

import tegata
from tegata.errors import StoreError, TegataError

FACES = ["--modality", "face"]
KINDS = {
    # Name: set, people, options, --fmr
    "palm": ("casia-tune", 30, [], 1e-4),
    "phone palm": ("phone-palms", 4, [], 1e-4),
    "sift": ("casia-tune", 12, ["--matcher", "sift"], 1e-4),
    "face": ("london", 40, [*FACES, "--matcher", "poc"], 1e-4),
    "eigenface": ("london", 30, [*FACES, "--matcher", "eigenface"], 0.01),
    "EtC": ("orl", 20, [], 0.01),
}


def command(checkout, *arguments):
    """Run Tegata from a checkout, or this one, and return what it prints as JSON."""
    variables = os.environ | ({"PYTHONPATH": str(Path(checkout, "src"))} if checkout else {})
    words = [sys.executable, "-m", "tegata", *map(str, arguments), "--json"]
    ran = subprocess.run(words, env=variables, capture_output=True, text=True, check=False)
    assert ran.stdout, ran.stderr
    return json.loads(ran.stdout)


@contextmanager
def laid_out(kind, released):
    """Give a folder with `enrolled` and `probes`: half of each person's first photos, and five strangers."""
    name, people, _, _ = KINDS[kind]
    with tempfile.TemporaryDirectory() as scratch:
        everyone = [list(own)[:8] for _, own in groupby(photos_of(name), lambda photo: photo.label)]
        root = Path(scratch, "plain" if kind == "EtC" else "photos")
        for number, own in enumerate(everyone[: people + 5]):
            for at, photo in enumerate(own):
                part = "enrolled" if number < people and at < len(own) // 2 else "probes"
                (root / part / photo.label).mkdir(parents=True, exist_ok=True)
                shutil.copy(photo.path, root / part / photo.label)
        if kind == "EtC":
            command(released, "etc", "keygen", key := Path(scratch, "etc.key"))
            options = "--key", key, "--for-matching", "--cropped", "--out", Path(scratch, "photos")
            command(released, "etc", "encrypt", root, *options)
        yield Path(scratch, "photos")


def scores(options):
    def rows(kind):
        with laid_out(kind, options.released) as folder:
            for extra in ([], ["--ransac"]) if kind in ("palm", "sift") else ([],):
                results, tables, file = [], [], folder / "scores.csv"
                for checkout in (options.released, None):
                    pairs = folder / "enrolled", "--probes", folder / "probes", "--scores", file
                    results.append(command(checkout, "evaluate", *pairs, *KINDS[kind][2], *extra))
                    rows = list(csv.reader(file.read_text().splitlines()))[1:]
                    tables.append({tuple(row[:2] + row[3:]): row[2] for row in rows})
                same = sum(tables[1].get(pair) == score for pair, score in tables[0].items())
                rates = (f"{each['eer']:.3%}; {each['decisions']}" for each in results)
                yield " ".join([kind, *extra]), results[0]["images"], f"{same} of {len(tables[0])}", *rates

    header = ["kind", "photos", "scores equal to the last bit", "released: EER; decisions", "now"]
    print_table("The same pairs in evaluate", header, (row for kind in KINDS for row in rows(kind)))


def new_location(folder, postgres):
    if not postgres:
        return folder / "gallery.db"
    import psycopg

    name, (address, _, query) = f"tegata_upgrade_{secrets.token_hex(6)}", postgres.partition("?")
    with psycopg.connect(postgres, autocommit=True) as server:
        server.execute(f"CREATE DATABASE {name}")
    return f"{address}?{query}{'&' * bool(query)}dbname={name}"


def galleries(options):
    def row(kind, postgres):
        with laid_out(kind, options.released) as folder:
            location, key = new_location(folder, postgres), folder / "gallery.key"
            where, (*_, settings, fmr) = ("--gallery", location, "--key", key), KINDS[kind]
            command(options.released, "enroll", "--from", folder / "enrolled", "--force", *settings, *where)
            token = command(options.released, "token", "create", "--role", "admin", *where)
            people = command(options.released, "list", *where)
            probes = [path for path in sorted(folder.glob("probes/*/*")) if path.suffix != ".json"]
            before = command(options.released, "identify", *probes, "--fmr", fmr, *where)
            with tegata.Gallery(location, key) as gallery:
                access = tegata.Access(gallery)
                for _ in ("as it was written", "migrated"):
                    assert [vars(member) for member in gallery.people()] == people
                    assert access.recognise(token["token"]).grant.id == token["id"]
                    access.create_token("terminal")
            after = command(None, "identify", *probes, "--fmr", fmr, *where)
        same = sum(old.items() <= new.items() for old, new in zip(before, after, strict=True))
        right, wrong = zip(*(tally(answers) for answers in (before, after)), strict=True)
        return kind, "PostgreSQL" if postgres else "SQLite", f"{same} of {len(probes)}", *right, *wrong

    def tally(answers):
        named = [each["person"] == Path(each["photo"]).parent.name for each in answers if each["person"]]
        return sum(named), len(named) - sum(named)

    header = ["kind", "store", "equal answers", "right: released", "now", "wrong: released", "now"]
    stores = dict.fromkeys(["", options.postgres])
    title = "Galleries that the release wrote: all people and tokens are there, and identify gives"
    print_table(title, header, (row(kind, store) for kind in KINDS for store in stores))


def faults(options):
    """Kill the migration, and starve it of room. Each time the gallery must be whole, in either format."""
    logging.disable(logging.WARNING)
    with laid_out("palm", options.released) as folder:
        original, path, key = folder / "original.db", folder / "copy.db", folder / "gallery.key"
        command(
            options.released, "enroll", "--from", folder / "enrolled", "--gallery", original, "--key", key
        )
        probe = min(folder.glob("probes/*/*"))

        def migrate():
            with tegata.Gallery(path, key) as gallery:
                tegata.Access(gallery).create_token("admin")

        def inspect():
            with tegata.Gallery(path, key) as gallery:
                held = gallery.people(), gallery.verify(probe.parent.name, probe)
                with gallery.vault.reading() as contents:
                    assert all(contents.samples_of(member.person) for member in held[0])
                    return held, contents.state.format

        shutil.copy(original, path)
        (expected, _), took, outcomes = inspect(), run_until(migrate), Counter()
        for trial in range(2 * options.trials):
            shutil.copy(original, path)
            if fault := trial % 2:
                run_until(migrate, random.Random(trial).uniform(0, 1.3 * took))
            else:
                limit_file_size(path, round(path.stat().st_size * (trial / options.trials - 1.8) * 0.55))
                with suppress(StoreError):
                    migrate()
                limit_file_size(path, None)
            held, version = inspect()
            if held != expected:
                raise TegataError(f"Trial {trial} lost something.")
            outcomes["kill" if fault else "no room", version] += 1
    rows = ((*outcome, count) for outcome, count in sorted(outcomes.items()))
    print_table("Migrations, none of which lost anything", ["fault", "format afterwards", "trials"], rows)


if __name__ == "__main__":
    run_parts(__doc__, scores, galleries, faults, released=Path("../released"), postgres="", trials=100)
