"""Tell a performance that was seen before, by where its landmarks lay in the frame.

Nobody stands or holds a hand in just the same way twice, and no re-encoding or resizing moves a landmark.
"""

from collections.abc import Sequence

import numpy as np

from tegata.liveness.following import View
from tegata.liveness.sighting import Trait

_VIEWS, _POINTS, _BITS = 3, 4, 10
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
    """Return whether any view of this mark is one of an earlier mark. An empty mark repeats nothing."""
    if len(mark) != _LENGTH:
        return False
    joined = b"".join(each[1:] for each in (mark, *earlier) if len(each) == _LENGTH)
    bits = np.unpackbits(np.frombuffer(joined, np.uint8)).reshape(-1, _POINTS, 2, _BITS)
    views = bits @ _WORTHS @ np.array([1, 1j])
    own, others = views[:_VIEWS, None], views[_VIEWS:]
    distances = np.sqrt((np.abs(own - others) ** 2).mean(axis=-1))
    return bool((distances <= mark[0] / 1000 * own.std(axis=-1)).any())
