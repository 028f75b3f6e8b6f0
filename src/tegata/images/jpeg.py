"""Decode a JPEG that lacks its end marker, provided that it lacks nothing else."""

import io
import re

from PIL import Image, JpegImagePlugin

_SCAN, _END = b"\xff\xda", b"\xff\xd9"
# What a decoder would take for more picture: enough bits to get past the unseen blocks at an image's edge,
# also after any restart marker.
_NOISE = bytes(at * 151 % 255 for at in range(4096))
_FILLERS = [
    start + _NOISE + b"".join(bytes([0xFF, 0xD0 + (first + step) % 8]) + _NOISE for step in range(8))
    for start, first in ((b"\xfe", 0), (b"\x6d", 3), (b"\x95", 6))
]


def decode_unended(content: bytes, size: tuple[int, int]) -> Image.Image | None:
    """Return the image, reduced towards a size, or None if some of its data is missing.

    Given an end marker, libjpeg makes up whatever is missing. So this asks whether all scans have begun,
    and whether more data would change the picture.
    """
    content = content.removesuffix(b"\xff")
    if not _has_all_scans(content):
        return None
    image = _decode(content, size)
    pixels = image.tobytes()
    return image if all(_decode(content + each, size).tobytes() == pixels for each in _FILLERS) else None


def _has_all_scans(content: bytes) -> bool:
    """Tell whether each of the 64 coefficients of each colour gets its last bit."""
    header = JpegImagePlugin.JpegImageFile(file := io.BytesIO(content))
    finished = 0
    # A thumbnail has scans too. The picture's own begin where Pillow stops reading the header.
    for scan in re.compile(_SCAN).finditer(content, content.rfind(_SCAN, 0, file.tell())):
        colours = int.from_bytes(content[scan.end() + 2 : scan.end() + 3])
        at = scan.end() + 3 + 2 * colours
        first, last, bits = content[at : at + 3].ljust(3, b"\xff")
        if "progressive" not in header.info:
            finished += colours * 64
        elif bits % 16 == 0:
            finished += colours * (last - first + 1)
    return finished >= 64 * len(header.getbands())


def _decode(content: bytes, size: tuple[int, int]) -> Image.Image:
    image = JpegImagePlugin.JpegImageFile(io.BytesIO(content + _END))
    image.draft(None, size)
    image.load()
    return image
