"""Tell a performance that was seen before, by where its landmarks lay in the frame.

Nobody stands or holds a hand in just the same way twice, and no re-encoding or resizing moves a landmark.
"""

from collections.abc import Sequence

import numpy as np

from tegata.liveness.following import View
from tegata.liveness.sighting import Trait

_VIEWS, _POINTS, _BITS = 3, 4, 10
_RECENT = 10  # Marks with which one shared view is enough. Among hundreds, a habit would give one by chance.
_LENGTH = 1 + _VIEWS * _POINTS * 2 * _BITS // 8
_WORTHS = 1 << np.arange(_BITS)


def make_mark(views: Sequence[View], trait: Trait) -> bytes:
    """Return the tolerance in thousandths, and then where four landmarks lie in the first three views."""
    points = np.array([view.sighting.points[list(trait.marked)] for view in views[:_VIEWS]])
    height, width = views[0].picture.pixels.shape[:2]
    shares = np.stack([(points.real + 0.5) / width, (points.imag + 0.5) / height], axis=-1)
    cells = np.clip(shares * 2**_BITS, 0, 2**_BITS - 1).astype(int)
    return bytes([round(1000 * trait.demands.replay)]) + np.packbits(cells[..., None] & _WORTHS).tobytes()


def repeats(mark: bytes, earlier: Sequence[bytes]) -> bool:
    """Tell whether a mark shares its views with an earlier one, oldest first. An empty one repeats none."""
    if len(mark) != _LENGTH:
        return False
    joined = b"".join(each[1:] for each in (mark, *earlier) if len(each) == _LENGTH)
    bits = np.unpackbits(np.frombuffer(joined, np.uint8)).reshape(-1, _POINTS, 2, _BITS)
    views = bits @ _WORTHS @ np.array([1, 1j])
    own, others = views[:_VIEWS, None], views[_VIEWS:]
    distances = np.sqrt((np.abs(own - others) ** 2).mean(axis=-1))
    near = distances <= mark[0] / 1000 * own.std(axis=-1)
    shared = near.reshape(_VIEWS, len(others) // _VIEWS, _VIEWS).any(axis=2).sum(axis=0)
    return bool((shared > 1).any() or shared[-_RECENT:].any())
