"""Simulated attacks on the check for life: clips that are made from real photos, in which nothing lives."""

import cv2
import numpy as np

from tegata.regions.framing import shrink

SIDE = 480
FRAMES = 12
_COARSE = 4  # pixels between the points at which a warp is worked out


def tilted(photo, rng, frames=FRAMES):
    """A flat print, turned by up to 50 degrees about any axis, and back."""
    return _filmed(photo, rng, frames, tilt=rng.uniform(25, 50))


def bent(photo, rng, frames=FRAMES):
    """A print that is rolled, folded over at a line, or made to ripple, and tilted meanwhile."""
    way = [{"roll": rng.uniform(60, 130)}, {"fold": rng.uniform(35, 70)}, {"ripple": rng.uniform(0.01, 0.03)}]
    return _filmed(photo, rng, frames, tilt=rng.uniform(0, 30), **way[rng.integers(3)])


def shaken(photo, rng, frames=FRAMES):
    """A print that is shaken until it blurs."""
    return _filmed(photo, rng, frames, tilt=rng.uniform(0, 15), shake=rng.uniform(0.01, 0.04))


def cut_out(photo, room, rng):
    """A hand on white, cut out along its edge, and bent before a room that shows between its fingers."""
    layers = np.dstack([photo, np.where(photo.min(axis=2) < 215, 255, 0).astype(np.uint8)])
    for view in bent(layers, rng):
        cover = np.clip((view[..., 3] - np.float32(30)) / 170, 0, 1)
        yield cv2.blendLinear(view[..., :3].copy(), cv2.resize(room, cover.shape[::-1]), cover, 1 - cover)


def cut_together(first, second, rng):
    """Two photos, to and fro by hard cuts. One clip in three has a dissolve, and one in three is at rest."""
    one, other = (_filmed(photo, rng, FRAMES, tilt=rng.uniform(0, 25)) for photo in (first, second))
    if rng.random() < 1 / 3:
        one, other = ([shrink(photo, SIDE)] * FRAMES for photo in (first, second))
    steps = np.arange(FRAMES)
    shares = np.clip((steps - 2) / 6, 0, 1) if rng.random() < 1 / 3 else steps // rng.integers(1, 5) % 2
    for a, b, share in zip(one, other, shares.tolist(), strict=True):
        yield cv2.addWeighted(a, 1 - share, cv2.resize(b, a.shape[1::-1]), share, 0)


def _filmed(photo, rng, frames, *, tilt, roll=0, fold=0, ripple=0, shake=0.002):
    """Yield views of a sheet from 1.5 of its sides away. Angles are in degrees, and lengths in its sides."""
    photo = shrink(photo, SIDE)
    height, width = photo.shape[:2]
    side, middle = max(height, width), complex(width - 1, height - 1) / 2
    x, y = ((np.arange(n // _COARSE) + 0.5) * n / (n // _COARSE) - 0.5 for n in (width, height))
    seen = (x + 1j * y[:, None] - middle) / side
    tilt_axis, bend_axis, wave = np.exp(2j * np.pi * rng.random(3))
    if rng.random() < 0.6:  # Most bends run along or across the picture, as fingers curl and heads turn.
        bend_axis = 1j ** rng.integers(4)
    crease, sense, phase = rng.uniform(-0.1, 0.15), rng.choice([-1, 1]), rng.uniform(0, 2 * np.pi)
    along = np.linspace(-1, 1, 201)
    noise = rng.normal(0, 2.5, (height + frames, *photo.shape[1:])).astype(np.float32)
    for frame in range(frames):
        time = frame / frames
        swing, rise = np.sin(2 * np.pi * time), np.sin(np.pi * time)
        jolt = shake * complex(*rng.normal(size=2))
        sheet = (seen - jolt) * np.exp(-1j * (0.1 * swing + shake * rng.normal())) / (1 - 0.1 * rise)
        sheet = _unproject(sheet, tilt_axis, along, np.full(201, np.radians(tilt * swing)))
        slopes = sense * rise * (roll * along + fold * np.clip((along - crease) / 0.1, 0, 1))
        sheet = _unproject(sheet, bend_axis, along, np.radians(np.clip(slopes, -65, 65)))
        sheet += ripple * rise * 1j * wave * np.sin(9 * (sheet / wave).real + phase + 6 * time)
        places = cv2.resize(
            (sheet * side + middle).astype(np.complex64)[..., None].view("f4"), (width, height)
        )
        view = cv2.remap(photo, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        view = cv2.blur(view, [1 + int(abs(part) * side / 3) for part in (jolt.real, jolt.imag)])
        yield cv2.addWeighted(view, 1 - 0.15 * swing**2, noise[frame:][:height], 1, 0, dtype=cv2.CV_8U)


def _unproject(seen, axis, along, slopes):
    """Return the points of a sheet that appear at `seen`, if it has these slopes along one axis."""
    profile = np.cumsum(np.exp(1j * slopes)) * (along[1] - along[0])
    profile -= profile[len(along) // 2]
    zoom = 1.5 / (1.5 - profile.imag)
    level, shown = seen / axis, np.maximum.accumulate(profile.real * zoom)
    return axis * (np.interp(level.real, shown, along) + 1j * level.imag / np.interp(level.real, shown, zoom))
