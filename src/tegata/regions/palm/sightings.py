"""Weigh what different masks say about where the hand is."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tegata.regions.palm.hand import Axes, Hand
from tegata.regions.palm.parameters import PALM


class Sighting(NamedTuple):
    """A hand as one mask shows it, or several that agree.

    Attributes:
        hand: In the pixels of the mask.
        doubt: About the log of the odds against it.
        axes: Those of its palm, in the pixels of the photo.
        plain: Whether the photo shows little but this hand.
        weak: Whether only edges show it, where they may be those of mortar, veins or the like.
        masks: How many show it.
    """

    hand: Hand
    doubt: float
    axes: Axes
    plain: bool
    weak: bool
    masks: int = 1

    def is_likely(self) -> bool:
        """Tell whether this will do, if nothing better turns up."""
        if self.weak and self.masks <= PALM.quorum:  # One web of lines misleads several masks alike.
            return self.doubt < PALM.sure_doubt
        if self.plain:
            return self.doubt < PALM.plain_doubt
        return self.doubt < (PALM.fair_doubt if self.masks > 1 else PALM.sure_doubt)

    def is_settled(self) -> bool:
        """On a plain background one clean mask is enough, or two fair ones. In clutter, more must agree."""
        sure = self.doubt < PALM.sure_doubt
        if self.plain:
            return sure or (self.masks > 1 and self.doubt < PALM.fair_doubt)
        return sure and self.masks >= PALM.quorum

    def overlaps(self, other: "Sighting") -> bool:
        """Tell whether two regions are too close to be on different hands."""
        return abs(self.axes.centre - other.axes.centre) < PALM.rival_distance * abs(other.axes.across)

    def rivals(self, best: "Sighting") -> bool:
        """Tell whether this is a second hand, which may as well be the one that was meant."""
        as_large = abs(self.axes.across) > PALM.rival_size * abs(best.axes.across)
        return as_large and self.doubt < PALM.rival_doubt and not self.overlaps(best)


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
        [other for other in sightings if one.axes.distance(other.axes) < PALM.agreement] for one in sightings
    )
    return min(map(_pooled, pools), key=lambda pool: pool.doubt)


def _pooled(sightings: Sequence[Sighting]) -> Sighting:
    odds = np.exp([-sighting.doubt for sighting in sightings])
    origin, across = odds @ np.array([sighting.axes for sighting in sightings]) / odds.sum()
    clearest = min(sightings, key=lambda sighting: sighting.doubt)
    return clearest._replace(
        doubt=-np.log(odds.sum()),
        axes=Axes(origin, across),
        weak=all(sighting.weak for sighting in sightings),
        masks=len(sightings),
    )
