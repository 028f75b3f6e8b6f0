"""What a gallery remembers of attempts, beside their events. It goes when its person or token does."""

import hashlib
import json
from typing import Any, Literal, NamedTuple

from tegata.gallery.contents import Contents
from tegata.gallery.names import as_read

PAGES = 64
"""Part of the format. Each takes some 50 bytes in the head."""


class Trace(NamedTuple):
    """The address of one value.

    Attributes:
        book: "attempts" holds counts of failures, and "streams" the marks of the streams that were accepted.
        kind: Whose it is: a person's, in any spelling, or a token's, for its searches or all its attempts.
    """

    book: Literal["attempts", "streams"]
    kind: Literal["person", "token", "terminal"]
    name: str


class Page(dict[str, Any]):
    """The values on the page of a trace, whose own is at `key`. Callers cannot aim at a page."""

    def __init__(self, contents: Contents, trace: Trace) -> None:
        digest = hashlib.sha256(
            f"{contents.sealer.gallery_id}/{trace.kind}/{as_read(trace.name)}".encode()
        ).digest()
        self._contents, self._note = contents, f"{trace.book}/{digest[0] % PAGES}"
        self.key = digest[1:9].hex()
        super().__init__(json.loads(contents.note(self._note) or b"{}"))

    def save(self) -> None:
        self._contents.set_note(self._note, json.dumps(self).encode() if self else None)


def traces_of(person: str) -> tuple[Trace, Trace]:
    """Return where a person's failures are counted, and where their streams are marked."""
    return Trace("attempts", "person", person), Trace("streams", "person", person)


def trace_notes(contents: Contents) -> list[str]:
    """Return the names of the notes that hold traces."""
    return [name for name in contents.state.notes if name.startswith(("attempts/", "streams/"))]


def forget(contents: Contents, *traces: Trace) -> None:
    for trace in traces:
        if (page := Page(contents, trace)).pop(page.key, None):
            page.save()
