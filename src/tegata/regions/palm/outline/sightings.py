"""Weigh what different masks say about where the hand is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tegata.regions.palm.axes import Axes
from tegata.regions.palm.outline.hand import Hand
from tegata.regions.palm.outline.parameters import OUTLINE


class Sighting(NamedTuple):
    """A hand as one mask shows it, or several that agree.

    Attributes:
        hand: In the pixels of the mask.
        doubt: About the log of the odds against it.
        axes: Those of its palm, in the pixels of the photo.
        masks: How many show it.
    """

    hand: Hand
    doubt: float
    axes: Axes
    masks: int = 1

    def is_settled(self) -> bool:
        """Tell whether other masks need not be tried: one clean mask is enough, or two fair ones."""
        return self.doubt < (OUTLINE.fair_doubt if self.masks > 1 else OUTLINE.sure_doubt)

    def is_likely(self) -> bool:
        """Tell whether this is a hand on the evidence of its outline alone."""
        return self.doubt < OUTLINE.plain_doubt

    def overlaps(self, other: "Sighting") -> bool:
        """Tell whether two regions are too close to be on different hands."""
        return abs(self.axes.centre - other.axes.centre) < OUTLINE.rival_distance * abs(other.axes.across)


def one_per_place(sightings: Iterable[Sighting]) -> list[Sighting]:
    """Keep the likeliest of those that overlap, so that a mask has one vote on each hand."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda sighting: sighting.doubt):
        if not any(map(sighting.overlaps, kept)):
            kept.append(sighting)
    return kept


def likeliest(sightings: Sequence[Sighting]) -> Sighting:
    """Pool the sightings that agree with each other, and return the pool with the best odds."""
    pools = (
        [other for other in sightings if one.axes.distance(other.axes) < OUTLINE.agreement]
        for one in sightings
    )
    return min(map(_pooled, pools), key=lambda pool: pool.doubt)


def _pooled(sightings: Sequence[Sighting]) -> Sighting:
    odds = np.exp([-sighting.doubt for sighting in sightings])
    origin, across = odds @ np.array([sighting.axes for sighting in sightings]) / odds.sum()
    clearest = min(sightings, key=lambda sighting: sighting.doubt)
    return clearest._replace(
        doubt=-np.log(odds.sum()),
        axes=Axes(origin, across),
        masks=len(sightings),
    )
