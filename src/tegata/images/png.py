"""Write a large PNG ten times as fast as Pillow does, at about the same size, and read it back quickly."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from tegata._support.arrays import Pixels

LARGE = 4 * 10**6
"""Pixels from which this pays. Smaller images are left to Pillow, which packs them tighter."""

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COMMENT = b"comment\0"
_SUB, _UP = 1, 2  # The filters that are quick both to apply and to undo.
_BYTES_AT_ONCE = 2**20
_SAMPLING = 61  # One byte in so many chooses a row's filter. A prime keeps no step with blocks.


def encode_png(pixels: Pixels, comment: str) -> bytes:
    """Return the file for grey or RGB pixels."""
    from isal import isal_zlib

    height, width = pixels.shape[:2]
    parts = [_SIGNATURE]
    parts += _chunk(b"IHDR", struct.pack(">II5B", width, height, 8, 2 if pixels.ndim == 3 else 0, 0, 0, 0))
    if comment:
        parts += _chunk(b"tEXt", _COMMENT + comment.encode("latin-1"))
    compressor = isal_zlib.compressobj(1)
    for rows in _filtered(pixels.reshape(height, -1), pixels[0, 0].size):
        parts += _chunk(b"IDAT", compressor.compress(rows.data))
    return b"".join([*parts, *_chunk(b"IDAT", compressor.flush()), *_chunk(b"IEND", b"")])


def decode_png(content: bytes, width: int, height: int, channels: int) -> Pixels | None:
    """Return the pixels of a PNG of this size if it is just as `encode_png` writes them, or else None."""
    from isal import isal_zlib

    chunks = list(_chunks(memoryview(content)))
    header = memoryview(struct.pack(">II5B", width, height, 8, channels - 1, 0, 0, 0))
    if chunks[0] != (b"IHDR", header) or any(
        kind not in (b"tEXt", b"IDAT", b"IEND") for kind, _ in chunks[1:]
    ):
        return None
    rows, filled = np.empty((height, width * channels), np.uint8), 0
    inflater, pending, size = isal_zlib.decompressobj(), bytearray(), 1 + width * channels
    for data in (data for kind, data in chunks if kind == b"IDAT"):
        try:
            pending += inflater.decompress(data, (height - filled) * size + 1)
        except isal_zlib.error:  # type: ignore[misc]  # Its stubs call the class an instance.
            return None
        whole = len(pending) // size
        for at, line in enumerate(
            np.frombuffer(pending, np.uint8, whole * size).reshape(whole, size), filled
        ):
            if line[0] == _SUB:
                line[1:].reshape(-1, channels).cumsum(0, np.uint8, out=rows[at].reshape(-1, channels))
            elif line[0] == _UP:
                np.add(line[1:], rows[at - 1] if at else np.uint8(0), out=rows[at])
            else:
                return None
        filled, pending = filled + whole, pending[whole * size :]
        if filled == height and pending:
            return None
    shape = (height, width, 3) if channels == 3 else (height, width)
    return rows.reshape(shape) if filled == height and inflater.eof else None


def _chunks(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    at = len(_SIGNATURE)
    while at + 8 <= len(content):
        size, kind = struct.unpack_from(">I4s", content, at)
        yield kind, content[at + 8 : at + 8 + size]
        at += size + 12


def _filtered(rows: Pixels, channels: int) -> Iterator[Pixels]:
    """Yield strips of rows, each as its difference from the row above or, if smaller, from the left."""
    step = max(1, _BYTES_AT_ONCE // rows.shape[1])
    for start in range(0, len(rows), step):
        strip = rows[start : start + step]
        filtered = np.empty((len(strip), 1 + rows.shape[1]), np.uint8)
        kinds, changes = filtered[:, 0], filtered[:, 1:]
        changes[0] = strip[0] - rows[start - 1] if start else strip[0]
        np.subtract(strip[1:], strip[:-1], out=changes[1:])
        sideways = strip[:, channels::_SAMPLING] - strip[:, :-channels:_SAMPLING]
        from_left = _cost(sideways) < _cost(changes[:, channels::_SAMPLING])
        kinds[:] = np.where(from_left, _SUB, _UP)
        chosen = strip[from_left]
        changes[from_left, :channels] = chosen[:, :channels]
        changes[from_left, channels:] = chosen[:, channels:] - chosen[:, :-channels]
        yield filtered


def _cost(changes: Pixels) -> Pixels:
    return np.minimum(changes, -changes).sum(axis=1)


def _chunk(kind: bytes, content: bytes) -> list[bytes]:
    checksum = zlib.crc32(content, zlib.crc32(kind))
    return [struct.pack(">I4s", len(content), kind), content, struct.pack(">I", checksum)]
