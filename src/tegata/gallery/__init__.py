"""Enrol, verify and identify people, in a store whose host can read none of it."""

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
