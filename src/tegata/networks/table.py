"""The pretrained networks. All but one are Google's, from the wheel of MediaPipe, and come with Tegata.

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
    licence: str = "Apache-2.0"

    @property
    def path(self) -> Path:
        """Where it lies in an installation."""
        return FOLDER / self.member.rpartition("/")[2]


class Fetched(NamedTuple):
    """A file that is downloaded from its maker when it is first needed.

    Attributes:
        url: Where it lies, packed by bzip2 if the name says so.
        size: Bytes of that download.
        sha256: The pinned hash of the unpacked file.
        licence: Its terms.
        translator: The function, as "module:name", that makes a LiteRT model of it.
    """

    url: str
    size: int
    sha256: str
    licence: str
    translator: str


class Network(NamedTuple):
    """A network that looks at one square RGB image.

    Attributes:
        file: Its graph and weights.
        side: Pixels of that image.
        black: The input that stands for level 0. Level 255 is 1.
        grids: For a detector, the cells a side and the anchors a cell of each grid that it answers on.
        eyes: For an embedding, the distance between the eyes and their row, as shares of the side.
    """

    file: Shipped | Fetched
    side: int
    black: float = 0
    grids: tuple[tuple[int, int], ...] = ()
    eyes: tuple[float, float] = (0, 0)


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

QUICK_HAND_LANDMARKS = Network(
    _module(
        "hand_landmark/hand_landmark_lite", "048edd3645c9bf7397d19a9f6e3a42957d6e414c9bea6598030a2e9b624156e6"
    ),
    side=224,
)
"""The same in half the time, and less surely."""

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

IRIS = Network(
    _module(
        "iris_landmark/iris_landmark", "d1744d2a09c25f501d39eba4faff47e53ecca8852c5ce19bce8eeac39357521f"
    ),
    side=64,
)
"""For the eye on the left, gives 71 (x, y, z) around it in its pixels, and 5 of the iris, centre first."""

FACE_EMBEDDING = Network(
    Fetched(
        "https://github.com/davisking/dlib-models/raw/fd81b6308a6a73d4ce08859eb2f4b628a21e27a2/"
        "dlib_face_recognition_resnet_model_v1.dat.bz2",
        size=21_428_389,
        sha256="55533b28a95800a551ba546ba62fe69625c7e95a7061c338adffead08719da30",
        licence="CC0-1.0",
        translator="tegata.networks.resnet:translate",
    ),
    side=150,
    eyes=(0.356, 0.3),
)
"""Davis King's ResNet from dlib. Gives 128 numbers, which point the same way for photos of one person."""

NETWORKS = {
    "palm-detector": PALM_DETECTOR,
    "hand-landmarks": HAND_LANDMARKS,
    "quick-hand-landmarks": QUICK_HAND_LANDMARKS,
    "face-detector": FACE_DETECTOR,
    "far-face-detector": FAR_FACE_DETECTOR,
    "face-mesh": FACE_MESH,
    "iris": IRIS,
    "face-embedding": FACE_EMBEDDING,
}
FILES = (LICENCE, *(network.file for network in NETWORKS.values() if isinstance(network.file, Shipped)))
