"""Synthetic frames of a hand or a head that makes the movement which the check for life asks for."""

from collections.abc import Iterator

import numpy as np

from tegata._support.arrays import Pixels
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand

_TURN = 35  # degrees


def film_hand(
    person: int, take: int = 0, *, frames: int = 16, left: bool = False, size: tuple[int, int] = (640, 480)
) -> Iterator[Pixels]:
    """Yield RGB frames of an open hand that half closes and opens again, so that they can be looped.

    Args:
        person, left, size: As for `draw_hand`, whose photos the frames match.
        take: Which performance, from 0 up. One take does not count as a replay of another.
        frames: How many. The first and last few are still.
    """
    angle, scale = np.random.default_rng([person, take, 6]).uniform((-25, 0.85), (25, 1))
    for closing in _there_and_back(frames):
        yield draw_hand(person, take, angle=angle, scale=scale, curl=closing, left=left, size=size)


def film_head(
    person: int, take: int = 0, *, frames: int = 16, size: tuple[int, int] = (640, 480)
) -> Iterator[Pixels]:
    """Yield RGB frames of a head that turns to one side and back. The arguments are as for `film_hand`."""
    angle, scale = np.random.default_rng([person, take, 7]).uniform((-8, 0.85), (8, 1.15))
    for share in _there_and_back(frames):
        yield draw_face(person, take, angle=angle, turn=_TURN * share, scale=scale, size=size)


def _there_and_back(frames: int) -> list[float]:
    return [float(share) for share in np.interp(np.linspace(0, 1, frames), (0.15, 0.5, 0.85), (0, 1, 0))]
