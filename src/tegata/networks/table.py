"""The pretrained networks: Google's, from the wheel of MediaPipe, under the Apache License 2.0.

The repository holds no weights. `hatch_build.py` reads this table, so it imports the standard library only.
"""

from pathlib import Path
from typing import NamedTuple

SOURCE = "mediapipe==0.10.21"
"""The last release whose wheel holds the networks."""

FOLDER = Path(__file__).parent / "weights"


class Shipped(NamedTuple):
    """A file that the build copies into `FOLDER`: its path in the source, and its pinned hash."""

    member: str
    sha256: str

    @property
    def path(self) -> Path:
        """Where it lies in an installation."""
        return FOLDER / self.member.rpartition("/")[2]


class Network(NamedTuple):
    """A network that looks at one square RGB image.

    Attributes:
        file: Its graph and weights.
        side: Pixels of that image.
        black: The input that stands for level 0. Level 255 is 1.
        grids: For a detector, the cells a side and the anchors a cell of each grid that it answers on.
    """

    file: Shipped
    side: int
    black: float = 0
    grids: tuple[tuple[int, int], ...] = ()


def _module(name: str, sha256: str) -> Shipped:
    return Shipped(f"mediapipe/modules/{name}.tflite", sha256)


LICENCE = Shipped(
    "mediapipe-0.10.21.dist-info/LICENSE", "8707eef0533987efc5b155d64761eeb6e20793f50b9bd1a68dad1cf4719d0ed8"
)

PALM_DETECTOR = Network(
    _module(
        "palm_detection/palm_detection_full",
        "1b14e9422c6ad006cde6581a46c8b90dd573c07ab7f3934b5589e7cea3f89a54",
    ),
    side=192,
    grids=((24, 2), (12, 6)),
)
"""Its points are the wrist, the four knuckles from the index on, and two joints of the thumb."""

HAND_LANDMARKS = Network(
    _module(
        "hand_landmark/hand_landmark_full", "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3"
    ),
    side=224,
)
"""Gives 21 (x, y, z) in its pixels, the chances of a hand and of a right one, and 21 (x, y, z) in metres."""

FACE_DETECTOR = Network(
    _module(
        "face_detection/face_detection_short_range",
        "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8",
    ),
    side=128,
    black=-1,
    grids=((16, 2), (8, 6)),
)
"""Its points are the two eyes, the nose, the mouth and the two ears."""

FAR_FACE_DETECTOR = Network(
    _module(
        "face_detection/face_detection_full_range_sparse",
        "2c3728e6da56f21e21a320433396fb06d40d9088f2247c05e5635a688d45dfe1",
    ),
    side=192,
    black=-1,
    grids=((48, 1),),
)
"""The same for faces that are small in the photo."""

FACE_MESH = Network(
    _module(
        "face_landmark/face_landmark", "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814"
    ),
    side=192,
)
"""Gives 468 (x, y, z) in its pixels, and the log of the odds of a face."""

NETWORKS = (PALM_DETECTOR, HAND_LANDMARKS, FACE_DETECTOR, FAR_FACE_DETECTOR, FACE_MESH)
FILES = (LICENCE, *(network.file for network in NETWORKS))
