"""Try one mask after another until the matter is settled."""

from collections.abc import Iterator

from tegata._support.arrays import Pixels
from tegata.regions.palm.outline.doubt import doubt
from tegata.regions.palm.outline.hand import frame_hands
from tegata.regions.palm.outline.parameters import OUTLINE
from tegata.regions.palm.outline.segmentation import Scene, segment
from tegata.regions.palm.outline.sightings import Sighting, likeliest, one_per_place
from tegata.regions.palm.outline.tracing import trace
from tegata.regions.palm.outline.valleys import find_valleys


def find_outline(pixels: Pixels) -> Sighting | None:
    """Return the likeliest hand, if the photo shows little else."""
    scene = Scene(pixels)
    sightings: list[Sighting] = []
    for mask in segment(scene):
        if found := one_per_place(_hands_in(mask, scene)):
            if sum(sighting.is_likely() for sighting in found) > 1:
                return None
            sightings += found
            if (best := likeliest(sightings)).is_settled():
                break
    return best if sightings else None


def _hands_in(mask: Pixels, scene: Scene) -> Iterator[Sighting]:
    if not scene.is_explained_by(mask):
        return
    least_radius = OUTLINE.min_radius
    for outline in trace(mask):
        if outline.radius < least_radius:
            return
        for hand in frame_hands(outline, find_valleys(outline)):
            if (amount := doubt(hand, scene)) < OUTLINE.max_doubt and scene.is_explained_by(outline.mask):
                least_radius = max(least_radius, OUTLINE.rival_size * outline.radius)
                yield Sighting(hand, amount, hand.palm.zoomed(scene.zoom))
