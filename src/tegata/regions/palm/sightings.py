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
        masks: How many show it.
    """

    hand: Hand
    doubt: float
    axes: Axes
    masks: int = 1

    def rivals(self, best: "Sighting") -> bool:
        """Tell whether this is a second hand, which may as well be the one that was meant."""
        return (
            self.doubt < SETTINGS.rival_doubt
            and abs(self.axes.across) > SETTINGS.rival_size * abs(best.axes.across)
            and best.axes.distance(self.axes) > SETTINGS.rival_distance
        )


def likeliest(sightings: Sequence[Sighting]) -> Sighting:
    """Pool the sightings that agree with each other, and return the pool with the best odds."""
    pools = (
        [other for other in sightings if one.axes.distance(other.axes) < SETTINGS.agreement] for one in sightings
    )
    return min(map(_pooled, pools), key=lambda pool: pool.doubt)


def _pooled(sightings: Sequence[Sighting]) -> Sighting:
    odds = np.exp([-sighting.doubt for sighting in sightings])
    origin, across = odds @ np.array([sighting.axes for sighting in sightings]) / odds.sum()
    return Sighting(sightings[odds.argmax()].hand, -np.log(odds.sum()), Axes(origin, across), len(sightings))
