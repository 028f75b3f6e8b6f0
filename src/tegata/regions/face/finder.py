"""The stages from a photo to the eyes of its subject: search, choose, judge, and find the irises."""

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.networks import load
from tegata.networks.table import FACE_DETECTOR, FACE_MESH, FAR_FACE_DETECTOR, IRIS
from tegata.regions.absence import AbsenceError
from tegata.regions.detection import Detection
from tegata.regions.face.judging import judge, measure
from tegata.regions.face.mesh import Mesh
from tegata.regions.face.search import search


def find_face(pixels: Pixels) -> Detection:
    """Find the subject's face in a grey or RGB photo. Its irises are the anchors of `FACE_FRAMING`.

    Raises:
        PhotoError: There is no face, or no clear subject among several, or the face is of no use.
    """
    face = find_subject(pixels)
    quality, advice = judge(measure(pixels, face))
    return Detection(face.irises(pixels), face.landmarks(), quality=quality, advice=advice)


def find_subject(pixels: Pixels) -> Mesh:
    """Return the face that a photo was taken of, however poor it is."""
    faces = search(pixels)
    if not faces:
        raise AbsenceError(
            "no face was found. Use a sharp, well-lit photo in which one person looks at the camera."
        )
    if len(faces) > 1:
        raise PhotoError("there is more than one face in the photo. Crop it to one person.")
    return faces[0]


def warm() -> None:
    """Load the networks."""
    load(FACE_DETECTOR, FAR_FACE_DETECTOR, FACE_MESH, IRIS)
