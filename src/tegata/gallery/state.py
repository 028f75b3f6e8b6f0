"""The root of a gallery's tree of rows, which every transaction reads first."""

import json
from dataclasses import dataclass, field
from typing import Any, Self

from tegata.errors import GalleryError
from tegata.gallery.sealing import Sealer
from tegata.gallery.store import Head, Transaction

FORMAT = 2
SHELVES = 1024
"""Among which people are spread by the keyed hash of their folded name."""


@dataclass
class State:
    """The sealed body of the head.

    Attributes:
        settings: The `Pipeline.settings` of the first enrolment.
        derivation: The `Pipeline.identity` of the stored templates and sketches.
        samples: How many there are in all.
        stamp: New with every change of people or templates.
        shelves: The id of each shelf's rows, or "" for an empty shelf.
        outdated: The shelves whose templates and sketches a rebuild has yet to derive.
        notes: The id of each note's row, by its name.
        faces: The samples are cropped faces, though the settings say palm.
        calibration: The `OwnCalibration.document` that the gallery decides by, if it has one.
        format: That of the head, which is not sealed but is bound to its body.
    """

    settings: dict[str, Any]
    derivation: str
    samples: int = 0
    stamp: str = ""
    shelves: list[str] = field(default_factory=lambda: [""] * SHELVES)
    outdated: list[int] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    faces: bool = False
    calibration: dict[str, Any] | None = None
    format: int = FORMAT

    @classmethod
    def open(cls, head: Head, sealer: Sealer) -> Self:
        return cls(**json.loads(sealer.open(head.body, b"head/%d" % head.format)) | {"format": head.format})

    def seal(self, sealer: Sealer) -> Head:
        body = sealer.seal(json.dumps(vars(self)).encode(), b"head/%d" % self.format)
        return Head(sealer.gallery_id, self.format, sealer.key_id, body)


def known_head(transaction: Transaction) -> Head:
    """Return the head, or raise if it has a format that this version cannot read."""
    if not 1 <= (head := transaction.head()).format <= FORMAT:
        raise GalleryError(
            f"{transaction.name}: the gallery has format {head.format}. Upgrade Tegata to open it."
        )
    return head
