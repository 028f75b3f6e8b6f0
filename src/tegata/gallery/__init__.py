"""Enrol, verify and identify people, in a store whose host can read none of it."""

from tegata.gallery.events import Event
from tegata.gallery.gallery import Gallery
from tegata.gallery.results import Enrolment, EnrolmentFailure, FolderEnrolment, Member
from tegata.pipeline import Identification, Probe

__all__ = [
    "Enrolment",
    "EnrolmentFailure",
    "Event",
    "FolderEnrolment",
    "Gallery",
    "Identification",
    "Member",
    "Probe",
]
