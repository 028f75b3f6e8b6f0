"""What a gallery tells of its people."""

from dataclasses import dataclass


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
