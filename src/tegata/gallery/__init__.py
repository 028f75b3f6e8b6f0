"""Enrol, verify and identify people, in a store whose host can read none of it.

What reads or matches photos is imported only when it is used, as that takes longer than listing or removing.
"""

from typing import TYPE_CHECKING

from tegata.gallery.events import Event
from tegata.gallery.gallery import Gallery
from tegata.gallery.results import (
    Backup,
    Dossier,
    Enrolment,
    EnrolmentFailure,
    FolderEnrolment,
    Member,
    Restoration,
)

if TYPE_CHECKING:
    from tegata.pipeline import Identification, Probe

__all__ = [
    "Backup",
    "Dossier",
    "Enrolment",
    "EnrolmentFailure",
    "Event",
    "FolderEnrolment",
    "Gallery",
    "Identification",
    "Member",
    "Probe",
    "Restoration",
]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from tegata import pipeline

    return getattr(pipeline, name)
