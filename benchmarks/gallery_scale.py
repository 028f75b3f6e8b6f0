"""Galleries of up to 100,000 samples: their time, their memory and their answers.

The real samples are three photos of each palm of casia's people 101-200. The others are 10,000 regions from
distractors.py, used in turn. The galleries take 3.5 GB. They are built once, in --folder, and reused. Times
are CPU times on one core. With --released, a checkout of 0.1.0, `speed` and `enrolment` run that too.
"""

import itertools
import json
import os
import resource
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import suppress
from functools import cache
from pathlib import Path
from statistics import median

import cv2
import gallery_worker
import numpy as np
from common import OUT, on_cores, percent, photos_of, print_table, run_parts
from distractors import left_palms, make_distractor
from gallery_worker import MADE_UP
from tuning import PHONE, SCANNED_SETS, regions_of, samples_of

from tegata import Gallery
from tegata._support.defaults import DEFAULT_FMR
from tegata._support.parallel import map_on_cores, usable_cores
from tegata.errors import PhotoError
from tegata.gallery.index import Index
from tegata.gallery.search import SHORT_LIST, Search
from tegata.gallery.shelves import Entry
from tegata.images import write_image
from tegata.matching import create_matcher

ENROLLED, STRANGERS = range(101, 201), range(201, 302)
PHOTOS_A_PALM = 3
SIZES = (1_000, 10_000, 100_000)
DISTRACTORS = 10_000
MATCHER = create_matcher()


@cache
def split_photos():
    """Return the photos to enrol by palm, those people's other photos, and the strangers' photos."""
    enrolled, others = defaultdict(list), []
    for photo in photos_of("casia", ENROLLED):
        if len(enrolled[photo.label]) < PHOTOS_A_PALM:
            enrolled[photo.label].append(photo.path)
        else:
            others.append(photo)
    return enrolled, others, photos_of("casia", STRANGERS)


def files_of(options, name, checkout=""):
    return gallery_worker.files_of(options.folder / ("released" if checkout else ""), name)


def run_under(checkout, *arguments, given=None):
    """Run Python with the Tegata of a checkout, or this one. Return its output, and its CPU and wall time."""
    variables = os.environ | ({"PYTHONPATH": str(Path(checkout, "src").absolute())} if checkout else {})
    words, starts = [sys.executable, *map(str, arguments)], (cpu_seconds(), time.perf_counter())
    ran = subprocess.run(
        words,
        env=variables,
        input=json.dumps(given, default=str),
        capture_output=True,
        text=True,
        check=False,
    )
    assert ran.stdout, ran.stderr
    return ran.stdout, cpu_seconds() - starts[0], time.perf_counter() - starts[1]


def run_step(options, step, checkout="", **given):
    folder = files_of(options, "", checkout)[0].parent
    return json.loads(run_under(checkout, gallery_worker.__file__, step, folder, given=given)[0])


def build(options, checkout=""):
    if (largest := files_of(options, SIZES[-1], checkout)[0]).exists():
        return
    largest.parent.mkdir(parents=True, exist_ok=True)
    if not (distractors := options.folder / "distractors.npy").exists():
        palms = left_palms()
        np.save(distractors, [make_distractor(palms, seed) for seed in range(DISTRACTORS)])
    photos = [(palm, path) for palm, paths in split_photos()[0].items() for path in paths]
    run_step(options, "build", checkout, distractors=distractors, enrolled=photos, sizes=SIZES)


@cache
def probes_of(files):
    """Return what the gallery finds in the photos of the enrolled and of strangers: None if it refuses."""

    def attempt(photo):
        with suppress(PhotoError):
            return gallery.examine(photo.path)

    with Gallery(*files) as gallery:
        return [list(map_on_cores(attempt, photos)) for photos in split_photos()[1:]]


@cache
def answers_of(files, real_files):
    """Return the `Identification` of each of those probes."""
    with Gallery(*files) as gallery:
        return [[probe and gallery.identify(probe) for probe in probes] for probes in probes_of(real_files)]


def open_set(options):
    def row(name):
        known, strangers = answers_of(files_of(options, name), files_of(options, "real"))
        named = [(answer.person, photo.label) for answer, photo in zip(known, others, strict=True) if answer]
        right = sum(person == label for person, label in named)
        return (
            name,
            f"{right} of {len(known)} ({percent(right / len(known))})",
            len(named) - right,
            f"{sum(map(bool, strangers))} of {len(strangers)}",
            f"{known.count(None)} and {strangers.count(None)}",
        )

    build(options)
    others = split_photos()[1]
    header = ("gallery", "identified", "taken for another", "strangers taken for anyone", "photos refused")
    print_table("Open-set identification on casia", header, map(row, ("real", SIZES[-1])))


def cpu_seconds():
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def checkouts(options):
    return {"now": ""} | ({"0.1.0": options.released} if options.released else {})


def some_probes():
    known, strangers = ([each.path for each in photos[:: len(photos) // 30]] for photos in split_photos()[1:])
    return {"known": known, "strangers": strangers, "palm": split_photos()[1][0].label}


def speed(options):
    def measure(size, checkout):
        found, (gallery, key) = (
            run_step(options, "times", checkout, size=size, **probes),
            files_of(options, size, checkout),
        )
        for name, *words in (("identify", probes["known"][0]), ("list",)):
            command = "-m", "tegata", name, *words, "--gallery", gallery, "--key", key
            found[f"`tegata {name}`"] = 1000 * median(run_under(checkout, *command)[1] for _ in range(3))
        return found

    for checkout in checkouts(options).values():
        build(options, checkout)
    probes, sizes = some_probes(), (100, *SIZES)
    with on_cores(1):
        found = {(size, name): measure(size, at) for size in sizes for name, at in checkouts(options).items()}
    rows = (
        (f"{size:,}", name, *(f"{each:.1f}" for each in row.values())) for (size, name), row in found.items()
    )
    print_table("From a photo's file to the answer, in ms", ("samples", "code", *found[100, "now"]), rows)
    rows = [
        (
            name,
            *(
                f"{1e6 * (found[sizes[-1], name][what] - found[least, name][what]) / (sizes[-1] - least):.0f}"
                for what in ("identify", "identify a stranger")
                for least in sizes[:2]
            ),
        )
        for name in checkouts(options)
    ]
    header = [f"{who}, from {least:,}" for who in ("enrolled", "stranger") for least in sizes[:2]]
    print_table(
        f"What each further sample adds to a search, up to {sizes[-1]:,}, in ns", ("code", *header), rows
    )


def million(options):
    """The index alone: a gallery of shelves, whose samples have neither records nor templates."""
    build(options)
    if not (files := files_of(options, "index"))[0].exists():
        with Gallery(*files_of(options, SIZES[1])) as gallery, gallery.vault.reading() as contents:
            sketches = itertools.cycle(map(bytes, Index().refresh(contents).sketches))
        shutil.copy(files_of(options, 100)[0], draft := files_of(options, "draft")[0])
        with Gallery(draft, files[1]) as gallery, gallery.vault.writing() as contents:
            people = range(contents.state.samples, 1_000_000)
            entries = (Entry(f"{MADE_UP}{at}", secrets.token_hex(16), "0" * 32) for at in people)
            contents.shelves.add(dict(zip(entries, sketches, strict=False)))
            contents.note_change(len(people))
        draft.rename(files[0])
    with on_cores(1):
        found = run_step(options, "index", **some_probes())
    print_table("The index of a million samples, in ms", found, [[f"{each:.1f}" for each in found.values()]])


def synthetic_folder(folder, count):
    """Return a labelled folder of so many small regions: five of each texture, over shaded skin."""
    if not (path := folder / f"regions-{count}").exists():
        draft = folder / f"draft-{path.name}"
        skin = np.add.outer(np.linspace(60, 90, 96), np.linspace(65, 85, 96))
        for person, shot in (divmod(index, 5) for index in range(count)):
            texture = cv2.GaussianBlur(np.random.default_rng(person).normal(0, 50, skin.shape), None, 1.5)
            noise = np.random.default_rng([person, shot, 1]).normal(0, 2, skin.shape)
            write_image(draft / str(person) / f"{shot}.png", cv2.convertScaleAbs(skin + texture + noise))
        draft.rename(path)
    return path


def enrolment(options):
    """A palm has 5 synthetic regions, or 10 of tongji-tune. The release is spared the large folder."""

    def enrol(checkout, folder):
        with tempfile.TemporaryDirectory(dir=options.folder) as out:
            files = "--gallery", Path(out, "new.db"), "--key", Path(out, "new.key")
            return run_under(
                checkout, "-m", "tegata", "enroll", "--from", folder, "--cropped", "--json", *files
            )

    def row(kind, folder, name, cores):
        with on_cores(cores):
            printed, *seconds = enrol(checkouts(options)[name], folder)
        result, count = json.loads(printed), len(list(folder.glob("*/*")))
        return (
            kind,
            f"{count:,}",
            name,
            cores,
            *(f"{1000 * each / count:.2f}" for each in seconds),
            len(result["failed"]),
        )

    def rows():
        for kind, folder in (("synthetic", synthetic_folder(options.folder, 2_000)), ("tongji-tune", tongji)):
            yield from (row(kind, folder, name, cores) for cores in counts for name in checkouts(options))
        yield from (
            row("synthetic", synthetic_folder(options.folder, options.photos), "now", cores)
            for cores in counts
        )

    if not (tongji := options.folder / "tongji").exists():
        for palm, own in itertools.islice(
            itertools.groupby(photos_of("tongji-tune/first"), lambda each: each.label), 200
        ):
            (tongji / palm).mkdir(parents=True)
            for photo in own:
                shutil.copy(photo.path, tongji / palm)
    for checkout in checkouts(options).values():
        enrol(checkout, synthetic_folder(options.folder, 200))  # It compiles.
    counts = sorted({1, usable_cores()})
    header = "regions", "photos", "code", "cores", "CPU", "wall", "people refused"
    print_table("`enroll --from` into a new gallery, in ms a photo", header, rows())


def search_of(contents):
    return Search(contents.pipeline, Index().refresh(contents), contents.templates)


def score_all(files, probes):
    """Return each sample's person, (probes, samples) scores, and the seconds that scoring alone took."""
    with Gallery(*files) as gallery, gallery.vault.reading() as contents:
        samples, blocks, seconds = list(contents.shelves.everyone()), [], 0
        people = np.array([sample.person for sample in samples])
        for first in range(0, len(samples), 2048):
            some = slice(first, first + 2048)
            references = MATCHER.references(contents.templates(samples[some]), people[some])
            start = cpu_seconds()
            blocks.append(MATCHER.score([probe.template for probe in probes], references, ["agreement"])[0])
            seconds += cpu_seconds() - start
    return people, np.hstack(blocks), seconds


def agreement(options):
    """Scoring everyone is slow, so only --everyone probes get that. All meet every real sample."""

    def row(title, pairs, people, scores):
        threshold = pairs[0][1].threshold
        full = [people[each.argmax()] if each.max() >= threshold else None for each in scores]
        same = sum(person == answer.person for person, (_, answer) in zip(full, pairs, strict=True))
        return title, len(pairs), same, percent(same / len(pairs))

    build(options)
    large, real = files_of(options, SIZES[-1]), files_of(options, "real")
    found = zip(itertools.chain(*probes_of(real)), itertools.chain(*answers_of(large, real)), strict=True)
    pairs = [(probe, answer) for probe, answer in found if probe]
    some = [pairs[at] for at in np.random.default_rng(0).permutation(len(pairs))[: options.everyone]]
    with on_cores(1):
        people, scores, seconds = score_all(large, [probe for probe, _ in some])
        with Gallery(*large) as gallery, gallery.vault.reading() as contents:
            samples = list(contents.shelves.everyone())
            search, start = search_of(contents), cpu_seconds()
            search.score([some[0][0].template], samples)
            fetched = f"{1000 * (cpu_seconds() - start):.0f}"
    rows = [
        row("everyone", some, people, scores),
        row("the real samples", pairs, *score_all(real, [probe for probe, _ in pairs])[:2]),
    ]
    print_table(f"Answers at {SIZES[-1]:,} samples", ("against scoring", "probes", "same", "share"), rows)
    times = [(f"{1000 * seconds / len(some):.0f}", fetched)]
    print_table("Scoring everyone, in ms a probe", ("templates in memory", "from the database"), times)


def hardness(options):
    """Show that distractors tempt both stages of the search as much as real palms do."""
    build(options)
    probes = [probe.template for probe in probes_of(files_of(options, "real"))[1][::10] if probe]
    with Gallery(*files_of(options, SIZES[0])) as gallery, gallery.vault.reading() as contents:
        samples = list(contents.shelves.everyone())
        sketches = np.array([MATCHER.sketch(template) for template in contents.templates(samples)])
        rough = np.array([MATCHER.score_sketches(probe, sketches) for probe in probes])
        scores = search_of(contents).score(probes, samples)
    made_up = np.array([sample.person.startswith(MADE_UP) for sample in samples])
    rows = [
        (name, *(f"{np.quantile(each[:, chosen], 0.999):.2f}" for each in (rough, scores)))
        for name, chosen in (("real palms", ~made_up), ("distractors", made_up))
    ]
    print_table("What one stranger's pair in 1,000 reaches", ("against", "sketch", "score"), rows)


def sensors(options):
    """Hide each tuning set's palms in the largest gallery, and count the matches that reach the short list.

    Each run of a palm's other photos is taken in turn as enrolled. It counts if any of them matches.
    casia-tune is left out, as the distractors are made of it.
    """

    def row(tuning, way):
        regions = regions_of(tuning)
        samples = samples_of(MATCHER, regions)
        labels, templates = np.array([s.label for s in samples]), np.array([s.template for s in samples])
        sketches, counts = np.array([MATCHER.sketch(each) for each in templates]), np.zeros((2, 2), int)
        chosen = regions[:: -(-len(regions) // options.probes)]
        for probe in samples_of(MATCHER, chosen, lambda region: region[:, ::way].copy()):
            own = np.flatnonzero((labels == probe.label) & [each.path != probe.path for each in samples])
            references = MATCHER.references(templates[own], labels[own])
            matches = MATCHER.score([probe.template], references, ["agreement"])[0, 0] >= threshold
            crowd[: len(own)], room = sketches[own], crowd[: len(own)].copy()
            rough = MATCHER.score_sketches(probe.template, crowd)
            listed = matches & (rough[: len(own)] > np.partition(rough[len(own) :], -SHORT_LIST)[-SHORT_LIST])
            crowd[: len(own)] = room
            for count, enrolled in zip(counts, (1, PHOTOS_A_PALM), strict=True):
                some = (np.convolve(each, np.ones(enrolled), "valid") > 0 for each in (matches, listed))
                count += list(map(np.count_nonzero, some)) if len(own) >= enrolled else 0
        name = tuning.name + ", mirrored" * (way < 0)
        return name, *(f"{found:,} of {due:,} ({percent(found / due)})" for due, found in counts)

    build(options)
    with Gallery(*files_of(options, SIZES[-1])) as gallery, gallery.vault.reading() as contents:
        crowd, threshold = (
            Index().refresh(contents).sketches,
            contents.decider(DEFAULT_FMR).threshold(SIZES[-1]),
        )
    rows = (row(tuning, way) for tuning in (*SCANNED_SETS[1:], PHONE) for way in (1, -1))
    header = "probes", "one sample a palm", f"{PHOTOS_A_PALM} samples a palm"
    print_table(f"Matches that the search finds among {SIZES[-1]:,} samples", header, rows)


if __name__ == "__main__":
    parts = open_set, speed, million, enrolment, agreement, hardness, sensors
    defaults = {"folder": OUT / "galleries", "released": "", "everyone": 200, "photos": 20_000, "probes": 320}
    run_parts(__doc__, *parts, **defaults)
