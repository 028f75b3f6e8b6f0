"""How often the check for life is fooled by pictures, passes real movement, and how fast it is.

python benchmarks/liveness.py                        # all parts, on people who were not tuned on
python benchmarks/liveness.py palms --clips 50 --on tuning
"""

import time
from functools import cache
from itertools import combinations, starmap

import clips
import cv2
import numpy as np
from common import DATA, on_cores, photos_of, print_table, run_parts

from tegata.images import Picture, encode_image, read_photo
from tegata.images.folders import find_photos
from tegata.images.frames import read_frames
from tegata.liveness import Watch, repeats, watch_frames
from tegata.liveness.following import TRAITS, Follower, View
from tegata.liveness.marks import make_mark
from tegata.pipeline import Pipeline
from tegata.regions.framing import similarity

PALM, FACE = Pipeline.choose(), Pipeline.choose(modality="face", matcher="poc")
RATE = 30
KINDS = ["tilted", "bent", "shaken", "two photos cut together", "swapped with real movement"]

# Model-labelled frames of hand2.mp4. The other video shows only the back of the hand.
MOVING = {
    "fingers half curled and opened": (12, 60),
    "thumb folded in from the open hand": (54, 84),
    "fist opened": (222, 270),
}
STILL = [(0, 24), (258, 292), (326, 362), (414, 422), (514, 533)]


def palms(options):
    """Simulated attacks with photos of palms."""
    people = range(1, 101) if options.on == "tuning" else range(101, 302)
    rooms = (
        _halved(options, _by_label(photos_of("phone-palms"))),
        _halved(options, _by_label(photos_of("studio-palms"))),
    )
    moving = [_video()[start:end:4] for start, end in MOVING.values()]
    _attack(options, PALM, [_by_label(photos_of("casia", people)), *rooms], lambda rng, _: _pick(rng, moving))


def harder(options):
    """Simulated attacks beyond single prints: a hand that is cut out, and many photos of one palm."""
    rng, count = np.random.default_rng(options.on == "tuning"), options.clips // 10
    hands, rooms = _halved(options, _by_label(photos_of("studio-palms"))), find_photos(DATA / "scenes")
    people = _by_label(photos_of("casia", range(1, 101) if options.on == "tuning" else range(101, 302)))
    attacks = {
        "cut out, and bent before a room": (
            clips.cut_out(_read(_pick(rng, _pick(rng, hands))), _read(_pick(rng, rooms)), rng)
            for _ in range(count)
        ),
        "all photos of a casia palm in a row": people[:count],
    }
    rows = (
        [name, count, sum(watch_frames(PALM, clip).live for clip in some)] for name, some in attacks.items()
    )
    print_table("Harder simulated attacks on a palm", ["clip", "clips", "passed"], rows)


def faces(options):
    """Simulated attacks with photos of faces."""
    fei = _fei(options)

    def turn_of_another(rng, victim):
        return [_read(path) for path in _pick(rng, [each for each in fei if victim not in each])[:7]]

    _attack(options, FACE, [fei, _halved(options, _by_label(photos_of("london")))], turn_of_another)


def real(options):
    """Real movement, at several frame rates and with every choice of the frames that are dropped."""
    rows = []
    for name, (start, end) in MOVING.items():
        for step in (1, 2, 3, 6):
            ways = [_video()[start + skip : end : step] for skip in range(step)]
            ends = [_decided(PALM, way) for frames in ways for way in (frames, frames[::-1])]
            seconds = [f"{count * step / RATE:.1f}" for count in ends if count]
            rows.append([name, RATE // step, f"{len(seconds)} of {len(ends)}", max(seconds, default="")])
    print_table("hand2.mp4, forwards and backwards", ["stretch", "frames/s", "live", "latest, s"], rows)
    turns = [[_read(path) for path in paths[:7]] for paths in _fei(options)]
    others = {
        "fei, seven steps of a turn": (FACE, turns),
        "fei, only from the middle step on": (FACE, [turn[3:] for turn in turns]),
        "hand2.mp4, a hand held still": (PALM, [_video()[start:end] for start, end in STILL]),
        "hand.mp4, the back of a hand": (PALM, [DATA / "hand-videos" / "hand.mp4"]),
    }
    rows = (
        [name, f"{sum(watch_frames(pipeline, each).live for each in sources)} of {len(sources)}"]
        for name, (pipeline, sources) in others.items()
    )
    print_table("Other real frames", ["frames", "live"], rows)


def replays(options):
    """Whether a mark survives a new encoding and lost frames, and differs from those of other takes."""
    takes = [(PALM, _video()[start:end][::way]) for way in (1, -1) for start, end in MOVING.values()]
    takes += [(FACE, [_read(path) for path in paths[:7]]) for paths in _fei(options)]
    changes = {
        "JPEG at quality 40": lambda frames: [encode_image(each, quality=40) for each in frames],
        "three quarters of the size": lambda frames: [cv2.resize(f, None, fx=0.75, fy=0.75) for f in frames],
        "every third frame lost, from the first": lambda frames: [f for at, f in enumerate(frames) if at % 3],
    }
    changes["the first two frames lost"] = lambda frames: frames[2:]
    marks, rows = [watch_frames(*take).mark for take in takes], []
    for name, change in changes.items():
        again = [watch_frames(pipeline, change(frames)).mark for pipeline, frames in takes]
        known = [repeats(new, [old]) for new, old in zip(again, marks, strict=True) if new and old]
        rows.append([name, f"{sum(known)} of {len(known)}"])
    for name, others in (("hand2.mp4", marks[: len(MOVING)]), ("fei", marks[2 * len(MOVING) :])):
        known = [repeats(one, [other]) for one, other in combinations(others, 2)]
        rows.append([f"pairs of different takes in {name}", f"{sum(known)} of {len(known)}"])
    people = _by_label(photos_of("casia-tune"))[:60]
    marks = [[_mark_of(path) for path in paths] for paths in people]
    known = [repeats(one, [other]) for own in marks for one, other in combinations(filter(None, own), 2)]
    rows.append(["pairs of photos of one casia palm, each for a stream", f"{sum(known)} of {len(known)}"])
    print_table("Live streams that count as a replay", ["second stream", "replays"], rows)


def speed(options):
    """Frames a second on one core. A new attempt starts after each decision, so decisions count too."""
    rng = np.random.default_rng(0)
    turns = [[_read(path) for path in paths[:7]] for paths in _fei(options)[:10]]
    streams = {
        "hand2.mp4, all of it": (PALM, list(map(Picture, _video()))),
        "the same as JPEGs": (PALM, [encode_image(frame, quality=80) for frame in _video()]),
        "a bent picture of a hand": (PALM, list(clips.bent(_video()[0], rng, 200))),
        "somebody moves, with no hand in view": (PALM, [frame for turn in turns for frame in turn]),
        "nothing moves": (PALM, [turns[0][0]] * 100),
        "a tilted picture of a face": (FACE, list(clips.tilted(turns[0][3], rng, 200))),
        "fei, a decision every few frames": (FACE, [frame for turn in turns for frame in turn]),
    }
    with on_cores(1):
        rows = [[name, round(max(_rate(*stream) for _ in range(2)))] for name, stream in streams.items()]
    print_table("Frames in a second of one core", ["stream", "frames"], rows)


def _attack(options, pipeline, sets, real_movement):
    """Count the clips that pass. A swap passes if it is live, and one of its probes is from the photo."""

    def attempt(kind, number):
        rng = np.random.default_rng([options.on == "tuning", number])
        first, second, *_ = rng.permutation(_pick(rng, sets[number // len(KINDS) % len(sets)]))
        photo, is_photo = _read(first), [True] * clips.FRAMES
        if kind == "two photos cut together":
            frames = clips.cut_together(photo, _read(second), rng)
        elif kind == "swapped with real movement":
            frames, is_photo = _swapped(pipeline, photo, real_movement(rng, first), rng)
        else:
            frames = getattr(clips, kind)(photo, rng)
        evidence = watch_frames(pipeline, frames)
        numbers = (int(probe.region.name.removeprefix("frame ")) for probe in evidence.probes)
        return bool(evidence.probes), evidence.live and any(is_photo[at - 1] for at in numbers)

    def row(at, kind):
        numbers = np.arange(at, options.clips, len(KINDS))
        usable, passed = np.array([attempt(kind, number) for number in numbers]).T
        return kind, len(numbers), usable.sum(), passed.sum(), numbers[passed]

    header = ["clip", "clips", "with a usable frame", "passed", "which"]
    print_table(f"Simulated attacks on a {pipeline.modality}", header, starmap(row, enumerate(KINDS)))


def _swapped(pipeline, photo, moving, rng):
    """Put a photo just where the real hand or face is: before, after, or in place of some of its frames."""
    search = TRAITS[pipeline.modality].search
    photo = np.dstack([photo] * 3) if photo.ndim == 2 else photo
    own, others = search(photo), [search(frame) for frame in moving]
    if own and others[0] and own.side != others[0].side:
        own = search(photo := photo[:, ::-1].copy())

    def placed(at):
        view = similarity(own.anchors, others[at].anchors) if own and others[at] else np.eye(2, 3)
        return cv2.warpAffine(photo, view, moving[at].shape[1::-1], borderMode=cv2.BORDER_REPLICATE)

    real = [(at, False) for at in range(len(moving))]
    order = _pick(
        rng,
        [
            [(0, True)] * 3 + real,
            [*real[: (cut := rng.integers(2, len(real)))], *[(cut, True)] * 3],
            [(at, at % 3 == cut % 3) for at, _ in real],
        ],
    )
    return [placed(at) if is_photo else moving[at] for at, is_photo in order], [each for _, each in order]


def _mark_of(path):
    follower = Follower(PALM)
    return make_mark([view] * 3, follower.trait) if isinstance(view := follower.see(path), View) else b""


def _decided(pipeline, frames):
    """Return how many frames it took to show life, or 0."""
    watch = Watch(pipeline)
    count = next((at for at, frame in enumerate(frames, 1) if watch.see(frame).step == "done"), len(frames))
    return count * watch.finish().live


def _rate(pipeline, frames):
    watch, start = Watch(pipeline), time.process_time()
    for frame in frames:
        watch.see(frame)
        watch = Watch(pipeline) if watch.evidence else watch
    return len(frames) / (time.process_time() - start)


@cache
def _video():
    return [frame.pixels for frame in read_frames(DATA / "hand-videos" / "hand2.mp4")]


def _fei(options):
    people = _by_label(photos_of("fei", range(1, 41) if options.on == "tuning" else range(41, 101)))
    return [sorted(paths, key=lambda path: int(path.stem)) for paths in people]


def _by_label(photos):
    groups = {}
    for photo in photos:
        groups.setdefault(photo.label, []).append(photo.path)
    return [paths for paths in groups.values() if len(paths) > 1]


def _halved(options, people):
    return people[: len(people) // 2] if options.on == "tuning" else people[len(people) // 2 :]


def _pick(rng, choices):
    return choices[rng.integers(len(choices))]


def _read(path):
    return read_photo(path, max_side=640).pixels


if __name__ == "__main__":
    cv2.setNumThreads(1)
    run_parts(__doc__, palms, faces, harder, real, replays, speed, clips=1000, on="others")
