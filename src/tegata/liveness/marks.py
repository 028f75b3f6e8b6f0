"""Tell a performance that was seen before, by where its landmarks lay in the frame.

Nobody stands or holds a hand in just the same way twice, and no re-encoding or resizing moves a landmark.
"""

from collections.abc import Sequence

import numpy as np

from tegata.liveness.following import View

_VIEWS, _POINTS = 3, 5
_LENGTH = _VIEWS * _POINTS * 2
_SAME = 0.05  # The distance between the landmarks of a view and of its replay, over their own spread.


def make_mark(views: Sequence[View], marked: Sequence[int]) -> bytes:
    """Return a byte for each coordinate of five landmarks in three views."""
    points = np.array([view.sighting.points[list(marked)] for view in views])
    height, width = views[0].picture.pixels.shape[:2]
    shares = np.stack([points.real / width, points.imag / height], axis=-1)
    return np.clip(256 * shares, 0, 255).astype(np.uint8).tobytes()


def repeats(mark: bytes, earlier: Sequence[bytes]) -> bool:
    """Return whether any view of this mark is one of an earlier mark. An empty mark repeats nothing."""
    if len(mark) != _LENGTH:
        return False
    joined = mark + b"".join(other for other in earlier if len(other) == _LENGTH)
    views = np.frombuffer(joined, np.uint8).reshape(-1, _POINTS, 2) @ np.array([1, 1j])
    own, others = views[:_VIEWS, None], views[_VIEWS:]
    distances = np.sqrt((np.abs(own - others) ** 2).mean(axis=-1))
    return bool((distances <= _SAME * own.std(axis=-1)).any())
