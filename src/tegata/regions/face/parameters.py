"""The tuned constants of the face finder, from the tuning sets (london, orl, yale-b).

A *span* is the distance between the eyes.
"""

from dataclasses import dataclass

from tegata.regions.framing import Framing

FACE_FRAMING = Framing(size=128, span=56, height=44, margin=32, version=1)


@dataclass(frozen=True)
class FaceParameters:
    """Each constant with its unit and its reason."""

    # Detecting
    window_span: float = 9.2
    """Pixels: the span of a face that fills the cascade's window."""
    window_drop: float = 0.3
    """Spans by which the centre of that window lies below the eyes."""
    window_shading: int = 13
    """Pixels of the window: what varies more slowly than this is shading."""
    stride: int = 2
    """One window in this many is tried. A face passes in several that lie side by side."""
    max_span: float = 0.65
    """Share of the photo's shorter side: in a tighter shot, brows or mouth are missing."""
    min_span: float = 16
    """Pixels: a smaller face has too little detail to align or match."""
    min_span_share: float = 0.02
    """Share of the photo's longer side. It bounds the time spent on a photo without a face."""
    sweep_step: float = 1.2
    """Ratio between the sizes that are swept, about what the cascade tolerates."""
    sweep_tilts: tuple[float, ...] = (0, -22, 22)
    """Degrees. The cascade tolerates about 12 either way."""
    overhang: float = 0.8
    """Spans added to the photo's width and height, as the window is wider than a tight head shot."""
    poll_reach: float = 0.35
    """Spans around a hit within which windows vote."""
    poll_zooms: tuple[float, ...] = (0.8, 0.9, 1, 1.11, 1.25)
    """Sizes of the voting windows, relative to the hit."""
    poll_tilts: tuple[float, ...] = (-16, -8, 0, 8, 16)
    """Degrees from the hit, likewise."""
    poll_rounds: tuple[int, ...] = (5, 12, 18)
    """Votes that a hit needs for each further round."""

    # Aligning
    align_reach: float = 0.2
    """Spans by which the vote may miss the eyes."""
    align_zooms: tuple[float, ...] = (0.77, 0.84, 0.92, 1, 1.09, 1.19, 1.3, 1.42)
    """Sizes relative to the vote, which is vaguer about size than about anything else."""
    align_tilts: tuple[float, ...] = (-10, -5, 0, 5, 10)
    """Degrees from the vote."""
    shift_cost: float = 1.0
    """Likeness lost per squared span away from the vote. It keeps the eyes off the brows."""
    turn_cost: float = 1.2
    """The same per squared radian of tilt, and per squared log of size."""
    align_softness: float = 0.015
    """Likeness below the best at which a pose counts 1/e as much in the mean."""
    symmetry_weight: float = 0.3
    """Against 1 for the drawing. It is low because light from the side and a turned head both spoil it."""
    black: float = 12
    """Levels added before taking logarithms, so that noise in the dark is no feature."""

    # The drawing
    drawing_span: int = 20
    """Pixels: enough for brows, eyes, nose and mouth, too few for what differs between people."""
    drawing_shading: float = 0.2
    """Spans: what a blur of this sigma leaves is lighting."""
    drawing_contrast: float = 0.3
    """Spans: the sigma of the neighbourhood within which contrast is made even."""
    faint: float = 0.02
    """Log brightness: fainter detail is not raised to full contrast."""
    glare: float = 0.3
    """Log brightness above the skin's at which walls, teeth and reflections are clipped."""

    # Eyes
    eye_span: int = 50
    """Pixels: an iris is then about eight wide."""
    eye_blur: float = 0.6
    """Pixels. More would lose the thin rim of a pale iris."""
    iris_radius: float = 0.082
    """Spans: a little under the usual 6 mm in 63, or dark lashes pass for an iris."""
    faint_slope: float = 0.008
    """Log brightness per pixel: gentler slopes have little say."""
    eye_slack: float = 0.035
    """Spans between an iris and a tried pose's eye: half a step of the search."""
    edge_weight: float = 0.6
    """Of upright edges, against 1 for the roundness of an iris."""
    edge_box: tuple[float, float] = (0.14, 0.06)
    """Spans: half the width and height of an eye's opening."""
    eye_doubt: float = 0.045
    """Spans: the sigma of an aligned eye's distance from its iris."""
    eye_softness: float = 0.03
    """Roundness below the best at which a place counts 1/e as much in the mean."""

    # Judging
    min_votes: int = 26
    """Windows. Most faces get over 100, and textures seldom this many."""
    sure_votes: int = 80
    """Windows: more than anything but a face got."""
    vote_weight: float = 0.35
    """Evidence is the likeness plus this times the log of the votes."""
    min_evidence: float = 2.25
    """Most faces have over 3, and those behind large, glinting glasses about this much."""
    outclassed: float = 0.3
    """Evidence below the best at which a doubtful face is no rival."""
    rival_size: float = 0.6
    """Share of the largest face's span from which another is of like size."""
    silhouette: float = 0.29
    """Log brightness by which both cheeks of a real face never outshine its nose."""
    min_brightness: float = 12
    """Levels: the mean of a face in which little but noise is left."""


FACE = FaceParameters()
