"""The signs that a mark stays with the camera: it maps each pixel of one photo onto the same of the other.

Where the place of either region is unknown, such a mark is looked for on the same pixels of both regions.
That a pair does not stay with the camera is no sign of skin, since a photo may have been trimmed or turned.
"""

import numpy as np

from tegata._support.arrays import Flags, Floats, Points
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.pairs import TemplatePairs
from tegata.matching.poc.parameters import MARKS, POC
from tegata.matching.poc.pose import Poses, move


def camera_poses(pairs: TemplatePairs) -> tuple[Poses, Flags]:
    """Give the pose that a mark has, and whether the places of both regions are known."""
    (centre, edge), (probe_centre, probe_edge) = pairs.reference("place").T, pairs.probe("place").T
    known = (edge != 0) & (probe_edge != 0)
    poses = np.zeros((len(pairs), make_layout().terms.shape[1]), np.complex64)
    poses[known, :2] = np.c_[centre - probe_centre, edge - probe_edge][known] / probe_edge[known, None]
    return poses, known


def read_places(pairs: TemplatePairs, moves: Points) -> dict[str, Floats]:
    """Hold the grid's moves against a mark's. One that is tiled fits a tile further on too."""
    poses, known = camera_poses(pairs)
    drifts = moves - move(poses, make_layout().points)
    staying, turning = (
        known * np.interp(length(each), MARKS.with_camera, (1, 0))
        for each in (drifts, drifts - drifts.mean(axis=1, keepdims=True))
    )
    return {"with the camera": staying, "turns with the camera": turning}


def length(moves: Points) -> Floats:
    """Give the root mean square, in fine pixels."""
    return np.sqrt(np.square(np.abs(moves)).mean(axis=1)) * POC.fine.side
