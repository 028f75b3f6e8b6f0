"""The root of a gallery's tree of rows, which every transaction reads first."""

import json
from dataclasses import dataclass, field
from typing import Self

from tegata.gallery.sealing import Sealer
from tegata.gallery.settings import Settings
from tegata.gallery.store import Head

FORMAT = 1
SHELVES = 1024
"""Among which people are spread by the keyed hash of their name. 100,000 samples put about 100 on each."""

_HEAD_PLACE = b"head/%d" % FORMAT


@dataclass
class State:
    """The sealed body of the head.

    Attributes:
        derivation: The `Settings.derivation` of the stored templates and sketches.
        samples: How many there are in all.
        stamp: New with every change of people or templates.
        shelves: The id of each shelf's rows, or "" for an empty shelf.
        notes: The id of each note's row, by its name.
    """

    settings: Settings
    derivation: str
    samples: int = 0
    stamp: str = ""
    shelves: list[str] = field(default_factory=lambda: [""] * SHELVES)
    notes: dict[str, str] = field(default_factory=dict)

    @classmethod
    def open(cls, head: Head, sealer: Sealer) -> Self:
        saved = json.loads(sealer.open(head.body, _HEAD_PLACE))
        return cls(**saved | {"settings": Settings.from_json(saved["settings"])})

    def seal(self, sealer: Sealer) -> Head:
        saved = json.dumps(vars(self) | {"settings": self.settings.to_json()})
        return Head(sealer.gallery_id, FORMAT, sealer.key_id, sealer.seal(saved.encode(), _HEAD_PLACE))
