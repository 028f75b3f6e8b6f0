"""What a gallery tells of its people."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from tegata._support.sides import Side
from tegata.gallery.events import Event
from tegata.gallery.tokens import Grant

if TYPE_CHECKING:
    from tegata._support.arrays import Pixels


@dataclass(unsafe_hash=True)  # A frozen one takes three times as long to make, and a list has very many.
class Member:
    """An enrolled person, and how many samples they have."""

    person: str
    samples: int


@dataclass(unsafe_hash=True)
class Enrolment(Member):
    """A person after an enrolment, and how many of their samples it added.

    Attributes:
        other_hand: The side of a second hand that is new. Nothing can tell whether it is the same person's.
    """

    added: int
    other_hand: Side | None = None

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {name: value for name, value in vars(self).items() if value is not None}


@dataclass(frozen=True)
class EnrolmentFailure:
    """A person of a folder who was not enrolled, or None for a photo that is nobody's, and why."""

    person: str | None
    reason: str


@dataclass(frozen=True)
class FolderEnrolment:
    """What became of each person of a folder."""

    enrolled: list[Enrolment]
    failed: list[EnrolmentFailure]


@dataclass(frozen=True)
class HeldSample:
    """What is kept of one photo. None stands for what was not seen, or not recorded before format 2.

    Attributes:
        usable: False if today's matcher refuses it.
        landmarks: (x, y) of each, in the photo as it was read.
        anchors: Those that placed the crop.
        crop: The region with its margin, from which the template is derived.
    """

    id: str
    side: Side | None
    enrolled: str | None
    usable: bool
    quality: float | None
    landmarks: list[list[float]] | None
    anchors: list[list[float]] | None
    photo_size: tuple[int, int] | None
    crop: Pixels = field(repr=False, compare=False)


@dataclass(frozen=True)
class Dossier:
    """All that a gallery holds on one person.

    Attributes:
        failures: How many attempts under their name have failed in a row.
        streams: The marks, in base64, of the live attempts that let them in.
    """

    person: str
    samples: list[HeldSample]
    events: list[Event]
    failures: int
    streams: list[str]

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints: all but the crops."""
        samples = [
            {name: value for name, value in vars(each).items() if name != "crop"} for each in self.samples
        ]
        return vars(self) | {"samples": samples, "events": list(map(vars, self.events))}


@dataclass(frozen=True)
class Backup:
    """What a backup holds, and the id of the key that opens it, with the place where that key is now."""

    file: str
    people: int
    samples: int
    key_id: str
    key: str


@dataclass(frozen=True)
class Restoration:
    """A gallery after a restore.

    Attributes:
        brought_back: Who is in the backup, and was not in the gallery before.
        lost: Who was in the gallery, and is not in the backup.
        tokens: Those of the backup that are in force again, where no later state told of them.
    """

    gallery: str
    people: int
    brought_back: list[str]
    lost: list[str]
    tokens: list[Grant]
    key_id: str
    key: str
