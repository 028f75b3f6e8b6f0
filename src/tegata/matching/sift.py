"""Sparse correspondences by SIFT (Lowe 2004), matched as the paper's script does with VLFeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers, Pixels
from tegata._support.compiling import kernel
from tegata.errors import PhotoError
from tegata.matching.distinctness import DISTINCTNESS, require_distinct
from tegata.matching.points.correspondences import DX, DY, MATCHED, SIDE, Batch, X, Y
from tegata.matching.points.matcher import PointwiseMatcher, Template
from tegata.matching.texture import Scale, extract_texture
from tegata.matching.vectors.products import (
    Candidates,
    as_pairs,
    find_nearest,
    index_of,
    lay_out_all,
    similarity_of,
)


@dataclass(frozen=True)
class SiftParameters:
    """How keypoints are found, described and matched.

    Attributes:
        contrast: OpenCV's form of the paper's PeakThresh of 1.
        edge: The paper's edge threshold.
        ratio: The paper's test: the runner-up's squared distance is more than this times the best one's.
        keypoints: How many of the strongest are kept. The time of a pair grows with the square of it.
        widening: Descriptors cover this many times the usual area's side, as palm lines look alike up close.
        fewest: A region with fewer keypoints is refused, as its count would mean nothing.
        scale: Of the texture in which keypoints are found.
        smoothing: Pixels. Without this blur, OpenCV's doubled first octave finds keypoints in the noise.
    """

    contrast: float = 3 / 255
    edge: float = 10
    ratio: float = 1.3
    keypoints: int = 160
    widening: float = 1.5
    fewest: int = 16
    scale: Scale = Scale(side=SIDE, shading=8, contrast=8)
    smoothing: float = 1


SIFT = SiftParameters()

TEMPLATE = np.dtype(
    [
        ("size", "<i8"),
        ("points", "<f4", (SIFT.keypoints, 2)),
        ("descriptors", np.uint8, (SIFT.keypoints, 128)),
    ]
)


class SiftMatcher(PointwiseMatcher):
    """Gives each keypoint of the reference its nearest in the probe, if no other is nearly as near."""

    name = "sift"
    version = 1
    template_type = TEMPLATE

    def template(self, region: Pixels) -> Template:
        require_distinct(region, extract_texture(region, DISTINCTNESS.scale))
        smooth = cv2.GaussianBlur(
            extract_texture(region, SIFT.scale).astype(np.float32), (0, 0), SIFT.smoothing
        )
        image = np.rint(smooth + 128).astype(np.uint8)
        sift = cv2.SIFT.create(contrastThreshold=SIFT.contrast, edgeThreshold=SIFT.edge)
        found = sorted(sift.detect(image), key=lambda each: (-each.response, each.pt, each.angle))
        if len(found) < SIFT.fewest:
            raise PhotoError(
                "The region has too little texture for SIFT. Take a sharper photo in more light."
            )
        strongest = found[: SIFT.keypoints]
        for keypoint in strongest:
            keypoint.size *= SIFT.widening
        keypoints, descriptors = sift.compute(image, strongest)
        template = np.zeros((), TEMPLATE)
        template["size"] = len(keypoints)
        template["points"][: len(keypoints)] = [each.pt for each in keypoints]
        template["descriptors"][: len(keypoints)] = descriptors
        return template

    def warm(self) -> None:
        noise = np.random.default_rng(0).integers(0, 256, TEMPLATE["descriptors"].shape)
        template = np.array((SIFT.keypoints, 0, noise), TEMPLATE)
        self.score([template], self.references([template] * 2, "ab"), self.score_names[:1])

    def _locate(self, probes: Sequence[Template], references: NDArray[np.void]) -> Iterator[Batch]:
        sizes, positions = references["size"].clip(0, SIFT.keypoints), references["points"].copy()
        descriptors = as_pairs(references["descriptors"])
        lengths = _squared_lengths(descriptors.view(np.int16))
        for probe in probes:
            # |a - b|^2 = |a|^2 - 2 (a.b - |b|^2 / 2), so the nearest has the highest product plus offset.
            own = probe["descriptors"][: probe["size"]]
            candidates = lay_out_all(own, -(_squared_lengths(own.astype(np.int16)[None])[0] // 2))
            points, matches = _match(
                descriptors, lengths, positions, sizes, candidates, probe["points"].copy(), SIFT.ratio
            )
            yield Batch(points, matches, sizes, len(own))


def _squared_lengths(descriptors: NDArray[np.int16]) -> NDArray[np.int32]:
    return np.einsum("ijk,ijk->ij", descriptors, descriptors, dtype=np.int32)


@kernel
def _match(
    descriptors: NDArray[np.int32],
    lengths: NDArray[np.int32],
    positions: Floats,
    sizes: Integers,
    probe: Candidates,
    probe_positions: Floats,
    ratio: float,
) -> tuple[Floats, Integers]:
    """Give the `points` and `sizes` of a `Batch`."""
    points = np.zeros((len(sizes), 5, positions.shape[1]), np.float32)
    matches = np.zeros(len(sizes), np.intp)
    for reference, size in enumerate(sizes):
        found = find_nearest(descriptors[reference, :size], probe)
        for keypoint in range(size):
            best = lengths[reference, keypoint] - 2 * similarity_of(found[keypoint, 0])
            runner_up = lengths[reference, keypoint] - 2 * similarity_of(found[keypoint, 1])
            if ratio * best < runner_up:
                column, partner = matches[reference], index_of(found[keypoint, 0])
                x, y = positions[reference, keypoint, 0], positions[reference, keypoint, 1]
                points[reference, X, column], points[reference, DX, column] = (
                    x,
                    probe_positions[partner, 0] - x,
                )
                points[reference, Y, column], points[reference, DY, column] = (
                    y,
                    probe_positions[partner, 1] - y,
                )
                points[reference, MATCHED, column] = 1
                matches[reference] += 1
    return points, matches
