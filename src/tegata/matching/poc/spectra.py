"""The spectra of blocks, and their phase-only correlation, both as integer matrix products.

A block's spectrum is its product with a windowed Fourier basis. The POC function of two blocks at some
lags is the product of their cross spectrum with the Fourier basis of those lags, and at lag zero it is
simply the dot product of the two spectra.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers
from tegata._support.compiling import kernel
from tegata.matching.poc.parameters import Level
from tegata.matching.texture import GAIN
from tegata.matching.vectors.products import (
    Candidates,
    find_nearest,
    index_of,
    lay_out_all,
    multiply,
    similarity_of,
)

UNIT = 256
"""The length of a spectrum. Its elements fit int8."""

_WAVE = 127  # the amplitude of the bases
_LEAST_FILLED = 0.25  # of the power of a block full of texture; a sliver would fit any other sliver
_CROSS_SHIFT = 5  # bits dropped from a cross spectrum, to keep its products in range


class Basis(NamedTuple):
    """The windowed waves that give the spectrum of a block: real parts, then imaginary parts.

    A block whose transform has less than `least_power` is mostly blank.
    """

    block: int
    frequencies: int
    waves: Candidates
    least_power: float


class Lags(NamedTuple):
    """Where a POC function is taken, and the tables that take it.

    Attributes:
        offsets: (lags, 2) on a square lattice.
        step: Of that lattice.
        waves: Give the function's value at each lag, from a cross spectrum.
        slopes: (lags, 2, 2 * frequencies) give its gradient there.
        curvature: Of a typical peak of height 1, along each axis.
    """

    offsets: Floats
    step: float
    waves: Candidates
    slopes: NDArray[np.int16]
    curvature: float


def lowest_frequencies(level: Level) -> Floats:
    """Give (frequencies, 2) in radians a pixel, from one half of the plane, as the other mirrors it."""
    half = level.block // 2
    cycles = [(u, v) for u in range(half) for v in range(1 - half, half) if (u, v) > (0, 0)]
    cycles.sort(key=lambda each: each[0] ** 2 + each[1] ** 2)
    return 2 * np.pi / level.block * np.array(cycles[: level.frequencies])


def make_basis(level: Level) -> Basis:
    steps = np.arange(level.block) - (level.block - 1) / 2
    pixels = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    window = np.cos(np.pi * pixels / level.block).prod(axis=1)
    waves = _WAVE * window * np.exp(-1j * lowest_frequencies(level) @ pixels.T)
    full_power = level.block**2 / 2 * ((GAIN * _WAVE * window) ** 2).sum()
    return Basis(level.block, level.frequencies, lay_out_all(_split(waves.T).T), _LEAST_FILLED * full_power)


def make_lags(level: Level, reach: float, step: float) -> Lags:
    steps = np.arange(-(reach // step), reach // step + 1) * step
    offsets = np.array([(x, y) for y in steps for x in steps if np.hypot(x, y) <= reach], np.float32)
    frequencies = lowest_frequencies(level)
    waves = _WAVE * np.exp(1j * offsets @ frequencies.T)
    slopes = 1j * frequencies.T * waves[:, None]
    return Lags(offsets, step, lay_out_all(_split(waves)), _split(slopes), float(np.mean(frequencies**2)))


def make_bearings(level: Level) -> Floats:
    """Give the cosine and the sine of twice the direction of each element of a spectrum."""
    angles = np.tile(2 * np.angle(lowest_frequencies(level) @ [1, 1j]), 2)
    return np.array([np.cos(angles), np.sin(angles)], np.float32)


def _split(waves: NDArray[np.complexfloating]) -> NDArray[np.int16]:
    return np.rint(np.concatenate([waves.real, waves.imag], axis=-1)).astype(np.int16, order="C")


@kernel
def describe(texture: NDArray[np.int16], corners: Integers, basis: Basis) -> NDArray[np.int16]:
    """Give the (blocks, 2 * frequencies) spectra of the blocks with the top left (x, y) `corners`.

    Each frequency is divided by the root of its magnitude: phase alone would weigh noise like signal.
    A block that is mostly blank gets zeros.
    """
    words = basis.block // 2
    blocks = np.empty((len(corners), basis.block * words), np.int32)
    # Blocks are copied two pixels at a time, from whichever of two views starts at the right pixel.
    flat = texture.reshape(-1)
    views = flat.view(np.int32), flat[1:-1].view(np.int32)
    for block in range(len(corners)):
        start = corners[block, 1] * texture.shape[1] + corners[block, 0]
        source = views[start % 2]
        for row in range(basis.block):
            for word in range(words):
                at = start // 2 + row * (texture.shape[1] // 2) + word
                blocks[block, np.uintp(row * words + word)] = source[np.uintp(at)]
    return _whiten(multiply(blocks, basis.waves), np.uintp(basis.frequencies), basis.least_power)


@kernel
def _whiten(transforms: NDArray[np.int32], frequencies: np.uintp, least_power: float) -> NDArray[np.int16]:
    spectra = np.empty((len(transforms), 2 * np.intp(frequencies)), np.int16)
    gains = np.empty(frequencies, np.float32)
    for block in range(len(transforms)):
        energy = power = np.float32(0)
        for k in range(frequencies):
            real, imaginary = np.float32(transforms[block, k]), np.float32(transforms[block, frequencies + k])
            magnitude = np.sqrt(real * real + imaginary * imaginary + np.float32(1))
            gains[k] = np.float32(1) / np.sqrt(magnitude)
            energy, power = energy + magnitude, power + magnitude * magnitude
        scale = np.float32(UNIT * (power >= least_power)) / np.sqrt(energy)
        for k in range(frequencies):
            for part in (k, frequencies + k):
                value = np.rint(np.float32(transforms[block, part]) * gains[k] * scale)
                spectra[block, part] = np.int32(min(max(value, np.float32(-127)), np.float32(127)))
    return spectra


@kernel
def cross_spectra(references: NDArray[np.int8], probes: NDArray[np.int16]) -> NDArray[np.int16]:
    """Multiply each reference spectrum by the conjugate of its probe spectrum."""
    frequencies = np.uintp(probes.shape[1] // 2)
    cross = np.empty(probes.shape, np.int16)
    for block in range(len(probes)):
        for k in range(frequencies):
            a, b = references[block, k], references[block, frequencies + k]
            c, d = probes[block, k], probes[block, frequencies + k]
            cross[block, k] = np.int16(a * c + b * d + 2 ** (_CROSS_SHIFT - 1)) >> _CROSS_SHIFT
            cross[block, frequencies + k] = np.int16(b * c - a * d + 2 ** (_CROSS_SHIFT - 1)) >> _CROSS_SHIFT
    return cross


@kernel
def find_peaks(cross: NDArray[np.int16], lags: Lags) -> Floats:
    """Find the peak of each POC function: the best lag, and from there one step of Newton's method.

    Returns:
        (3, blocks): the height, about 1 at most, and the x and y at which the probe shows the block.
    """
    peaks = np.empty((3, len(cross)), np.float32)
    for block, best in enumerate(find_nearest(cross.view(np.int32), lags.waves)[:, 0]):
        lag, height = index_of(best), max(similarity_of(best), 1)
        slope_x = slope_y = np.int32(0)
        for k in range(cross.shape[1]):
            slope_x = np.int32(slope_x + cross[block, k] * lags.slopes[lag, 0, k])
            slope_y = np.int32(slope_y + cross[block, k] * lags.slopes[lag, 1, k])
        x = min(max(slope_x / (height * lags.curvature), -lags.step / 2), lags.step / 2)
        y = min(max(slope_y / (height * lags.curvature), -lags.step / 2), lags.step / 2)
        peaks[0, block] = (height + (slope_x * x + slope_y * y) / 2) * (2**_CROSS_SHIFT / (_WAVE * UNIT**2))
        peaks[1, block], peaks[2, block] = lags.offsets[lag, 0] + x, lags.offsets[lag, 1] + y
    return peaks


@kernel
def describe_surfaces(cross: NDArray[np.int16], bearings: Floats) -> tuple[Floats, Floats]:
    """Tell the shape of each POC function over all its lags, from its power spectrum.

    Args:
        bearings: (2, 2 * frequencies) from `make_bearings`.

    Returns:
        Its standard deviation (Parseval's theorem), and its roundness: 1 for a peak that fixes both
        directions alike, and 0 for the ridge that a straight line gives.
    """
    deviations, roundness = np.empty(len(cross), np.float32), np.empty(len(cross), np.float32)
    for block in range(len(cross)):
        total = along = across = np.float32(0)
        for k in range(cross.shape[1]):
            power = np.float32(cross[block, k]) * np.float32(cross[block, k])
            total += power
            along += power * bearings[0, k]
            across += power * bearings[1, k]
        deviations[block] = np.sqrt(total / 2) * (2**_CROSS_SHIFT / UNIT**2)
        roundness[block] = np.maximum(1 - (along * along + across * across) / np.maximum(total * total, 1), 0)
    return deviations, roundness
