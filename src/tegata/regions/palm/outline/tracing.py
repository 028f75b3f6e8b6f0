"""Trace what may be hands in a mask."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from cv2.typing import Point

from tegata._support.arrays import Flags, Pixels, Points
from tegata.regions.palm.outline.parameters import OUTLINE
from tegata.regions.sampling import sample, within


@dataclass(frozen=True, eq=False)
class Outline:
    """A blob of a mask, and a place in it that may be a palm.

    Attributes:
        mask: 1 on the blob and 0 elsewhere.
        contours: Its outer edge and those of its holes, such as the gap between fingers whose tips touch.
        centre: That of a disc which just fits inside it.
        radius: That of the disc, in pixels.
    """

    mask: Pixels
    contours: list[Points]
    centre: complex
    radius: float

    def sees(self, points: Points) -> Flags:
        """Tell which points lie within the photo."""
        return within(self.mask, points)

    def covers(self, points: Points) -> Flags:
        """Tell which points lie on the blob."""
        return self.sees(points) & (sample(self.mask, points) > 0)


def trace(mask: Pixels) -> Iterator[Outline]:
    """Yield the thickest places of a 0/1 mask, the thickest first."""
    solid = _without_specks(mask)
    framed = cv2.copyMakeBorder(solid, 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    depth = cv2.distanceTransform(framed, cv2.DIST_L2, 5)[1:-1, 1:-1]
    peaks = depth * (depth >= cv2.dilate(depth, np.ones((9, 9), np.uint8)))
    traced: list[Outline] = []
    for _ in range(OUTLINE.max_palms):
        _, radius, _, centre = cv2.minMaxLoc(peaks)
        if radius < OUTLINE.min_radius:
            return
        same = next((outline for outline in traced if outline.mask[centre[1], centre[0]]), None)
        blob, contours = (same.mask, same.contours) if same else _blob_at(solid, centre)
        traced.append(Outline(blob, contours, complex(*centre), radius))
        yield traced[-1]
        cv2.circle(peaks, centre, int(radius), 0, cv2.FILLED)


def _blob_at(mask: Pixels, point: Point) -> tuple[Pixels, list[Points]]:
    blob = (cv2.floodFill(mask.copy(), None, point, 2)[1] == 2).view(np.uint8)
    contours, _ = cv2.findContours(blob, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    return blob, [contour[:, 0] @ np.array([1, 1j]) for contour in contours]


def _without_specks(mask: Pixels) -> Pixels:
    """Fill the small holes that creases, moles and glints leave."""
    contours, _ = cv2.findContours(mask, cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)
    specks = [c for c in contours if len(c) < OUTLINE.max_speck and cv2.contourArea(c, oriented=True) > 0]
    return np.asarray(cv2.drawContours(mask.copy(), specks, -1, 1, cv2.FILLED))
