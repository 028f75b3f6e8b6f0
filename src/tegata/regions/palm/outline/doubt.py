"""Measure how far a shape falls short of a real, cleanly segmented hand.

A threshold cuts notches out of any picture, so three well-placed valleys prove little. Each flaw here is a
way in which faces, textures and masks that leak into the background differ from hands.
"""

import cv2
import numpy as np

from tegata._support.arrays import Floats, Pixels, Points
from tegata.regions.palm.axes import REGION
from tegata.regions.palm.outline.hand import Hand
from tegata.regions.palm.outline.parameters import FLAWS, OUTLINE
from tegata.regions.palm.outline.segmentation import Scene
from tegata.regions.palm.parameters import QUALITY
from tegata.regions.sampling import grid, quantile, sample


def _finger_strips() -> Points:
    """Return short strips across each finger in each of its poses, in spans: (4, poses, along, across)."""
    roots = np.array([-0.7 + 0.15j, -0.27 - 0.05j, 0.27 - 0.05j, 0.7 + 0.15j])
    angles = np.array([-0.4, -0.1, 0.1, 0.4])[:, None] + np.linspace(-0.54, 0.54, 7)
    strip = grid(x=(-0.42, 0.42, 29), y=(-0.2, -0.4, 3))
    return np.asarray(roots[:, None, None, None] + strip * np.exp(1j * angles[..., None, None]))


_FINGERS = _finger_strips()
_KNUCKLES = grid(x=(-0.6, 0.6, 40), y=(-0.1, 0.4, 16))
_SIDES = np.stack([grid(x=(0.7 * side, 1.15 * side, 24), y=(0.2, 0.45, 4)) for side in (-1, 1)])


def doubt(hand: Hand, scene: Scene) -> float:
    """Return the weighted sum of a hand's flaws: 0 for a typical hand, infinite once it is past saving."""
    total = 0.0
    for measure in (_shape_flaws, _finger_flaws, _skin_flaws):
        for name, value in measure(hand, scene).items():
            allowance, weight = FLAWS[name]
            total += weight * max(0, value - allowance)
        if total > OUTLINE.max_doubt:
            return np.inf
    return total


def _shape_flaws(hand: Hand, scene: Scene) -> dict[str, float]:
    outline, span = hand.outline, abs(hand.fingers.across)
    region = hand.palm.place(REGION)
    seen = outline.sees(region)
    middle = (hand.valleys[1].floor(-1j * hand.fingers.across) - hand.fingers.origin) / hand.fingers.across
    return {
        "off_hand": float(np.mean(seen & ~outline.covers(region))),
        "off_photo": float(np.mean(~seen)),
        "uneven": abs(middle.real),
        "arched": -middle.imag,
        "lopsided": abs(hand.palm.origin - hand.fingers.origin) / span,
        "disproportion": abs(np.log(outline.radius / abs(hand.palm.across) / OUTLINE.usual_radius)),
        "sideless": float(outline.covers(hand.palm.place(_SIDES)).all(axis=-1).mean()),
        "small": np.log(max(scene.grey.shape) / span),
    }


def _finger_flaws(hand: Hand, scene: Scene) -> dict[str, float]:
    """A finger has the mask along its axis and not beside it. It has the palm's colour; the gaps do not."""
    strips = hand.fingers.place(_FINGERS)
    on = hand.outline.covers(strips)
    left, core, right = (part.all(axis=-1) for part in np.split(on, [13, 16], axis=-1))
    axes = strips[..., 14]
    fits = np.where(hand.outline.sees(axes), core & ~left & ~right, 0.7).mean(axis=-1)
    fingers = axes[np.arange(4), fits.argmax(axis=-1)]
    gaps = np.array([valley.bottom + valley.opening * np.linspace(0.5, 2, 5) for valley in hand.valleys])
    palm = sample(scene.planes, hand.palm.place(REGION[:4])).mean(axis=(0, 1))
    return {
        "fingerless": 1 - fits.max(axis=-1).min(),
        "discoloured": min(0.6, _contrasts(sample(scene.planes, fingers), palm).max()),
        "gapless": -_contrasts(sample(scene.planes, gaps), palm).mean(),
    }


def _contrasts(places: Pixels, palm: Floats) -> Floats:
    """Compare (places, samples, planes) colours with the palm's. Brightness counts less, for shading."""
    differences = np.abs(places.mean(axis=1) - palm) @ (0.6, 3, 3)[: len(palm)]
    return np.asarray(differences / (palm[0] + 20))


def _skin_flaws(hand: Hand, scene: Scene) -> dict[str, float]:
    """Skin is smooth but not flat, and the edges of a hand run along its outline, not through it."""
    region = hand.palm.place(REGION)
    clipped = sample(scene.grey, region) >= QUALITY.white  # says nothing about the skin there
    palm = np.where(clipped, 2, sample(scene.slopes, region))
    roughness = quantile(palm, 0.75) + 1
    knuckles = hand.fingers.place(_KNUCKLES)
    inner = cv2.erode(hand.outline.mask, np.ones((5, 5), np.uint8))
    steepest = quantile(sample(scene.slopes, knuckles) * sample(np.asarray(inner), knuckles), 0.985) + 1
    webs = min(quantile(sample(scene.edges, valley.web), 0.5) for valley in hand.valleys) + 0.5
    return {
        "flat": -np.log(quantile(palm, 0.25) + 0.1),
        "blotched": np.log((quantile(palm, 0.98) + 1) / roughness),
        "leaky": np.log(steepest / roughness),
        "faint": np.log(roughness / webs),
    }
