"""The tuned constants of the face finder, from fei, london, orl, yale-b and the training people of lfw.

A *span* is the distance between the eyes. *Evidence* is the log of the odds that the mesh's network gives.
"""

from dataclasses import dataclass

from tegata.regions.framing import Framing

FACE_FRAMING = Framing(size=128, span=56, height=44, margin=32, version=1)


@dataclass(frozen=True)
class FaceParameters:
    """Each constant with its unit and its reason."""

    # Searching
    padding: float = 1.25
    """Sides of the photo that the detector looks at first. It is surest of a face with room around it."""
    close_padding: float = 2
    """The same for a face that fills the frame."""
    near_size: float = 0.2
    """Share of that view from which the detector of near faces misses none."""
    tiled_side: int = 600
    """Pixels from which a photo can hold a usable face that is too small to be seen in the whole."""
    tile: float = 0.4
    """Share of the photo's side that is then looked at in one go, so that three a side overlap."""
    min_score: float = 0.5
    """The detector's chance of a face, as in MediaPipe."""
    sure_score: float = 0.82
    """The chance from which no other view is tried. A face that lies on its side seldom gets it."""
    same_face: float = 0.4
    """Sizes of a face within which another sighting is the same, if perhaps upside down."""
    most_boxes: int = 6
    """How many get a mesh in one round. It bounds the time spent on a pattern."""

    # The mesh
    mesh_padding: float = 1.5
    """Sizes of the face that its network expects to see."""
    hopeless_mesh: float = -10
    """Evidence below which a second look is wasted."""
    min_mesh: float = 3
    """Evidence that the likeliest of 200 hands stayed well below."""
    sure_mesh: float = 13
    """Evidence that 49 faces in 50 exceed."""
    eye_padding: float = 2.3
    """Widths of an eye that the iris's network expects to see."""

    # Choosing the subject
    central_bonus: float = 4
    """A face's prominence is its area, and so many times that besides if it lies in the photo's centre."""
    central: tuple[float, float] = (0.4, 1.2)
    """Sizes of the face, across and up, at which 1/e of that is left. A portrait has the head high up."""
    rival: float = 0.5
    """Share of the subject's prominence from which another face leaves it in doubt who is meant."""

    # Judging. Each triple gives the values at which a face is refused, gets advice, and is as good as any.
    brightness: tuple[float, float, float] = (12, 35, 70)
    """Levels of its brightest tenth. The darkest skin in good light has over 80."""
    span: tuple[float, float, float] = (9, 18, 40)
    """Pixels. At 10, half of the photos that would match no longer do."""
    sharpness: tuple[float, float, float] = (1.22, 1.44, 1.85)
    """Ratio of slopes. A blur whose sigma is a twentieth of a span gets advice, and twice that is refused."""
    sharpness_blurs: tuple[float, float] = (0.8, 2.5)
    """Fortieths of a span: the sigmas of its two scales. The finer still hides a sensor's noise."""
    shadow: float = 0.25
    """Share of that brightness below which a part of the face is hidden, by shade or by dark glasses."""
    overhang: float = 0.1
    """Spans by which eyes, brows or mouth may lie beyond the photo, as brows do in a tight crop."""


FACE = FaceParameters()
