"""The stages from a photo to the landmarks of its palm: segment, trace, find valleys, frame, judge."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tegata.arrays import Floats, Pixels
from tegata.errors import PhotoError
from tegata.regions.palm.doubt import doubt
from tegata.regions.palm.hand import Axes, Hand, frame_hands
from tegata.regions.palm.outline import trace
from tegata.regions.palm.quality import check_in_view, check_legible
from tegata.regions.palm.segmentation import Scene, segment
from tegata.regions.palm.settings import PALM_FRAMING, SETTINGS
from tegata.regions.palm.valleys import find_valleys


class Sighting(NamedTuple):
    """A hand in one mask, the doubt that it is one, and the axes of its palm in the photo."""

    hand: Hand
    doubt: float
    axes: Axes


def find_palm(pixels: Pixels) -> Floats:
    """Return the landmarks of the one palm in a grey or RGB photo, for `PALM_FRAMING`.

    Raises:
        PhotoError: There is no open hand, or more than one, or its palm cannot be read.
    """
    sightings = _search(pixels)
    if not sightings:
        raise PhotoError(
            "no open hand was found; show one palm, sharp and with the fingers apart, on a plain background"
        )
    best, agreeing = _likeliest(sightings)
    if any(_rivals(other, best) for other in sightings):
        raise PhotoError("there is more than one hand in the photo; show one palm at a time")
    check_in_view(best.hand, abs(best.axes.across))
    landmarks = np.median([sighting.axes.landmarks() for sighting in agreeing], axis=0)
    check_legible(PALM_FRAMING.cut(pixels, landmarks))
    return np.asarray(landmarks)


def _search(pixels: Pixels) -> list[Sighting]:
    """Try one mask after another until the matter is settled; look closer only if no hand was likely."""
    sightings: list[Sighting] = []
    for side in SETTINGS.sides:
        scene = Scene(pixels, side)
        for mask in segment(scene):
            found = list(_hands_in(mask, scene))
            sightings += found
            if found and _settled(sightings, scene):
                return sightings
        if scene.zoom == 1 or any(sighting.doubt < SETTINGS.likely_doubt for sighting in sightings):
            break
    return sightings


def _hands_in(mask: Pixels, scene: Scene) -> Iterator[Sighting]:
    least_radius = SETTINGS.min_radius
    for outline in trace(mask):
        if outline.radius < least_radius:
            return
        valleys = find_valleys(outline)
        for hand in frame_hands(outline, valleys):
            if (amount := doubt(hand, scene)) < SETTINGS.max_doubt:
                least_radius = max(least_radius, SETTINGS.rival_size * outline.radius)
                yield Sighting(hand, amount, hand.palm.zoomed(scene.zoom))


def _settled(sightings: list[Sighting], scene: Scene) -> bool:
    """On a plain background one good mask is enough. Otherwise several must agree."""
    best, agreeing = _likeliest(sightings)
    mask = best.hand.outline.mask
    if mask.shape == scene.grey.shape and scene.is_plain_around(mask):
        return best.doubt < (SETTINGS.sure_doubt if len(agreeing) == 1 else SETTINGS.likely_doubt)
    return best.doubt < SETTINGS.sure_doubt and len(agreeing) >= SETTINGS.quorum


def _likeliest(sightings: list[Sighting]) -> tuple[Sighting, list[Sighting]]:
    """Return the sighting with the most support, and those that agree with it, itself included."""

    def agreeing(one: Sighting) -> list[Sighting]:
        return [other for other in sightings if one.axes.distance(other.axes) < SETTINGS.agreement]

    best = max(sightings, key=lambda one: sum(np.exp(-other.doubt) for other in agreeing(one)))
    near = agreeing(best)
    return min(near, key=lambda one: one.doubt), near


def _rivals(other: Sighting, best: Sighting) -> bool:
    """Tell whether a sighting is a second hand, as likely to be the one meant."""
    span = abs(best.axes.across)
    return (
        other.doubt < best.doubt + SETTINGS.rival_doubt
        and abs(other.axes.across) > SETTINGS.rival_size * span
        and other.axes.distance(best.axes) > 1.3
    )
