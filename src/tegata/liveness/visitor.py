"""After a decision, tell the person who stays in front of the camera from the next one."""

from collections.abc import Sequence
from typing import Literal

from tegata.images import Photo
from tegata.liveness.following import Follower, View
from tegata.liveness.parameters import WATCH
from tegata.liveness.sameness import matching, texture_of
from tegata.pipeline import Pipeline, Probe


class Visitor:
    """Compares frames with the probes of one attempt, so it tells nothing of who is enrolled."""

    def __init__(self, pipeline: Pipeline, probes: Sequence[Probe]) -> None:
        self._follower, self._modality = Follower(pipeline), pipeline.modality
        self._textures = [texture_of(probe.region.pixels, self._modality) for probe in probes]

    def see(self, frame: Photo) -> Literal["same", "other", "unsure", "nobody"]:
        """It is "unsure" where a pose may be why nothing matches, as of a fist or a profile."""
        view = self._follower.see(frame)
        if not isinstance(view, View):
            return "unsure" if view.present else "nobody"
        if matching(view.texture, self._textures, self._modality).any():
            return "same"
        return "other" if view.merit >= WATCH.good else "unsure"
