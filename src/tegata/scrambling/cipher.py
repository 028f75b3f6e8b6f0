"""The EtC block cipher of Kitayama and Kiya (2018), section 3.1, with the channel shuffle for colour.

It hides little (docs/security.md). docs/formats.md fixes every step, and none may change.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Integers, Pixels
from tegata._support.defaults import DEFAULT_BLOCK
from tegata._support.parallel import map_parts
from tegata.errors import PhotoError, TegataError
from tegata.images import MAX_MEGAPIXELS
from tegata.keys import Key, KeyLike, read_key

PURPOSE = "etc"

MAX_BLOCK = 4096
"""Pixels."""

MAX_BLOCKS = 2**24
"""Enough for 16 megapixels in blocks of 1, and for any photo in blocks of 4."""

_CHANNEL_ORDERS = np.array(list(permutations(range(3))))
_SMALL_BLOCK = 64  # Up to this side, a table of where each byte goes is the quickest way to turn a block.
_PIXELS_AT_ONCE = 2**20


@dataclass(frozen=True, eq=False)
class Pattern:
    """What happens at each block of the scrambled image, counted row by row. All have shape (blocks,).

    Attributes:
        sources: The block of the plain image that goes here (the paper's K1).
        turns: One of the 8 rotations and flips of `turn` (K2).
        inverted: Whether p becomes 255 - p (K3).
        shuffles: One of the 6 orders of R, G and B.
    """

    sources: Integers
    turns: Integers
    inverted: Flags
    shuffles: Integers

    @classmethod
    def derive(cls, key: KeyLike, blocks: int, nonce: bytes = b"") -> Self:
        """Return the pattern that a key and a nonce give for this many blocks."""
        key = read_key(key, PURPOSE)
        return cls(
            _stable_order(_draw(key, "permutation", nonce, blocks, "<u8")),
            _draw(key, "turn", nonce, blocks, "u1") % 8,
            _draw(key, "inversion", nonce, blocks, "u1") % 2 == 1,
            _draw(key, "channels", nonce, blocks, "<u4") % 6,
        )


def scramble(pixels: Pixels, key: KeyLike, *, block: int = DEFAULT_BLOCK, nonce: bytes = b"") -> Pixels:
    """Scramble (height, width) grey or (height, width, 3) RGB pixels.

    Sides are first extended to whole blocks by repeating the last row and column. Images of one size with
    one key and nonce share a pattern, which keeps the distances between them and lets anyone reassemble them.
    """
    _check_pixels(pixels)
    height, width = padded_shape(pixels.shape[0], pixels.shape[1], block)
    if pixels.shape[:2] != (height, width):
        margins = [(0, height - pixels.shape[0]), (0, width - pixels.shape[1]), (0, 0)]
        pixels = np.pad(pixels, margins[: pixels.ndim], mode="edge")
    return _rearrange(pixels, _pattern(key, height * width // block**2, nonce), block, undo=False)


def unscramble(pixels: Pixels, key: KeyLike, *, block: int = DEFAULT_BLOCK, nonce: bytes = b"") -> Pixels:
    """Undo `scramble`, leaving its padding. Arrays have no header, so a wrong key goes unnoticed here."""
    _check_pixels(pixels)
    height, width = pixels.shape[:2]
    if (height, width) != padded_shape(height, width, block):
        raise PhotoError(f"{width}x{height} pixels are no whole blocks of {block}. Check the block size.")
    return _rearrange(pixels, _pattern(key, height * width // block**2, nonce), block, undo=True)


def check_block(block: int) -> None:
    """Raise unless this is a block size."""
    if not 1 <= block <= MAX_BLOCK:
        raise TegataError(f"there are no blocks of {block} pixels. Choose a size from 1 to {MAX_BLOCK}.")


def padded_shape(height: int, width: int, block: int) -> tuple[int, int]:
    """Return the height and width of the scrambled image, or raise if it would be past a limit."""
    check_block(block)
    rows, columns = -(-height // block), -(-width // block)
    if rows * columns > MAX_BLOCKS:
        raise PhotoError(f"it would be cut into more than {MAX_BLOCKS:,} blocks. Choose larger blocks.")
    if rows * columns * block**2 > MAX_MEGAPIXELS * 10**6:
        raise PhotoError(f"in whole blocks it has over {MAX_MEGAPIXELS} megapixels. Choose smaller blocks.")
    return rows * block, columns * block


def as_blocks(pixels: Pixels, block: int) -> Pixels:
    """View (height, width, ...) pixels as (rows, columns, block, block, ...)."""
    height, width, *channels = pixels.shape
    return pixels.reshape(height // block, block, width // block, block, *channels).swapaxes(1, 2)


def turn(blocks: NDArray[Any], code: int) -> NDArray[Any]:
    """Turn (n, block, block, ...) anticlockwise by `code` quarters; from 4 on, then mirror left to right."""
    turned = np.rot90(blocks, code % 4, axes=(1, 2))
    return turned[:, :, ::-1] if code >= 4 else turned


_last_patterns: WeakKeyDictionary[Key, Pattern] = WeakKeyDictionary()


def _pattern(key: KeyLike, blocks: int, nonce: bytes) -> Pattern:
    """Without a nonce, the next image is likely to need the same. It is secret, so it goes with its key."""
    if nonce:
        return Pattern.derive(key, blocks, nonce)
    pattern = _last_patterns.get(key := read_key(key, PURPOSE))
    if pattern is None or len(pattern.sources) != blocks:
        _last_patterns[key] = pattern = Pattern.derive(key, blocks)
    return pattern


def _rearrange(pixels: Pixels, pattern: Pattern, block: int, *, undo: bool) -> Pixels:
    """Move, turn, shuffle and invert, filling one part of the result at a time, which stays in the cache."""
    sources, masks = pattern.sources, pattern.inverted * np.uint8(255)
    kinds = pattern.turns * np.uint8(len(_CHANNEL_ORDERS))
    if pixels.ndim == 3:
        kinds += pattern.shuffles.astype(np.uint8)
    if undo:
        sources = np.empty_like(sources)
        sources[pattern.sources] = np.arange(len(sources))
        kinds, masks = kinds[sources], masks[sources]
    result, columns = np.empty(pixels.shape, np.uint8), pixels.shape[1] // block
    source, target = _block_lines(np.ascontiguousarray(pixels), block), _block_lines(result, block)

    def fill(part: slice) -> None:
        places = part.start + kinds[part].argsort(kind="stable")
        blocks, start = source[divmod(sources[places], columns)].view(np.uint8), 0
        for kind, count in enumerate(np.bincount(kinds[part]).tolist()):
            if count:
                alike, start = blocks[start : start + count], start + count
                alike[:] = _transformer((block, block, *pixels.shape[2:]), kind, undo)(alike)
        blocks ^= masks[places, None]
        target[divmod(places, columns)] = blocks.view(target.dtype)

    list(map_parts(fill, len(sources), max(1, _PIXELS_AT_ONCE // block**2)))
    return result


def _block_lines(pixels: Pixels, block: int) -> NDArray[np.void]:
    """View pixels as (rows, columns, block), with each line of a block as one item, to copy it quickly."""
    lines = pixels.reshape(len(pixels) // block, block, -1).view(f"V{block * pixels[0, 0].size}")
    return lines.swapaxes(1, 2)


@lru_cache(maxsize=128)
def _transformer(shape: tuple[int, ...], kind: int, undo: bool) -> Callable[[Pixels], Pixels]:
    """Return what turns and shuffles blocks of this shape, given as (n, bytes). A mirroring undoes itself."""
    code, shuffle = divmod(kind, len(_CHANNEL_ORDERS))
    channels = np.argsort(_CHANNEL_ORDERS[shuffle]) if undo else _CHANNEL_ORDERS[shuffle]

    def transform(blocks: NDArray[Any]) -> NDArray[Any]:
        turned = turn(blocks.reshape(-1, *shape), -code % 4 if undo and code < 4 else code)
        return (turned[..., channels] if len(shape) == 3 else turned).reshape(blocks.shape)

    if shape[0] > _SMALL_BLOCK:
        return transform
    order = transform(np.arange(math.prod(shape)))
    return lambda blocks: blocks.take(order, axis=1)


def _stable_order(values: Integers) -> Integers:
    """Sort stably. The quicker sort gives the same unless two values are equal, which is all but never."""
    order = np.argsort(values)
    return order if np.diff(values[order]).all() else np.argsort(values, kind="stable")


def _draw(key: Key, label: str, nonce: bytes, count: int, dtype: str) -> Integers:
    """Read unsigned integers from the AES-256-CTR keystream of one subkey."""
    stream = Cipher(algorithms.AES(key.derive(f"1/{label}", nonce)), modes.CTR(bytes(16))).encryptor()
    return np.frombuffer(stream.update(bytes(count * np.dtype(dtype).itemsize)), dtype)


def _check_pixels(pixels: Pixels) -> None:
    if pixels.dtype != np.uint8 or not pixels.size or not (pixels.ndim == 2 or pixels.shape[2:] == (3,)):
        raise PhotoError(
            f"an array of {pixels.dtype} with shape {pixels.shape} cannot be scrambled. "
            "Pass uint8 of shape (height, width) or (height, width, 3)."
        )
