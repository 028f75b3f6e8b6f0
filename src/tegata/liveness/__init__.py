"""From frames to whether something alive moved in them, and to the frames that are worth matching."""

from tegata.liveness.collector import Collector
from tegata.liveness.guidance import Guidance
from tegata.liveness.marks import repeats
from tegata.liveness.sameness import alike
from tegata.liveness.visitor import Visitor
from tegata.liveness.watch import Evidence, Watch, watch_frames

__all__ = ["Collector", "Evidence", "Guidance", "Visitor", "Watch", "alike", "repeats", "watch_frames"]
