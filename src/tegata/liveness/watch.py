"""One attempt: frames in, guidance out, until life is shown."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from tegata._support.files import PathLike
from tegata.images import Photo
from tegata.images.frames import read_frames
from tegata.liveness.following import Follower, View
from tegata.liveness.guidance import DONE, HOLD, Guidance, retry
from tegata.liveness.marks import make_mark
from tegata.liveness.movement import Movement
from tegata.liveness.parameters import MAX_FRAME_SIDE, WATCH
from tegata.liveness.sameness import matching
from tegata.pipeline import Pipeline, Probe

_SHOWN, _MOVED = 0.2, 0.8  # The progress at which the movement begins and ends.


@dataclass(frozen=True, eq=False)
class Evidence:
    """What an attempt showed.

    Attributes:
        live: Whether the hand or head moved as no picture can.
        probes: The best one to three frames, best first, each of the same palm or face as those that
            moved. If not live, the best usable frame, or none.
        mark: Tells this performance from any other, by `repeats`. It is empty if not live.
        advice: What was missing, if not live.
    """

    live: bool
    probes: tuple[Probe, ...]
    mark: bytes
    advice: str


class Watch:
    """Looks at the frames of one attempt, in their order and one at a time, at any rate.

    Attributes:
        evidence: None until life is shown.
        follower: Knows where the hand or face was last, for a `Visitor` to go on from.

    Raises:
        TegataError: The pipeline takes cropped or scrambled photos.
    """

    def __init__(self, pipeline: Pipeline) -> None:
        self.evidence: Evidence | None = None
        self.follower = Follower(pipeline)
        self._trait = self.follower.trait
        self._movement = Movement(self._trait)
        self._waited = 0
        self._best: View | None = None
        self._lacking = self._trait.show
        self._standing: list[Guidance] = []  # The answers to the next frames, which may go unseen.

    def see(self, frame: Photo) -> Guidance:
        """Take the next frame, and say what the person should do. Decoding it may raise `PhotoError`."""
        if self.evidence:
            return DONE
        if self._standing:
            return self._standing.pop()
        view = self.follower.see(frame)
        if isinstance(view, View):
            self._take(view)
        self._waited += bool(self._movement.proof)
        is_good = any(pose.merit >= WATCH.good for pose in self._movement.poses)
        if (is_good or self._waited > WATCH.patience) and self._conclude():
            return DONE
        guidance = self._guide(view) if isinstance(view, View) else view
        if guidance.present and (isinstance(view, View) or not self._best):
            self._lacking = guidance
        if isinstance(view, View) and not self._movement.proof:
            self._standing = [guidance] * sum(self._movement.held >= count for count in WATCH.held)
        return guidance

    def finish(self) -> Evidence:
        """End the attempt for want of frames. If life was shown, the best frame so far will do."""
        return self.evidence or self._conclude() or self.give_up()

    def give_up(self) -> Evidence:
        """End the attempt as not live."""
        probe = self._best.probe if self._best else None
        lacking = retry(probe) if isinstance(probe, str) else self._lacking
        advice = f"No sign of life was seen. {lacking.advice.removesuffix('.')}."
        return Evidence(False, (probe,) if isinstance(probe, Probe) else (), b"", advice)

    def _take(self, view: View) -> None:
        if not view.follows_on:
            self._movement, self._waited = Movement(self._trait), 0
        self._movement.add(view)
        if view.merit > (self._best.merit if self._best else 0):
            self._best = view

    def _conclude(self) -> Evidence | None:
        """Hand on the best frames of those that match all three of the proof."""
        proof, poses = self._movement.proof, self._movement.poses
        if not proof:
            return None
        textures, modality = [view.texture for view in proof], proof[0].pipeline.modality
        chosen: dict[View, Probe] = {}
        for view in sorted(poses, key=lambda view: -view.merit):
            least = WATCH.good * next(iter(chosen)).merit if chosen else 0
            if len(chosen) == WATCH.probes or view.merit <= least:
                break
            if matching(view.texture, textures, modality).all() and isinstance(probe := view.probe, Probe):
                chosen[view] = probe
        if chosen:
            marked = dict.fromkeys([poses[0], next(iter(chosen)), *reversed(proof[:2]), proof[2]])
            mark = make_mark(list(marked), self._trait)
            self.evidence = Evidence(True, tuple(chosen.values()), mark, "")
        elif self._waited > WATCH.patience:
            self._movement.proof, self._waited = (), 0  # A later movement may keep more in view.
        return self.evidence

    def _guide(self, view: View) -> Guidance:
        movement = self._movement
        if movement.proof:
            return replace(HOLD if view.sighting.poise >= WATCH.good else self._trait.pose, progress=_MOVED)
        progress = float(np.interp(movement.extent, (0, 2), (_SHOWN, _MOVED)))
        return replace(self._trait.move if view.merit else self._trait.pose, progress=progress)


def watch_frames(pipeline: Pipeline, source: PathLike | Iterable[Photo]) -> Evidence:
    """Watch a video file, a folder of frames in the order of their names, or photos, until life is shown.

    Raises:
        TegataError: The source or one of its frames cannot be read.
    """
    watch = Watch(pipeline)
    for frame in read_frames(source, max_side=MAX_FRAME_SIDE):
        watch.see(frame)
        if watch.evidence:
            break
    return watch.finish()
