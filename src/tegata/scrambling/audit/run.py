"""Show the owner of EtC images what anyone who holds them can see without the key."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Pixels
from tegata._support.files import PathLike, open_atomic
from tegata._support.parallel import Progress, map_parts, no_progress
from tegata.errors import PhotoError
from tegata.images import encode_image, read_photo
from tegata.images.folders import Failure, find_photos, map_photos
from tegata.scrambling import jobs
from tegata.scrambling.audit.jigsaw import SMALL_PUZZLE, Solution, solve
from tegata.scrambling.audit.posture import Posture
from tegata.scrambling.audit.seams import TREE_DIMENSIONS, guess_block, roughness
from tegata.scrambling.recognition import recognise


@dataclass(frozen=True)
class _Limits:
    """What bounds the time of an audit. Whoever holds the images need not keep to it."""

    blocks: int = 2**13
    """In one puzzle: 800x600 pixels in blocks of 8 are within it."""
    work: int = 2**38
    """Multiplications for comparing all the sides of one puzzle. Fewer images are consulted to keep to it."""
    images: int = 100
    """Consulted for one pattern. The solution then serves for all that share it."""
    pixels: int = 2**25
    """Consulted for one pattern."""
    effort: int = 2**14
    """Blocks, over all puzzles, after which no other is begun."""
    small_weight: int = 8
    """How often the blocks of a small puzzle count, since it gets several thorough attempts."""


_LIMITS = _Limits()
_PIXELS_AT_ONCE = 2**18
_ROUGH = 2.0  # A seam with a larger `roughness` is taken to be wrong.
_ROUGH_LEFT = 0.03  # Right pictures have a few such seams too, where an edge runs along one.


@dataclass(frozen=True)
class Audit:
    """What was recovered. The first count is the sum of the other counts and the failed images.

    Attributes:
        images: How many the folder holds.
        whole: Reassembled so that the seams vanish, up to an overall turn, flip or inversion.
        partial: Reassembled with seams left. Parts of the picture may well be recognisable.
        untried: Too large for the audit, or beyond its time. That is no sign of safety.
        plain: With neither a header nor a grid of blocks, so probably not scrambled at all.
        failed: Those that could not be read.
        out: The folder with a grey picture for each whole or partial image.
    """

    images: int
    whole: int
    partial: int
    untried: int
    plain: int
    failed: tuple[Failure, ...]
    out: str


class _Kind(NamedTuple):
    """Images of one kind share a pattern. Without a header that is a guess, and `pattern` is empty."""

    height: int
    width: int
    block: int | None
    pattern: str

    @property
    def blocks(self) -> int:
        return self.height * self.width // (self.block or 1) ** 2


def audit(folder: PathLike, out: PathLike = "tegata-audit", *, progress: Progress = no_progress) -> Audit:
    """Reassemble the EtC images below `folder`, with no key, into the same tree below `out`."""
    photos = find_photos(folder)
    outputs = jobs.plan(Path(folder), Path(out), ".png")
    jobs.refuse_header_files(list(outputs.values()))
    kinds: dict[_Kind, list[Path]] = defaultdict(list)
    failed = []
    for photo, outcome in zip(photos, map_photos(_classify, photos, progress), strict=True):
        if isinstance(outcome, Failure):
            failed.append(outcome)
        else:
            kinds[outcome].append(photo)
    plain = sum(len(kinds.pop(kind)) for kind in list(kinds) if kind.block is None)
    scrambled = len(photos) - len(failed) - plain
    verdicts: dict[Path, bool] = {}
    for group, solution, posture, whole in _solve_all(kinds):
        for photo, content in zip(group, _draw(group, solution, posture), strict=True):
            with open_atomic(outputs[photo]) as file:
                file.write(content)
            verdicts[photo] = whole
            progress("Reassembling", len(verdicts), scrambled)
    counts = Counter(verdicts.values())
    return Audit(
        len(photos), counts[True], counts[False], scrambled - len(verdicts), plain, tuple(failed), str(out)
    )


def reassemble(scrambled: Pixels, block: int) -> tuple[Solution, bool]:
    """Solve (images, height, width) grey images of one pattern, and tell if the seams have vanished."""
    solution = solve(scrambled, block)
    before, after = (roughness(each, block) > _ROUGH for each in (scrambled, solution.apply(scrambled)))
    # Where a random order shows few seams, as in noise or in blocks of 1, their absence proves nothing.
    return solution, not before.size or bool(before.mean() > 0.25 and after.mean() <= _ROUGH_LEFT)


def _classify(photo: Path) -> _Kind:
    picture = read_photo(photo)
    height, width = picture.pixels.shape[:2]
    try:
        scrambled = recognise(picture)
    except PhotoError:  # A bad header stops no one.
        scrambled = None
    if scrambled is None:
        return _Kind(height, width, guess_block(_mean_of_channels(picture.pixels)), "")
    header = scrambled.header
    return _Kind(height, width, header.block, f"{header.key_id}/{header.nonce}")


def _solve_all(kinds: dict[_Kind, list[Path]]) -> Iterator[tuple[Sequence[Path], Solution, Posture, bool]]:
    """Take the largest groups first, then the smallest images. An image may get a second, final answer."""
    puzzles = sorted(kinds.items(), key=lambda item: (-len(item[1]), item[0].blocks))
    effort = 0
    for kind, group in puzzles:
        sample = _sample(kind, group)
        if not kind.block or not sample or effort >= _LIMITS.effort:
            continue
        effort += kind.blocks * (_LIMITS.small_weight if kind.blocks <= SMALL_PUZZLE else 1)
        scrambled = np.stack([_read_grey(photo) for photo in sample])
        solution, whole = reassemble(scrambled, kind.block)
        yield group, solution, Posture.guess(solution.apply(scrambled), scrambled.shape[1:]), whole
        if not whole and not kind.pattern and len(group) > 1:  # They may not share a pattern after all.
            puzzles.extend((kind, [photo]) for photo in group)


def _draw(group: Sequence[Path], solution: Solution, posture: Posture) -> Iterator[bytes]:
    """Yield the PNG of each image, reassembled. Many small ones take no longer to move than one."""

    def draw(part: slice) -> list[bytes]:
        images = solution.apply(np.stack([_read_grey(photo) for photo in group[part]]))
        return [encode_image(posture.apply(image)) for image in images]

    step = max(1, _PIXELS_AT_ONCE // (solution.layout.size * solution.block**2))
    return chain.from_iterable(map_parts(draw, len(group), step))


def _sample(kind: _Kind, group: Sequence[Path]) -> Sequence[Path]:
    """Return as many of the images as the limits allow, spread over the group."""
    if kind.blocks > _LIMITS.blocks:
        return []
    block = kind.block or 1
    work = (4 * kind.blocks) * (16 * kind.blocks) * block
    affordable = max(_LIMITS.work // work, TREE_DIMENSIONS // block)
    count = min(len(group), _LIMITS.images, affordable, _LIMITS.pixels // (kind.height * kind.width))
    return [group[index * len(group) // count] for index in range(count)]


def _read_grey(photo: Path) -> Pixels:
    return _mean_of_channels(read_photo(photo).pixels)


def _mean_of_channels(pixels: Pixels) -> Pixels:
    """Return the one grey that the channel shuffle leaves as it is."""
    return pixels if pixels.ndim == 2 else ((pixels.sum(axis=2, dtype=np.uint16) + 1) // 3).astype(np.uint8)
