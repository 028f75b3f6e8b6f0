"""The 21 landmarks of a hand, from a window that shows it. Between frames of a video that is all it takes."""

from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats, Pixels, Points
from tegata._support.sides import Side
from tegata.networks import Network, Pyramid, Window, run
from tegata.networks.table import HAND_LANDMARKS
from tegata.regions.palm.axes import Axes
from tegata.regions.palm.parameters import ANCHOR_WEIGHTS, HAND, USUAL_PALM

WRIST, THUMB = 0, np.arange(1, 5)
KNUCKLES = np.array([5, 9, 13, 17])
"""From the index to the little finger. Each is followed by that finger's two joints and its tip."""
TIPS = KNUCKLES + 3

_FIRM = np.array([WRIST, *THUMB[:3], *KNUCKLES, *KNUCKLES + 1])
_WEIGHTS = np.array(list(ANCHOR_WEIGHTS.values()))


class Landmarks(NamedTuple):
    """A hand as the network sees it.

    Attributes:
        points: (21,) in the photo. Those beyond its edge are guesses.
        presence: The chance that there is a hand at all.
        palm_chance: The chance that it shows its palm, and not its back.
    """

    points: Points
    presence: float
    palm_chance: float

    @property
    def side(self) -> Side:
        """Which hand it is, if this is its palm. Upright, a left one has its thumb on the left."""
        return "left" if _thumb_is_left(self.points) else "right"

    @property
    def reaches(self) -> Floats:
        """How far each finger's tip lies beyond its knuckle, in lengths of the palm."""
        knuckles = self.points[KNUCKLES]
        return ((self.points[TIPS] - knuckles) / (knuckles.mean() - self.points[WRIST])).real

    @property
    def skew(self) -> float:
        """The share by which the palm looks stretched one way and squeezed the other, as a slant makes it."""
        usual = np.array(list(USUAL_PALM.values()))
        basis = np.column_stack([usual, usual.conj(), np.ones_like(usual)])
        lesser, greater = np.sort(np.abs(np.linalg.lstsq(basis, self.points[list(USUAL_PALM)])[0][:2]))
        return float(lesser / greater)

    @property
    def axes(self) -> Axes:
        """Where the outline method would put the anchors."""
        points = self.points[list(ANCHOR_WEIGHTS)]
        centre = points.mean()
        origin, across = (points - centre) @ (_WEIGHTS if self.side == "left" else _WEIGHTS.conj() * (1, -1))
        return Axes(complex(centre + origin), complex(across))

    @property
    def window(self) -> Window:
        """Where to look at this hand again."""
        right = np.exp(1j * np.angle(self.points[KNUCKLES[:3]] @ (0.25, 0.5, 0.25) - self.points[WRIST])) * 1j
        upright = self.points[_FIRM] / right
        low, high = (complex(end(upright.real), end(upright.imag)) for end in (np.min, np.max))
        (ahead, side), extent = HAND.joint_window, high - low
        centre = (low + high) / 2 - 1j * ahead * extent.imag
        return Window(centre * right, side * max(extent.real, extent.imag, 1) * right)


def read_landmarks(
    pixels: Pixels | Pyramid, window: Window, network: Network = HAND_LANDMARKS, *, mirrored: bool = False
) -> Landmarks:
    """Run the network once. With `mirrored` it looks at the mirror image, which gives a second opinion."""
    crop = window.cut(pixels, network.side, extend=True)
    places, presence, right_chance, _ = run(network, crop[:, ::-1] if mirrored else crop)
    x, y, _ = places.reshape(-1, 3).T.astype(float) / network.side
    # A right hand shows its palm if its thumb is on the right, and a left hand if it is on the left.
    palm_chance = 1 - right_chance.item() if _thumb_is_left(x + 1j * y) else right_chance.item()
    return Landmarks(window.place((1 - x if mirrored else x) + 1j * y), presence.item(), palm_chance)


def settle(pixels: Pixels | Pyramid, window: Window) -> Landmarks | None:
    """Read the landmarks until they stay in their window. Return None if it shows no hand."""
    for _ in range(HAND.max_passes):
        hand = read_landmarks(pixels, window)
        before, window = window, hand.window
        moved = abs(window.centre - before.centre) + abs(window.across - before.across) / 2
        if moved < HAND.steady * abs(window.across) or hand.presence < 1 - HAND.min_presence:
            break
    if hand.presence < HAND.min_presence:
        return None
    if hand.palm_chance < HAND.fair_palm:
        second = read_landmarks(pixels, window, mirrored=True)
        return hand._replace(palm_chance=(hand.palm_chance + second.palm_chance) / 2)
    return hand


def _thumb_is_left(points: Points) -> bool:
    index, little = points[KNUCKLES[[0, -1]]] - points[WRIST]
    return bool((little * index.conjugate()).imag > 0)
