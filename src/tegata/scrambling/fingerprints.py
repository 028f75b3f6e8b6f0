"""Tie a header to its pixels: exactly by a digest, and through lossy re-saving by the means of some tiles."""

import hashlib

import numpy as np

from tegata._support.arrays import Pixels
from tegata.images import to_grey
from tegata.scrambling.cipher import as_blocks

_SAMPLES = 64
_TILE = 8  # Pixels. JPEG keeps the mean of such a tile best.

# The means' error as a share of their contrast. Another pattern inverts half the blocks: 1 or more.
_TOLERANCE = 0.4
_ROUNDING = 1.0  # Grey levels.


def digest_of(pixels: Pixels) -> str:
    """Return the start of the SHA-256 of the pixels."""
    return hashlib.sha256(np.ascontiguousarray(pixels).data).hexdigest()[:32]


def tile_means(pixels: Pixels, block: int) -> str:
    """Return the mean grey levels of a few small tiles, spread evenly over a scrambled image."""
    height, width = pixels.shape[:2]
    side = max(1, min(block, _TILE, height // _TILE, width // _TILE))
    rows, columns = height // side, width // side
    places = divmod(np.arange(_SAMPLES) * rows * columns // _SAMPLES, columns)
    tiles = as_blocks(pixels[: rows * side, : columns * side], side)[places]
    grey = to_grey(tiles.reshape(_SAMPLES, side**2, *pixels.shape[2:]))
    return bytes((grey.sum(axis=1) // side**2).tolist()).hex()


def resembles(pixels: Pixels, block: int, means: str) -> bool:
    """Tell whether these pixels gave those `tile_means`, give or take lossy compression."""
    expected, found = (
        np.frombuffer(bytes.fromhex(each), np.uint8) - 127.5 for each in (means, tile_means(pixels, block))
    )
    if expected.shape != found.shape:
        return False
    error, contrast = np.sqrt(np.mean(np.square([found - expected, expected]), axis=1))
    return bool(error <= _ROUNDING + _TOLERANCE * contrast)
