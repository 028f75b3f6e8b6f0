"""Enrol, verify and identify people, in a store whose host can read none of it."""

from tegata.gallery.gallery import Gallery, Probe
from tegata.gallery.results import Enrolment, FolderEnrolment, Identification, Member, Refusal

__all__ = ["Enrolment", "FolderEnrolment", "Gallery", "Identification", "Member", "Probe", "Refusal"]
