"""Find the valleys of an outline: the notches that point at the palm's centre."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from tegata._support.arrays import Floats, Integers, Points
from tegata.regions.palm.outline.parameters import OUTLINE
from tegata.regions.palm.outline.tracing import Outline


@dataclass(frozen=True, eq=False)
class Valley:
    """A notch in an outline.

    Attributes:
        bottom: Its point nearest to the palm's centre.
        web: The outline around that point, from part way up one side to part way up the other.
    """

    bottom: complex
    web: Points

    @cached_property
    def opening(self) -> complex:
        """The direction from its bottom to its mouth."""
        return complex((self.web[0] + self.web[-1]) / 2 - self.bottom)

    def floor(self, up: complex) -> complex:
        """Return its lowest point to a fraction of a pixel, given a vector of one span along the fingers."""
        depths = -(self.web / up).real
        weights = np.exp((depths - depths.max()) / OUTLINE.web_softness)
        return complex((weights * self.web).sum() / weights.sum())


def find_valleys(outline: Outline) -> list[Valley]:
    """Return the valleys around a palm, the nearest first."""
    valleys = [valley for contour in outline.contours for valley in _valleys_along(contour, outline)]
    return sorted(valleys, key=lambda valley: abs(valley.bottom - outline.centre))[: OUTLINE.max_valleys]


def _valleys_along(contour: Points, outline: Outline) -> Iterator[Valley]:
    """Walk both ways from each nearest point, and keep it if the sides rise steeply enough."""
    least_rise, full_rise = OUTLINE.valley_rise
    distances = np.abs(contour - outline.centre) / outline.radius
    if distances.min() > OUTLINE.valley_reach:
        return
    distances += 1e-9 * np.arange(len(contour))  # breaks ties
    cut_off = ~outline.sees(contour)
    for index in _minima(distances, reach=int(full_rise * outline.radius)):
        if cut_off[index] or distances[index] > OUTLINE.valley_reach:
            continue
        rises = distances - distances[index]
        stops = np.flatnonzero(cut_off | (rises > full_rise) | (rises < 0))
        if len(stops) < 2:
            continue
        after = np.searchsorted(stops, index)
        ends = stops[[after - 1, after % len(stops)]]
        web = contour.take(ends[0] + np.arange((ends[1] - ends[0]) % len(contour) + 1), mode="wrap")
        mouth = abs(web[0] - web[-1]) / outline.radius
        if rises[ends].min() > least_rise and mouth < OUTLINE.valley_flare * rises[ends].mean():
            yield Valley(complex(contour[index]), web)


def _minima(values: Floats, reach: int) -> Integers:
    """Return where a closed sequence is lowest within `reach` steps either way."""
    wrapped = values.take(np.arange(-reach, len(values) + reach), mode="wrap")
    lowest = cv2.erode(wrapped[None], np.ones((1, 2 * reach + 1), np.uint8))[0, reach:-reach]
    return np.flatnonzero(values == lowest)
