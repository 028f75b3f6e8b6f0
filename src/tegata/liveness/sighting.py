"""A hand or a face in one frame, and what the check for life needs to know of each trait."""

from collections.abc import Callable
from dataclasses import dataclass

from tegata._support.arrays import Flags, Floats, Pixels, Points
from tegata._support.sides import Side
from tegata.liveness.guidance import Guidance
from tegata.liveness.parameters import Demands
from tegata.networks import Window


@dataclass(frozen=True, eq=False)
class Sighting:
    """What a landmark network saw.

    Attributes:
        points: The landmarks in the frame.
        in_view: Which of them lie within it. The others are guesses.
        anchors: (2, 2) where they place the region.
        cut: Gives the grey region, from the frame.
        window: Where to look in the next frame.
        size: Pixels: the length of the palm, or the distance between the eyes.
        poise: How well the pose suits matching, from 0 (not at all) to 1.
        fault: Why the frame cannot count, if so.
        side: Which hand it is.
        yaw: Degrees by which a head is turned.
    """

    points: Points
    in_view: Flags
    anchors: Floats
    cut: Callable[[Pixels], Pixels]
    window: Window
    size: float
    poise: float
    fault: Guidance | None
    side: Side | None = None
    yaw: float = 0


@dataclass(frozen=True)
class Trait:
    """How a modality is followed and guided.

    Attributes:
        search: Looks all over a frame.
        follow: Looks in the window of the last sighting.
        movement: Between two sightings, as far as a picture cannot make it, in the unit of `demands`.
        demands: What proves life.
        marked: The four landmarks that tell one performance from another.
        sides: How many of it a person has.
        show, pose, move: Ask for the trait, for the pose that matches best, and for the movement.
    """

    search: Callable[[Pixels], Sighting | None]
    follow: Callable[[Pixels, Sighting], Sighting | None]
    movement: Callable[[Sighting, Sighting], float]
    demands: Demands
    marked: tuple[int, ...]
    sides: int
    show: Guidance
    pose: Guidance
    move: Guidance
