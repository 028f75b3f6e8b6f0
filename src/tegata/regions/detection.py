"""What a finder saw in a photo."""

from dataclasses import dataclass

from tegata._support.arrays import Floats
from tegata._support.sides import Side


@dataclass(frozen=True, eq=False)
class Detection:
    """One palm or face. Points are (x, y) in the photo, and None stands for what the finder cannot tell.

    Attributes:
        anchors: (2, 2) the two points by which a `Framing` places the region.
        landmarks: (points, 2) all that were located, such as the joints of a hand.
        side: Which hand it looks like. A mirrored photo shows the other.
        quality: From 0 to 1. The lower it is, the likelier the photo fails to match.
        advice: How to take a better photo, if this one is worth a try as a probe but too poor to enrol.
    """

    anchors: Floats
    landmarks: Floats | None = None
    side: Side | None = None
    quality: float | None = None
    advice: str = ""
