"""Identification in galleries of up to 100,000 samples: its time, its memory and its answers.

The real samples are three photos of each palm of casia's people 101-200. The others come from distractors.py.
The galleries take 3.5 GB. They are built once, in --folder, and reused. Times are CPU times on one core.
"""

import itertools
import resource
import shutil
import subprocess
import sys
from collections import defaultdict
from contextlib import suppress
from functools import cache
from statistics import median

import numpy as np
from common import OUT, on_cores, percent, photos_of, print_table, run_parts
from distractors import left_palms, make_distractor
from tuning import TUNING_SETS, regions_of, samples_of

from tegata import Gallery
from tegata._support.defaults import DEFAULT_FMR
from tegata._support.parallel import map_on_cores
from tegata.errors import PhotoError
from tegata.gallery.records import NewSample
from tegata.gallery.search import SHORT_LIST, score_samples
from tegata.matching import create_matcher
from tegata.pipeline import Pipeline

ENROLLED, STRANGERS = range(101, 201), range(201, 302)
PHOTOS_A_PALM = 3
SIZES = (1_000, 10_000, 100_000)
MADE_UP = "distractor "
MATCHER = create_matcher()

PEAK_MEMORY = """
import sys, tegata
tegata.Gallery(sys.argv[1], sys.argv[2]).identify(sys.argv[3])
print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])
"""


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


def files_of(options, name):
    return options.folder / f"{name}.db", options.folder / "gallery.key"


def build(options):
    """Grow one gallery, and keep a copy of it at 100 samples, with all the real ones, and at each size."""
    if files_of(options, SIZES[-1])[0].exists():
        return
    options.folder.mkdir(parents=True, exist_ok=True)
    growing, key = files_of(options, "growing")
    growing.unlink(missing_ok=True)
    samples = distractor_samples(left_palms())
    with Gallery(growing, key, create=True) as gallery:
        photos = [(palm, path) for palm, paths in split_photos()[0].items() for path in paths]
        for name, some in ((100, photos[:100]), ("real", photos[100:])):
            for palm, pairs in itertools.groupby(some, lambda pair: pair[0]):
                gallery.enroll(palm, [path for _, path in pairs])
            shutil.copy(growing, files_of(options, name)[0])
        count = len(photos)
        for size in SIZES:
            while count < size:
                batch = list(itertools.islice(samples, min(size - count, 5_000)))
                with gallery.vault.writing() as contents:
                    contents.add({f"{MADE_UP}{count + at}": [sample] for at, sample in enumerate(batch)})
                count += len(batch)
            (shutil.move if size == SIZES[-1] else shutil.copy)(growing, files_of(options, size)[0])


def distractor_samples(palms):
    def attempt(seed):
        with suppress(PhotoError):
            return NewSample.of(Pipeline(MATCHER, cropped=True).examine(make_distractor(palms, seed)))

    return filter(None, map_on_cores(attempt, itertools.count()))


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


def median_ms(function, photos):
    def once(photo):
        start = cpu_seconds()
        function(photo)
        return cpu_seconds() - start

    function(photos[0])
    return f"{1000 * median(map(once, photos)):.1f}"


def run_command(files, *arguments):
    command = [sys.executable, "-m", "tegata", *arguments, "--gallery", files[0], "--key", files[1]]
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)


def speed(options):
    def row(size):
        files = files_of(options, size)
        with Gallery(*files) as gallery:
            times = [
                median_ms(gallery.identify, others[:: len(others) // 30]),
                median_ms(gallery.identify, strangers[:: len(strangers) // 30]),
                median_ms(lambda photo: gallery.verify(palm, photo), own * 10),
                median_ms(lambda photo: run_command(files, "identify", photo), own[:3]),
                median_ms(lambda photo: run_command(files, "verify", palm, photo), own[:3]),
            ]
        peak = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, *files, own[0]])
        return f"{size:,}", *times, round(int(peak) * 1024 / 1e6)

    build(options)
    others, strangers = ([photo.path for photo in photos] for photos in split_photos()[1:])
    palm = split_photos()[1][0].label
    own = [photo.path for photo in split_photos()[1] if photo.label == palm]
    timed = ("identify", "identify a stranger", "verify", "`tegata identify`", "`tegata verify`")
    with on_cores(1):
        title = "From a photo's file to the answer in ms, and a fresh process's peak memory"
        print_table(title, ("samples", *timed, "MB"), map(row, (100, *SIZES)))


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
            fetched = median_ms(lambda pair: score_samples(contents, [pair[0].template], samples), some[:1])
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
        scores = score_samples(contents, probes, samples)
    made_up = np.array([sample.person.startswith(MADE_UP) for sample in samples])
    rows = [
        (name, *(f"{np.quantile(each[:, chosen], 0.999):.2f}" for each in (rough, scores)))
        for name, chosen in (("real palms", ~made_up), ("distractors", made_up))
    ]
    print_table("What one stranger's pair in 1,000 reaches", ("against", "sketch", "score"), rows)


def sensors(options):
    """Estimate for each tuning set how many matches a gallery of 100,000 of its own kind would hide.

    A pair is hidden if its sketch ranks below the share of impostor pairs that would fill the short list.
    That is the worst case, of one sample a person. Each probe's scores are put on one scale, then pooled.
    """

    def row(tuning):
        samples = samples_of(MATCHER, regions_of(tuning))
        labels, templates = np.array([s.label for s in samples]), np.array([s.template for s in samples])
        sketches = np.array([MATCHER.sketch(template) for template in templates])
        threshold = Pipeline(MATCHER, tuning.modality).decider(DEFAULT_FMR).threshold(SIZES[-1])
        matches, impostors = [], []
        for at, probe in enumerate(samples):
            rough, others = MATCHER.score_sketches(probe.template, sketches), labels != probe.label
            middle, high = np.quantile(rough[others], [0.5, 0.95])
            rough, own = (rough - middle) / (high - middle), np.setdiff1d(np.flatnonzero(~others), at)
            references = MATCHER.references(templates[own], labels[own])
            matches += list(
                rough[own][MATCHER.score([probe.template], references, ["agreement"])[0, 0] >= threshold]
            )
            impostors.append(rough[others])
        listed = np.array(matches) >= np.quantile(np.concatenate(impostors), 1 - SHORT_LIST / SIZES[-1])
        return tuning.name, len(listed), (~listed).sum(), percent(listed.mean())

    header = ("tuning set", "matching pairs", "hidden", "on the short list")
    print_table(f"Other sensors at {SIZES[-1]:,} samples, estimated", header, map(row, TUNING_SETS))


if __name__ == "__main__":
    run_parts(__doc__, open_set, speed, agreement, hardness, sensors, folder=OUT / "galleries", everyone=200)
