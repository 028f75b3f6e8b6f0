"""Write a PNG up to ten times as fast as Pillow does, at about the same size, and read it back quickly."""

import struct
import zlib
from collections.abc import Iterator

import numpy as np

from tegata._support.arrays import Pixels
from tegata._support.parallel import map_parts

LARGE = 10**5
"""Pixels from which `decode_png` is quicker than Pillow."""

_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_COMMENT = b"comment\0"
_ZLIB_START, _LAST_BLOCK = b"\x78\x01", b"\x03\x00"  # The second is empty, and ends the stream.
_SUB, _UP = 1, 2  # The filters that are quick both to apply and to undo.
_BYTES_AT_ONCE = 2**20
_SAMPLING = 7  # One byte in so many chooses a row's filter. A prime keeps no step with blocks.


def encode_png(pixels: Pixels, comment: str) -> bytes:
    """Return the file for grey or RGB pixels."""
    from isal import isal_zlib

    height, width = pixels.shape[:2]
    parts = [_SIGNATURE]
    parts += _chunk(b"IHDR", struct.pack(">II5B", width, height, 8, 2 if pixels.ndim == 3 else 0, 0, 0, 0))
    if comment:
        parts += _chunk(b"tEXt", _COMMENT + comment.encode("latin-1"))
    rows, checksum, start = pixels.reshape(height, -1), 1, _ZLIB_START

    def deflate(strip: slice) -> tuple[Pixels, bytes]:
        """Each strip ends on a whole byte and refers to no other, so that they can be joined."""
        filtered = _filtered(rows, strip, pixels[0, 0].size)
        compressor = isal_zlib.compressobj(2, wbits=-isal_zlib.MAX_WBITS)
        return filtered, compressor.compress(filtered.data) + compressor.flush(isal_zlib.Z_SYNC_FLUSH)

    for filtered, deflated in map_parts(deflate, height, max(1, _BYTES_AT_ONCE // rows.shape[1])):
        parts += _chunk(b"IDAT", start + deflated)
        checksum, start = isal_zlib.adler32(filtered.data, checksum), b""
    return b"".join([*parts, *_chunk(b"IDAT", _LAST_BLOCK + checksum.to_bytes(4)), *_chunk(b"IEND", b"")])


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


def _filtered(rows: Pixels, part: slice, channels: int) -> Pixels:
    """Return some rows, each as its difference from the row above or, if smaller, from the left."""
    strip = rows[part]
    filtered = np.empty((len(strip), 1 + rows.shape[1]), np.uint8)
    kinds, changes = filtered[:, 0], filtered[:, 1:]
    changes[0] = strip[0] - rows[part.start - 1] if part.start else strip[0]
    np.subtract(strip[1:], strip[:-1], out=changes[1:])
    sideways = strip[:, channels::_SAMPLING] - strip[:, :-channels:_SAMPLING]
    from_left = _cost(sideways) < _cost(changes[:, channels::_SAMPLING])
    kinds[:] = np.where(from_left, _SUB, _UP)
    chosen = strip[from_left]
    changes[from_left, :channels] = chosen[:, :channels]
    changes[from_left, channels:] = chosen[:, channels:] - chosen[:, :-channels]
    return filtered


def _cost(changes: Pixels) -> Pixels:
    return np.minimum(changes, -changes).sum(axis=1)


def _chunk(kind: bytes, content: bytes) -> list[bytes]:
    checksum = zlib.crc32(content, zlib.crc32(kind))
    return [struct.pack(">I4s", len(content), kind), content, struct.pack(">I", checksum)]
