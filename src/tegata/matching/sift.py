"""Sparse correspondences by SIFT (Lowe 2004), matched as the paper's script does with VLFeat."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Pixels
from tegata._support.compiling import kernel
from tegata.errors import PhotoError
from tegata.matching.distinctness import require_distinct
from tegata.matching.points.correspondences import SIDE, Batch
from tegata.matching.points.matcher import PointwiseMatcher, TemplateArray
from tegata.matching.texture import Scale, Textures
from tegata.matching.vectors.nearest import LARGEST, Candidates, Queries, find_nearest


@dataclass(frozen=True)
class SiftParameters:
    """How keypoints are found, described and matched.

    Attributes:
        contrast: OpenCV's form of the paper's PeakThresh of 1.
        edge: The paper's edge threshold.
        ratio: The paper's test: the runner-up's squared distance is more than this times the best one's.
        keypoints: How many of the strongest are kept. The time of a pair grows with the square of it.
        widening: Descriptors cover this many times the usual area's side, as palm lines look alike up close.
        shrinking: Descriptors are divided by this, so that their products fit 16 bits.
        fewest: A region with fewer keypoints is refused, as its count would mean nothing.
        scale: Of the texture in which keypoints are found.
        smoothing: Pixels. Without this blur, OpenCV's doubled first octave finds keypoints in the noise.
    """

    contrast: float = 3 / 255
    edge: float = 10
    ratio: float = 1.3
    keypoints: int = 160
    widening: float = 1.5
    shrinking: int = 3
    fewest: int = 16
    scale: Scale = Scale(side=SIDE, shading=8, contrast=8)
    smoothing: float = 1


SIFT = SiftParameters()

TEMPLATE = np.dtype(
    [
        ("size", "<i8"),
        ("points", "<f4", (SIFT.keypoints, 2)),
        ("descriptors", np.int8, (SIFT.keypoints, 128)),
    ]
)


class SiftMatcher(PointwiseMatcher):
    """Gives each keypoint of the reference its nearest in the probe, if no other is nearly as near."""

    name = "sift"
    version = 2
    template_type = TEMPLATE

    def template(self, region: Pixels) -> TemplateArray:
        require_distinct(textures := Textures(region))
        smooth = cv2.GaussianBlur(textures.at(SIFT.scale).astype(np.float32), (0, 0), SIFT.smoothing)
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
        template["descriptors"][: len(keypoints)] = np.minimum(np.rint(descriptors / SIFT.shrinking), LARGEST)
        return template

    def warm(self) -> None:
        noise = np.random.default_rng(0).integers(0, 24, TEMPLATE["descriptors"].shape)
        template = np.array((SIFT.keypoints, 0, noise), TEMPLATE)
        self.score([template], self.references([template] * 2, "ab"), self.score_names[:1])

    def _locate(self, probes: Sequence[TemplateArray], references: NDArray[np.void]) -> Iterator[Batch]:
        sizes, positions = (
            references["size"].clip(0, SIFT.keypoints),
            references["points"].copy().view(np.complex64)[..., 0],
        )
        descriptors = references["descriptors"].copy().reshape(positions.size, -1)
        queries = Queries.of(descriptors[:, None], np.arange(positions.size))
        lengths, present = _squared_lengths(descriptors), (np.arange(SIFT.keypoints) < sizes[:, None]).ravel()
        for probe in probes:
            # |a - b|^2 = |a|^2 - 2 (a.b - |b|^2 / 2), so the nearest has the highest product plus offset.
            own = probe["descriptors"][: probe["size"]].copy()
            best, runner_up, partners = find_nearest(
                queries, Candidates.of(own, -(_squared_lengths(own) // 2))
            )
            kept = present & (SIFT.ratio * (lengths - 2 * best) < lengths - 2 * runner_up)
            listed = np.flatnonzero(kept)
            found = probe["points"].view(np.complex64)[partners[listed], 0]
            yield Batch.gather(
                kept.reshape(positions.shape), positions.take(listed), found, True, sizes, len(own)
            )


@kernel
def _squared_lengths(descriptors: NDArray[np.int8]) -> NDArray[np.int32]:
    lengths = np.empty(len(descriptors), np.int32)
    for row in range(len(descriptors)):
        total = np.int32(0)
        for at in range(descriptors.shape[1]):
            total = np.int32(total + descriptors[row, at] * descriptors[row, at])
        lengths[row] = total
    return lengths
