"""Keep one hand or face in sight from frame to frame, with the landmark network alone where it can."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import cv2
import numpy as np

from tegata._support.arrays import Pixels
from tegata.errors import PhotoError, TegataError
from tegata.images import Photo, Picture, read_photo
from tegata.liveness.guidance import Guidance
from tegata.liveness.hand import HAND_TRAIT
from tegata.liveness.head import HEAD_TRAIT
from tegata.liveness.parameters import MAX_FRAME_SIDE, WATCH
from tegata.liveness.pictures import Detail, detail_of
from tegata.liveness.sameness import texture_of
from tegata.liveness.sighting import Sighting
from tegata.networks import Window
from tegata.pipeline import Pipeline, Probe
from tegata.regions.framing import resize

TRAITS = {"palm": HAND_TRAIT, "face": HEAD_TRAIT}


@dataclass(frozen=True, eq=False)
class View:
    """A frame that counts. All that is costly is derived from it once, and only when asked for.

    Attributes:
        merit: How well it should match, from 0 to 1, by its pose and its stillness.
        follows_on: Whether it continues the last view, with no cut or lapse between them.
    """

    pipeline: Pipeline
    picture: Picture
    sighting: Sighting
    merit: float
    follows_on: bool

    @cached_property
    def texture(self) -> Any:
        """What tells whose palm or face it is."""
        return texture_of(self.sighting.cut(self.picture.pixels), self.pipeline.modality)

    @cached_property
    def detail(self) -> Detail:
        """What tells whether it is another view's picture."""
        return detail_of(self.picture.pixels, self.sighting, TRAITS[self.pipeline.modality].demands.outline)

    @cached_property
    def probe(self) -> Probe | str:
        """The frame as the pipeline examines any photo, or why it is refused."""
        try:
            probe = self.pipeline.examine(self.picture)
        except PhotoError as error:
            return error.reason
        # The finder chooses for itself, and might prefer a photo that is held beside the real thing.
        followed, found = self.sighting.anchors, probe.region.detection
        is_same = found and np.linalg.norm(found.anchors - followed, axis=1).max() < WATCH.astray * math.dist(
            *followed
        )
        return probe if is_same else f"show only one {self.pipeline.modality}, and hold it still."


class Follower:
    """Turns the frames of one camera into views."""

    def __init__(self, pipeline: Pipeline) -> None:
        if pipeline.cropped or pipeline.scrambling or pipeline.modality not in TRAITS:
            raise TegataError(
                "Only a whole hand or face can be followed from frame to frame, and not a cropped or "
                "scrambled one. Use a gallery of plain, whole photos, or send single photos."
            )
        self.trait = TRAITS[pipeline.modality]
        self.pipeline = pipeline
        self._shape: tuple[int, ...] = ()
        self._latest: Sighting | None = None
        self._counted: Sighting | None = None
        self._useless = 0
        self._glimpse: Pixels | None = None

    def see(self, frame: Photo) -> View | Guidance:
        """Return the view of the next frame, or why it does not count."""
        if self._useless > WATCH.lapse and self._useless % WATCH.idle_stride:
            return self._pass_over()
        picture = read_photo(frame, max_side=MAX_FRAME_SIDE)
        if picture.pixels.shape[:2] != self._shape:
            self._shape = picture.pixels.shape[:2]
            self._latest = self._counted = self._glimpse = None
        sighting = self._latest = self._look(picture.pixels)
        if sighting is None or sighting.fault:
            return self._pass_over()
        before = self._counted if self._useless < WATCH.lapse else None
        self._counted, self._useless = sighting, 0
        step = np.median(np.abs(sighting.points - before.points)) / sighting.size if before else np.inf
        merit = float(sighting.poise * np.interp(step, WATCH.steady, (1, 0.6)))
        return View(self.pipeline, picture, sighting, merit, bool(step < self.trait.demands.jump))

    def _pass_over(self) -> Guidance:
        self._useless += 1
        return (self._latest and self._latest.fault) or self.trait.show

    def _look(self, pixels: Pixels) -> Sighting | None:
        latest = self._latest
        grey = pixels if pixels.ndim == 2 else np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
        if latest and latest.fault and not self._useless % WATCH.second_look:
            found = self.trait.search(pixels) or self.trait.follow(pixels, latest)
        elif self._glimpse is not None and _is_unchanged(self._glimpse, _glimpse(grey, latest)):
            return latest
        else:
            found = (latest and self.trait.follow(pixels, latest)) or self.trait.search(pixels)
        self._glimpse = _glimpse(grey, found)
        return found


def _glimpse(grey: Pixels, sighting: Sighting | None) -> Pixels:
    """Return a few cells of what the networks would look at."""
    window, cells = sighting.window if sighting else Window.around(grey), WATCH.glimpse
    return resize(window.cut(grey, 4 * cells), cells, cells)


def _is_unchanged(before: Pixels, now: Pixels) -> bool:
    return bool(cv2.absdiff(before, now).max() <= np.clip(WATCH.restful[0] * now.std(), *WATCH.restful[1:]))
