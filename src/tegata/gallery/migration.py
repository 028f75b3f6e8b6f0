"""What is left of gallery format 1: where it shelved a name, and its records.

A gallery in that format is read as it is. The first transaction that writes to it also moves its people to
their new shelves, so the change is made whole or not at all. Its records are never rewritten.
"""

import json
import struct

from tegata.gallery.names import folded

_PLACING = struct.Struct("<I4d")  # the framing's version, and x and y of both anchors


def shelved_as(person: str, gallery_format: int) -> str:
    """Return the form of a name that decides its shelf."""
    return person if gallery_format == 1 else folded(person)


def upgraded_record(record: bytes) -> bytes:
    """Return a record of either format in today's."""
    if record.startswith(b"{"):
        return record
    (version, *anchors), grey = _PLACING.unpack_from(record), record[_PLACING.size :]
    facts = {"framing": version, "anchors": [anchors[:2], anchors[2:]], "grey_bytes": len(grey)}
    return json.dumps(facts).encode() + b"\n" + grey
