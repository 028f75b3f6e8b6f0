"""Guided enrolment: the best few frames of each hand, or of the face."""

from dataclasses import replace

from tegata._support.sides import Side
from tegata.images import Photo
from tegata.liveness.following import Follower, View
from tegata.liveness.guidance import DONE, HOLD, Guidance, retry
from tegata.liveness.parameters import WATCH
from tegata.liveness.sameness import accepted, alike
from tegata.pipeline import Pipeline, Probe

_OTHER_HAND = Guidance("other_hand", "Now show your other palm")


class Collector:
    """Looks at frames until it has enough sharp, steady ones. It asks for no sign of life.

    Attributes:
        probes: What to enrol: the chosen frames of each hand that is complete.

    Raises:
        TegataError: The pipeline takes cropped or scrambled photos.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self.probes: list[Probe] = []
        self._follower = Follower(pipeline)
        self._complete: set[Side | None] = set()
        self._candidates: dict[Probe, float] = {}
        self._pause = 0

    @property
    def sides(self) -> int:
        """How many hands are complete. A face counts as one."""
        return len(self._complete)

    @property
    def done(self) -> bool:
        """Whether both hands are complete, or the face is."""
        return self.sides == self._follower.trait.sides

    def see(self, frame: Photo) -> Guidance:
        """Take the next frame, and say what the person should do. Decoding it may raise `PhotoError`."""
        if self.done:
            return DONE
        view = self._follower.see(frame)
        guidance = self._take(view) if isinstance(view, View) else view
        if self.sides and not guidance.present:
            guidance = replace(_OTHER_HAND, present=False)
        progress = (self.sides + len(self._candidates) / WATCH.candidates) / self._follower.trait.sides
        return replace(guidance, progress=progress)

    def _take(self, view: View) -> Guidance:
        self._pause -= 1
        if view.sighting.side in self._complete:
            return _OTHER_HAND
        if view.sighting.poise < WATCH.good:
            return self._follower.trait.pose
        if view.merit < WATCH.good or self._pause > 0:
            return HOLD
        if isinstance(probe := view.probe, str):
            return retry(probe)
        detection = probe.region.detection
        if detection and detection.advice:
            return retry(detection.advice)
        if not alike(probe, list(self._candidates)):
            self._candidates.clear()  # The hand or the person has changed.
        self._candidates[probe] = view.merit * ((detection and detection.quality) or 1)
        self._pause = WATCH.interval
        if len(self._candidates) < WATCH.candidates:
            return HOLD
        best, *rest = sorted(self._candidates, key=lambda each: -self._candidates[each])
        linked = [each for each in rest if accepted(best, [each]) is not False]  # Or it would be a mismatch.
        self.probes += [best, *linked][: WATCH.probes]
        self._complete.add(view.sighting.side)
        self._candidates.clear()
        return DONE if self.done else _OTHER_HAND
