"""What a gallery answers."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from tegata.arrays import Floats


@dataclass(frozen=True)
class Identification:
    """Whose photo it is. It is true exactly when someone was found.

    Attributes:
        person: The best match, or None for nobody.
        score: The best score, or None in an empty gallery.
        threshold: The lowest score that is accepted, which grows with the gallery.
        others: Who else reaches the threshold, best first, as when one palm was forced under two names.
    """

    person: str | None
    score: float | None
    threshold: float
    others: tuple[str, ...] = ()

    @classmethod
    def from_scores(cls, people: Sequence[str], scores: Floats, threshold: float) -> Self:
        """Rank those who reach the threshold, given one score or more and whose each is."""
        ranked = sorted((-scores[at], people[at]) for at in np.flatnonzero(scores >= threshold).tolist())
        names = tuple(dict.fromkeys(person for _, person in ranked))
        return cls(names[0] if names else None, float(scores.max()), threshold, names[1:])

    def __bool__(self) -> bool:
        return self.person is not None


@dataclass(frozen=True)
class Member:
    """An enrolled person, and how many samples they have."""

    person: str
    samples: int


@dataclass(frozen=True)
class Enrolment(Member):
    """A person after an enrolment, and how many of their samples it added."""

    added: int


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
