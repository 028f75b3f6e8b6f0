"""After a decision, tell the person who stays in front of the camera from the next one."""

from collections.abc import Sequence
from typing import Literal

from tegata.images import Photo
from tegata.liveness.following import Follower, View
from tegata.liveness.parameters import WATCH
from tegata.liveness.sameness import accepted, matching, texture_of
from tegata.pipeline import Probe


class Visitor:
    """Compares frames with the probes of one attempt, so it tells nothing of who is enrolled.

    It takes over that attempt's follower, so that a jump before its own first frame is seen too.
    """

    def __init__(self, follower: Follower, probes: Sequence[Probe]) -> None:
        self._follower, self._modality, self._probes = follower, follower.pipeline.modality, probes
        self._textures = [texture_of(probe.region.pixels, self._modality) for probe in probes]

    def see(self, frame: Photo) -> Literal["same", "other", "unsure", "nobody"]:
        """It is "unsure" where a pose may be why nothing matches, as of a fist or a profile.

        After a jump, only a match shows that it is still the same person. Else they have gone: "nobody".
        """
        view = self._follower.see(frame)
        if not isinstance(view, View):
            return "unsure" if view.present else "nobody"
        if matching(view.texture, self._textures, self._modality).any():
            return "same"
        if view.merit < WATCH.good or not isinstance(probe := view.probe, Probe):
            return "unsure" if view.follows_on else "nobody"
        # The gallery's matcher knows a face across expressions, which textures do not.
        return "same" if accepted(probe, self._probes) else "other"
