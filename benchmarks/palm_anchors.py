"""Fit the map from a hand's landmarks to the anchors that its outline gives, on the tuning sets.

It prints `ANCHOR_WEIGHTS` and `USUAL_PALM` for regions/palm/parameters.py, and how far the two finders then
lie apart.
"""

import numpy as np
from common import photos_of, print_table

from tegata.images import read_photo
from tegata.regions.palm.outline import find_outline
from tegata.regions.palm.parameters import ANCHOR_WEIGHTS, HAND, USUAL_PALM
from tegata.regions.palm.spotting import spot_hands, tinted

SETS = {"casia-tune": 4, "studio-palms": 1, "phone-palms": 2, "colour-hands": 1}  # Every so many photos.
RIDGE = 5e-4  # Squared spans of noise assumed in each landmark, so that no weight grows large.
JOINTS = list(ANCHOR_WEIGHTS)


def hands_on_their_axes(name):
    """Yield the landmarks in the coordinates that a clean outline sets, mirrored to a left hand."""
    for photo in photos_of(name)[:: SETS[name]]:
        pixels = read_photo(photo.path, max_side=2000).pixels
        outline = find_outline(pixels)
        if outline and outline.is_settled():
            for hand in spot_hands(pixels if pixels.ndim == 3 else tinted(pixels))[:1]:
                if outline.axes.distance(hand.axes) < HAND.agreement:
                    points = (hand.points - outline.axes.origin) / outline.axes.across
                    yield points if hand.side == "left" else -points.conj()


def fit(hands, weights):
    """Return the steadiest weights that give the mean hand the origin 0 and the span 1, however it lies."""
    mean = weights @ hands
    scatter = ((hands - mean).conj().T * weights) @ (hands - mean) + RIDGE * np.eye(len(mean))
    demands = np.array([np.ones_like(mean), mean])
    directions = np.linalg.solve(scatter, demands.conj().T)
    return directions @ np.linalg.inv(demands @ directions)


def errors(hands, weights):
    origin, across = (hands[:, JOINTS] @ weights).T
    shift, scale, turn = np.abs(origin + 0.75j * (across - 1)), np.log(np.abs(across)), np.angle(across)
    return [f"{np.sqrt(np.mean(error**2)):.3f}" for error in (shift, scale, turn)]


if __name__ == "__main__":
    sets = {name: np.array(list(hands_on_their_axes(name))) for name in SETS}
    hands = np.concatenate(list(sets.values()))
    weights = np.concatenate([np.full(len(each), 1 / len(each)) for each in sets.values()])
    weights /= weights.sum()
    fitted = fit(hands[:, JOINTS], weights)
    print("ANCHOR_WEIGHTS =", dict(zip(JOINTS, map(tuple, fitted.round(3).tolist()), strict=True)))
    print("USUAL_PALM =", {joint: complex((weights @ hands)[joint].round(2)) for joint in USUAL_PALM})
    print_table(
        "The landmarks' region against the outline's, as root mean squares",
        ["set", "hands", "shift in spans", "log of scale", "turn in radians"],
        ([name, len(each), *errors(each, fitted)] for name, each in sets.items()),
    )
