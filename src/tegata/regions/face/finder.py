"""The stages from a photo to the eyes of its face: sweep, poll, align, judge."""

from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata.errors import PhotoError
from tegata.regions.absence import AbsenceError
from tegata.regions.face.alignment import align
from tegata.regions.face.eyes import settle_on_irises
from tegata.regions.face.judging import check_usable, is_silhouette
from tegata.regions.face.parameters import FACE
from tegata.regions.face.pose import Pose, Pyramid
from tegata.regions.face.sweeping import Ballot, poll, spans_to_search, sweep


@dataclass(frozen=True)
class Face:
    """Something that may be a face, with the evidence of the cascade and the alignment added up."""

    pose: Pose
    votes: int
    evidence: float

    def is_sure(self) -> bool:
        """Tell whether it has more votes than anything but a face has."""
        return self.votes >= FACE.sure_votes


def locate(pixels: Pixels) -> Floats:
    """Return the eyes of the one face in a photo, or raise a `PhotoError` that says what to change."""
    pyramid = Pyramid(pixels)
    faces = _distinct(_search(pyramid))
    if not faces:
        raise AbsenceError(
            "no face was found. Use an upright, well-lit photo in which one person looks at the camera."
        )
    largest, *others = sorted(faces, key=lambda face: -face.pose.span)
    if others and others[0].pose.span > FACE.rival_size * largest.pose.span:
        raise PhotoError("there is more than one face in the photo. Crop it to one person.")
    pose = settle_on_irises(pyramid, largest.pose)
    check_usable(pyramid, pose)
    return pose.anchors()


def _search(pyramid: Pyramid) -> list[Face]:
    """Look for ever smaller faces, until they would be too small to rival one that was found."""
    faces: list[Face] = []
    polled: list[Pose] = []
    for span in spans_to_search(pyramid):
        if any(span * FACE.sweep_step < FACE.rival_size * face.pose.span for face in faces if face.is_sure()):
            break
        for hit in sweep(pyramid, span):
            if any(hit.is_near(pose) for pose in polled):
                continue
            ballot = poll(pyramid, hit)
            polled += [hit, ballot.pose]
            if face := _confirm(pyramid, ballot):
                faces.append(face)
    return faces


def _confirm(pyramid: Pyramid, ballot: Ballot) -> Face | None:
    """Align what the cascade found, and return it if it still looks like a face."""
    if ballot.votes < FACE.min_votes:
        return None
    alignment = align(pyramid, ballot.pose)
    evidence = alignment.likeness + FACE.vote_weight * np.log(ballot.votes)
    face = Face(alignment.pose, ballot.votes, evidence)
    if evidence < FACE.min_evidence or (not face.is_sure() and is_silhouette(pyramid, face.pose)):
        return None
    return face


def _distinct(faces: list[Face]) -> list[Face]:
    """Keep the likeliest of those that overlap, and drop the doubtful where there is a far likelier one."""
    kept: list[Face] = []
    for face in sorted(faces, key=lambda face: -face.evidence):
        if kept and not face.is_sure() and face.evidence < kept[0].evidence - FACE.outclassed:
            break
        if not any(face.pose.overlaps(other.pose) for other in kept):
            kept.append(face)
    return kept
