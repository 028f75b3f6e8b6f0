"""Where a gallery keeps counts of failed attempts, which go when their person does."""

import hashlib
import json
from typing import Literal, NamedTuple

from tegata.gallery.contents import Contents

PAGES = 64
"""Part of the format. Each takes some 50 bytes in the head."""


class Subject(NamedTuple):
    """Whose attempts are counted: a name in NFC, or the id of a token."""

    kind: Literal["person", "token"]
    name: str


class Count(NamedTuple):
    failures: int = 0
    last: float = 0


def clear(contents: Contents, subject: Subject) -> None:
    """Erase a count, after a success or with its subject."""
    note, key = locate(contents, subject)
    if (page := load(contents, note)).pop(key, None):
        save(contents, note, page)


def locate(contents: Contents, subject: Subject) -> tuple[str, str]:
    """Return the page's note and the key on it. Callers cannot aim at a page, and `rekey` moves nothing."""
    digest = hashlib.sha256("/".join([contents.sealer.gallery_id, *subject]).encode()).digest()
    return f"attempts/{digest[0] % PAGES}", digest[1:9].hex()


def load(contents: Contents, note: str) -> dict[str, Count]:
    return {key: Count(*count) for key, count in json.loads(contents.note(note) or b"{}").items()}


def save(contents: Contents, note: str, page: dict[str, Count]) -> None:
    contents.set_note(note, json.dumps(page).encode() if page else None)
