"""The steps of gallery_scale.py that must run under release 0.1.0 as well. Each prints JSON.

python benchmarks/gallery_worker.py STEP FOLDER < GIVEN.json
"""

import itertools
import json
import shutil
import sys
import time
from contextlib import suppress
from pathlib import Path
from statistics import median

import numpy as np

import tegata
from tegata.errors import PhotoError
from tegata.gallery import records

MADE_UP = "distractor "
_AT_ONCE = 2_000


def files_of(folder, name):
    return folder / f"{name}.db", folder / "gallery.key"


def sample_maker():
    if hasattr(records, "make_sample"):
        from tegata.matching import create_matcher
        from tegata.regions import extract_region

        matcher = create_matcher()
        return lambda pixels: records.make_sample(
            matcher, region := extract_region(pixels, cropped=True), matcher.template(region.pixels)
        )
    from tegata.pipeline import Pipeline

    pipeline = Pipeline.choose(cropped=True)
    return lambda pixels: records.NewSample.of(pipeline.examine(pixels))


def build(folder, given):
    """Grow one gallery, and keep a copy of it at 100 samples, with all the real ones, and at each size."""
    make, made = sample_maker(), []
    for pixels in np.load(given["distractors"], mmap_mode="r"):
        with suppress(PhotoError):
            made.append(make(np.array(pixels)))
    (growing, key), samples, photos = files_of(folder, "growing"), itertools.cycle(made), given["enrolled"]
    growing.unlink(missing_ok=True)
    with tegata.Gallery(
        growing, key, **({"create": True} if hasattr(records.NewSample, "of") else {})
    ) as gallery:
        for name, some in ((100, photos[:100]), ("real", photos[100:])):
            for palm, pairs in itertools.groupby(some, lambda pair: pair[0]):
                gallery.enroll(palm, [path for _, path in pairs], force=True)
            shutil.copy(growing, files_of(folder, name)[0])
        count = len(photos)
        for size in given["sizes"]:
            while count < size:
                batch = list(itertools.islice(samples, min(size - count, _AT_ONCE)))
                with gallery.vault.writing() as contents:
                    contents.add({f"{MADE_UP}{count + at}": [sample] for at, sample in enumerate(batch)})
                count += len(batch)
            (shutil.move if size == given["sizes"][-1] else shutil.copy)(growing, files_of(folder, size)[0])


def median_ms(function, items):
    def once(item):
        start = time.process_time()
        function(item)
        return time.process_time() - start

    list(map(once, items))  # So the rows that they need come from memory.
    return 1000 * median(map(once, items))


def times(folder, given):
    """Give CPU times in ms, and the process's peak memory in MB."""
    with tegata.Gallery(*files_of(folder, given["size"])) as gallery:
        found = {
            "identify": median_ms(gallery.identify, given["known"]),
            "identify a stranger": median_ms(gallery.identify, given["strangers"]),
            "verify": median_ms(lambda photo: gallery.verify(given["palm"], photo), given["known"][:1] * 20),
            "MB": peak_memory(),
        }
        return found | {"list": median_ms(lambda _: gallery.people(), range(5))}


def peak_memory():
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e6


def index(folder, given):
    """Give what loading the index adds to the peak memory, in MB, and the CPU times in ms of its work."""
    from tegata.gallery.index import Index
    from tegata.gallery.shelves import Entry

    with tegata.Gallery(*files_of(folder, "index")) as gallery:
        probes, kept = [gallery.examine(photo).template for photo in given["strangers"]], Index()
        (pipeline := gallery.pipeline()).warm()

        def refresh(_=None):
            with gallery.vault.reading() as contents:
                return kept.refresh(contents)

        def follow(number):
            with gallery.vault.writing() as contents:
                entry = Entry("newcomer", f"{number:032x}", "0" * 32)
                contents.shelves.add({entry: pipeline.sketch(probes[0])})
                start = time.process_time()
                kept.refresh(contents)
                spent = time.process_time() - start
                contents.shelves.take([entry])
            return 1000 * spent

        before, start = peak_memory(), time.process_time()
        sketches = refresh().sketches
        return {
            "load": 1000 * (time.process_time() - start),
            "rank": median_ms(lambda probe: pipeline.matcher.score_sketches(probe, sketches), probes),
            "follow an enrolment": median(map(follow, range(5))),
            "MB for the index": peak_memory() - before,
            "MB in all": peak_memory(),
        }


if __name__ == "__main__":
    step = {each.__name__: each for each in (build, times, index)}[sys.argv[1]]
    print(json.dumps(step(Path(sys.argv[2]), json.load(sys.stdin))))
