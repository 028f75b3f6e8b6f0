"""The stages from a photo to the anchors of its palm: segment, trace, find valleys, frame, judge."""

from collections.abc import Iterator

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError
from tegata.regions.absence import AbsenceError
from tegata.regions.detection import Detection
from tegata.regions.palm.doubt import doubt
from tegata.regions.palm.hand import frame_hands
from tegata.regions.palm.outline import trace
from tegata.regions.palm.parameters import PALM, PALM_FRAMING
from tegata.regions.palm.quality import check_in_view, check_legible
from tegata.regions.palm.segmentation import Guess, Scene, segment
from tegata.regions.palm.sightings import Sighting, likeliest, one_per_place
from tegata.regions.palm.valleys import find_valleys


def find_palm(pixels: Pixels) -> Detection:
    """Find the one palm in a grey or RGB photo, for `PALM_FRAMING`.

    Raises:
        PhotoError: There is no open hand, or more than one, or its palm cannot be read.
    """
    sightings, best = _search(pixels)
    if any(sighting.rivals(best) for sighting in sightings):
        raise PhotoError("there is more than one hand in the photo. Show one palm at a time.")
    check_in_view(best.hand, abs(best.axes.across))
    anchors = best.axes.anchors()
    check_legible(PALM_FRAMING.cut(pixels, anchors))
    return Detection(anchors)


def _search(pixels: Pixels) -> tuple[list[Sighting], Sighting]:
    """Try one mask after another until the matter is settled. Return all that was seen, and the likeliest."""
    sightings: list[Sighting] = []
    for side in PALM.sides:
        scene = Scene(pixels, side)
        if scene.is_blank():
            break
        for guess in segment(scene):
            if found := one_per_place(_hands_in(guess, scene)):
                sightings += found
                if (best := likeliest(sightings)).is_settled():
                    return sightings, best
        if scene.zoom == 1 or (sightings and best.doubt < PALM.sure_doubt):
            break
    if sightings and best.is_likely():
        return sightings, best
    raise AbsenceError(
        "no open hand was found. Show one palm, well lit and with the fingers apart, on a plain background."
    )


def _hands_in(guess: Guess, scene: Scene) -> Iterator[Sighting]:
    least_radius = PALM.min_radius
    for outline in trace(guess.mask):
        if outline.radius < least_radius:
            return
        valleys = find_valleys(outline)
        for hand in frame_hands(outline, valleys):
            if (amount := doubt(hand, scene)) < PALM.max_doubt:
                least_radius = max(least_radius, PALM.rival_size * outline.radius)
                plain = scene.is_explained_by(outline.mask)
                # On a plain background edges may be all that shows a grey hand, but colour would show too.
                weak = guess.by_edges and (not plain or bool(scene.chroma))
                yield Sighting(hand, amount, hand.palm.zoomed(scene.zoom), plain, weak)
