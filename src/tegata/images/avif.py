"""Read an AVIF's crop box (ISO/IEC 14496-12, `clap`), which neither Pillow nor OpenCV applies."""

import struct
from collections.abc import Iterator


def crop_box(content: bytes, width: int, height: int) -> tuple[int, int, int, int] | None:
    """Return the left, top, right and bottom of what is to be shown, before any turn, if a box is given."""
    try:
        numbers = struct.unpack(">4IiIiI", _main_properties(memoryview(content))[b"clap"])
        across, down, right, lower = (numbers[at] / numbers[at + 1] for at in range(0, 8, 2))
    except (LookupError, struct.error, ZeroDivisionError):
        return None
    left, top = round(right + (width - across) / 2), round(lower + (height - down) / 2)
    box = left, top, left + round(across), top + round(down)
    return box if 0 <= box[0] < box[2] <= width and 0 <= box[1] < box[3] <= height else None


def _main_properties(content: memoryview) -> dict[bytes, memoryview]:
    """Return those of the main picture, which may differ from a thumbnail's."""
    meta = dict(_boxes(dict(_boxes(content))[b"meta"][4:]))
    main, tables = int.from_bytes(meta[b"pitm"][4:]), dict(_boxes(meta[b"iprp"]))
    properties, links = list(_boxes(tables[b"ipco"])), tables[b"ipma"]
    id_size, link_size, at = 4 if links[0] else 2, 2 if links[3] & 1 else 1, 8
    while int.from_bytes(links[at : at + id_size]) != main:
        at += id_size + 1 + links[at + id_size] * link_size
    places = (at + id_size + 1 + link * link_size for link in range(links[at + id_size]))
    numbers = (int.from_bytes(links[at : at + link_size]) % 2 ** (8 * link_size - 1) for at in places)
    return dict(properties[number - 1] for number in numbers if number)


def _boxes(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    while len(content) >= 8:
        size, kind = struct.unpack_from(">I4s", content)
        start, size = (16, int.from_bytes(content[8:16])) if size == 1 else (8, size or len(content))
        yield kind, content[start:size]
        content = content[max(size, start) :]
