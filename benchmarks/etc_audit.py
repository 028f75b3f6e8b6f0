"""Measure how much of scrambled faces the audit's solver recovers without the key."""

import argparse
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from common import photos_of, print_table

from tegata.images import encode_image, read_photo, to_grey
from tegata.keys import Key
from tegata.regions.preparation import prepare_face
from tegata.scrambling import scramble
from tegata.scrambling.audit.run import reassemble

HEADER = ("images", "lighting", "pattern", "format", "exact", "right seams", "called whole", "seconds")


@dataclass(frozen=True)
class Case:
    """What the holder has: this many faces, under one pattern or each under its own."""

    images: int
    lighting: str
    shared: bool = True
    quality: int | None = None
    block: int = 8


CASES = (
    *(Case(images, lighting) for lighting in ("none", "corrected") for images in (20, 5, 2)),
    *(Case(20, lighting, quality=70) for lighting in ("none", "corrected")),
    *(Case(20, lighting, shared=False) for lighting in ("none", "corrected")),
)


def right_seams(solution, key: Key, nonce: bytes, shape: tuple[int, int]) -> float:
    """Return the share of seams whose blocks are true neighbours, rightly turned and inverted: 1 is exact."""

    def through(pixels):
        return solution.apply(
            scramble(pixels.astype(np.uint8), key, block=solution.block, nonce=nonce)[None]
        )[0]

    # Sent through cipher and solver, ramps tell where each pixel came from, and black whether it is inverted.
    signs = through(np.zeros(shape))
    ys, xs = ((through(ramp) ^ signs).astype(int) for ramp in np.indices(shape))
    right = []
    for y, x, sign in ((ys, xs, signs), (ys.T, xs.T, signs.T)):
        steps = np.abs(np.diff(y, axis=0)) + np.abs(np.diff(x, axis=0))
        joined = ((steps == 1) & (sign[1:] == sign[:-1]))[solution.block - 1 :: solution.block]
        right.extend(joined.reshape(-1, solution.block).all(axis=1))
    return float(np.mean(right))


def trial(regions: Sequence, case: Case, seed: int) -> Iterator[tuple[float, bool, float]]:
    """Scramble random faces under a new key. For each puzzle yield right seams, the verdict and seconds."""
    random = np.random.default_rng(seed)
    key = Key("etc", random.bytes(32))
    chosen = random.choice(len(regions), case.images, replace=False)
    faces = [prepare_face(regions[index], case.lighting) for index in chosen]
    for puzzle in [faces] if case.shared else [[face] for face in faces]:
        nonce = b"" if case.shared else random.bytes(16)
        scrambled = (scramble(face, key, block=case.block, nonce=nonce) for face in puzzle)
        held = np.stack([read_photo(encode_image(each, quality=case.quality)).pixels for each in scrambled])
        start = time.process_time()
        solution, whole = reassemble(held, case.block)
        seconds = time.process_time() - start
        yield right_seams(solution, key, nonce, puzzle[0].shape), whole, seconds


def measure(regions: Sequence, case: Case, trials: int) -> list[object]:
    """Return a row under `HEADER`. With patterns of their own, one trial holds a puzzle for each image."""
    seeds = range(trials if case.shared else 1)
    right, whole, seconds = np.array([each for seed in seeds for each in trial(regions, case, seed)]).T
    return [
        case.images,
        case.lighting,
        "shared" if case.shared else "per image",
        f"JPEG {case.quality}" if case.quality else "PNG",
        f"{np.sum(right == 1)} of {len(right)}",
        f"{right.mean():.0%}",
        f"{whole.sum():.0f} of {len(right)}",
        f"{seconds.mean():.2f}",
    ]


def report(name: str = "yale-b", trials: int = 20) -> None:
    """Print the table for a set of cropped faces."""
    regions = [to_grey(read_photo(each.path).pixels) for each in photos_of(name)]
    print_table(f"The audit on {name}", HEADER, (measure(regions, case, trials) for case in CASES))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("name", nargs="?", default="yale-b")
    parser.add_argument("--trials", type=int, default=20)
    report(**vars(parser.parse_args()))
