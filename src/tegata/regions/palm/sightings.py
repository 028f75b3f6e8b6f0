"""Weigh what different masks say about where the hand is."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tegata.regions.palm.hand import Axes, Hand
from tegata.regions.palm.settings import SETTINGS


class Sighting(NamedTuple):
    """A hand as one mask shows it, or several that agree.

    Attributes:
        hand: In the pixels of the mask.
        doubt: About the log of the odds against it.
        axes: Those of its palm, in the pixels of the photo.
        plain: Whether the background is.
        masks: How many show it.
    """

    hand: Hand
    doubt: float
    axes: Axes
    plain: bool
    masks: int = 1

    def is_likely(self) -> bool:
        """Tell whether this will do, if nothing better turns up."""
        return self.doubt < (SETTINGS.plain_doubt if self.plain else SETTINGS.cluttered_doubt)

    def is_settled(self) -> bool:
        """On a plain background one clean mask is enough, or two fair ones. In clutter, more must agree."""
        sure = self.doubt < SETTINGS.sure_doubt
        if self.plain:
            return sure or (self.masks > 1 and self.is_likely())
        return sure and self.masks >= SETTINGS.quorum

    def rivals(self, best: "Sighting") -> bool:
        """Tell whether this is a second hand, which may as well be the one that was meant."""
        return (
            self.doubt < SETTINGS.rival_doubt
            and abs(self.axes.across) > SETTINGS.rival_size * abs(best.axes.across)
            and abs(self.axes.centre - best.axes.centre) > SETTINGS.rival_distance * abs(best.axes.across)
        )


def likeliest(sightings: Sequence[Sighting]) -> Sighting:
    """Pool the sightings that agree with each other, and return the pool with the best odds."""
    pools = (
        [other for other in sightings if one.axes.distance(other.axes) < SETTINGS.agreement]
        for one in sightings
    )
    return min(map(_pooled, pools), key=lambda pool: pool.doubt)


def _pooled(sightings: Sequence[Sighting]) -> Sighting:
    odds = np.exp([-sighting.doubt for sighting in sightings])
    origin, across = odds @ np.array([sighting.axes for sighting in sightings]) / odds.sum()
    clearest = sightings[odds.argmax()]
    return clearest._replace(doubt=-np.log(odds.sum()), axes=Axes(origin, across), masks=len(sightings))
