"""Find three frames that no picture, and no two pictures, could have made."""

from collections import deque
from itertools import compress

from tegata.liveness.following import View
from tegata.liveness.parameters import WATCH
from tegata.liveness.pictures import off_plane, unexplained
from tegata.liveness.sameness import matching
from tegata.liveness.sighting import Trait


class Movement:
    """The latest poses of a hand or head that has stayed in view.

    Attributes:
        poses: The best view of each, oldest first.
        extent: The widest movement among them, as a share of what is demanded.
        held: How many views have come since the last new pose.
        proof: Empty, or the start, middle and end of a movement that shows life.
    """

    def __init__(self, trait: Trait) -> None:
        self.poses: deque[View] = deque(maxlen=WATCH.poses)
        self.extent, self.held = 0.0, 0
        self.proof: tuple[View, ...] = ()
        self._trait = trait

    def add(self, view: View) -> None:
        """Take in the next view."""
        is_new = not self.poses or self._apart(self.poses[-1], view) >= WATCH.spacing
        self.held = 0 if is_new else self.held + 1
        if not is_new:
            if view.merit < self.poses[-1].merit + WATCH.better:
                return
            self.poses.pop()
        self.proof = self.proof or self._prove(view)
        self.poses.append(view)

    def _prove(self, end: View) -> tuple[View, ...]:
        """Try the widest movement up to this view, of those in which the palm or face keeps matching."""
        ways = {view: self._apart(view, end) for view in self.poses}
        self.extent = max([self.extent, *ways.values()])
        if max(ways.values(), default=0) < 1:
            return ()
        same = list(
            compress(ways, matching(end.texture, [view.texture for view in ways], end.pipeline.modality))
        )
        for start in sorted((view for view in same if ways[view] >= 1), key=lambda view: -ways[view]):
            middle = self._between(start, same[same.index(start) + 1 :], ways)
            if middle and off_plane(start.sighting, end.sighting) >= self._trait.demands.off_plane:
                return (start, middle, end) if self._are_distinct(start, middle, end) else ()
        return ()

    def _are_distinct(self, start: View, middle: View, end: View) -> bool:
        demands = self._trait.demands
        ends = unexplained(end.detail, [start.detail], WATCH.supple)
        between = unexplained(middle.detail, [start.detail, end.detail], WATCH.stiff)
        return all(share >= demands.changed and next(between) >= demands.changed_between for share in ends)

    def _between(self, start: View, later: list[View], ways: dict[View, float]) -> View | None:
        """Return the view that lies most nearly halfway, if one lies on the way at all."""
        legs = {view: (self._apart(start, view), ways[view]) for view in later}
        shorter = {view: min(both) for view, both in legs.items() if sum(both) <= WATCH.detour * ways[start]}
        middle = max(shorter, key=shorter.__getitem__, default=None)
        return middle if middle and shorter[middle] >= self._trait.demands.part else None

    def _apart(self, one: View, other: View) -> float:
        return self._trait.movement(one.sighting, other.sighting) / self._trait.demands.movement
