"""The spectra of blocks, and their phase-only correlation, both as integer matrix products.

A block's spectrum is its product with a windowed Fourier basis. The POC function of two blocks at some
lags is the product of their cross spectrum with the Fourier basis of those lags, and at lag zero it is
simply the dot product of the two spectra.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats, Integers, Points
from tegata._support.compiling import kernel
from tegata.matching.poc.parameters import Level
from tegata.matching.texture import GAIN
from tegata.matching.vectors.products import lay_out_columns, multiply, multiply_rows

UNIT = 256
"""The length of a spectrum. Its elements fit int8."""

_WAVE = 127  # the amplitude of the bases
_LEAST_FILLED = 0.25  # of the power of a block full of texture; a sliver would fit any other sliver
_CROSS_SHIFT = 5  # bits dropped from a cross spectrum, to keep its products in range
_HALF = 2 ** (_CROSS_SHIFT - 1)
_LAG_BITS = 8  # below a value of the POC function, for the number of its lag


class Basis(NamedTuple):
    """The windowed waves that give the spectrum of a block: real parts, then imaginary parts.

    A block whose transform has less than `least_power` is mostly blank.
    """

    block: int
    frequencies: int
    waves: NDArray[np.int16]
    least_power: float


class Lags(NamedTuple):
    """Where a POC function is taken, and the tables that take it.

    Attributes:
        offsets: (lags,) x + iy on a square lattice.
        step: Of that lattice.
        waves: Give the function's value at each lag, from a cross spectrum.
        slopes: (lags, 2, 2 * frequencies) give its gradient there.
        curvature: Of a typical peak of height 1, along each axis.
    """

    offsets: Points
    step: float
    waves: NDArray[np.int16]
    slopes: NDArray[np.int16]
    curvature: float


class Peaks(NamedTuple):
    """The (pairs, points) heights of POC functions, and each block's move as x + iy in pixels."""

    heights: Floats
    shifts: Points

    def of(self, pairs: Integers | Flags | slice) -> "Peaks":
        return Peaks(self.heights[pairs], self.shifts[pairs])


def lowest_frequencies(level: Level) -> Floats:
    """Give (frequencies, 2) in radians a pixel, from one half of the plane, as the other mirrors it."""
    half = level.block // 2
    cycles = [(u, v) for u in range(half) for v in range(1 - half, half) if (u, v) > (0, 0)]
    cycles.sort(key=lambda each: each[0] ** 2 + each[1] ** 2)
    return 2 * np.pi / level.block * np.array(cycles[: level.frequencies])


def make_waves(level: Level) -> NDArray[np.complex128]:
    """Give the (frequencies, pixels) windowed waves of a block."""
    steps = np.arange(level.block) - (level.block - 1) / 2
    pixels = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    window = np.cos(np.pi * pixels / level.block).prod(axis=1)
    return _WAVE * window * np.exp(-1j * lowest_frequencies(level) @ pixels.T)


def make_basis(level: Level) -> Basis:
    waves = make_waves(level)
    full_power = level.block**2 / 2 * (np.abs(GAIN * waves[0]) ** 2).sum()
    columns = lay_out_columns(split_waves(waves.T).T)
    return Basis(level.block, level.frequencies, columns, _LEAST_FILLED * full_power)


def make_lags(level: Level, reach: float, step: float) -> Lags:
    steps = np.arange(-(reach // step), reach // step + 1) * step
    offsets = np.array([(x, y) for y in steps for x in steps if np.hypot(x, y) <= reach], np.float32)
    frequencies = lowest_frequencies(level)
    waves = _WAVE * np.exp(1j * offsets @ frequencies.T)
    slopes = 1j * frequencies.T * waves[:, None]
    curvature = float(np.mean(frequencies**2))
    return Lags(
        offsets.view(np.complex64)[:, 0],
        step,
        lay_out_columns(split_waves(waves)),
        split_waves(slopes),
        curvature,
    )


def make_bearings(level: Level) -> Floats:
    """Give (2, 2 * frequencies): the cosine and the sine of twice each element's direction."""
    angles = np.tile(2 * np.angle(lowest_frequencies(level) @ [1, 1j]), 2)
    return np.array([np.cos(angles), np.sin(angles)], np.float32)


def split_waves(waves: NDArray[np.complexfloating]) -> NDArray[np.int16]:
    """Round them, and put the imaginary parts after the real ones."""
    return np.rint(np.concatenate([waves.real, waves.imag], axis=-1)).astype(np.int16, order="C")


def describe(textures: NDArray[np.int16], corners: Integers, basis: Basis) -> NDArray[np.int16]:
    """Give the (..., blocks, 2 * frequencies) spectra of the blocks with the top left (x, y) `corners`.

    Each frequency is divided by the root of its magnitude: phase alone would weigh noise like signal.
    A block that is mostly blank gets zeros.

    Args:
        textures: (..., height, width)
    """
    height, width = textures.shape[-2:]
    starts = np.arange(0, textures.size, height * width)[:, None] + corners[:, 1] * width + corners[:, 0]
    steps = np.arange(basis.block)[:, None] * width + np.arange(0, basis.block, 2)
    transforms = multiply(textures.ravel(), starts.ravel(), steps.ravel(), basis.waves)
    spectra = _whiten(transforms, np.uintp(basis.frequencies), basis.least_power)
    return spectra.reshape(*textures.shape[:-2], len(corners), 2 * basis.frequencies)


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
    """Multiply (pairs, points, 2 * frequencies) spectra of references by the conjugates of the probes'."""
    frequencies = np.uintp(probes.shape[2] // 2)
    cross = np.empty(probes.shape, np.int16)
    for pair in range(len(probes)):
        for point in range(probes.shape[1]):
            for k in range(frequencies):
                a, b = references[pair, point, k], references[pair, point, frequencies + k]
                c, d = probes[pair, point, k], probes[pair, point, frequencies + k]
                cross[pair, point, k] = np.int16(a * c + b * d + _HALF) >> _CROSS_SHIFT
                cross[pair, point, frequencies + k] = np.int16(b * c - a * d + _HALF) >> _CROSS_SHIFT
    return cross


def find_peaks(cross: NDArray[np.int16], lags: Lags) -> Peaks:
    """Find the peak of each POC function: the best lag, and from there one step of Newton's method.

    Heights are about 1 at most.
    """
    flat = cross.reshape(-1, cross.shape[2])
    values = multiply_rows(flat, lags.waves)
    heights, shifts = _climb(values, flat, lags.offsets, lags.step, lags.slopes, lags.curvature)
    return Peaks(heights.reshape(cross.shape[:2]), shifts.reshape(cross.shape[:2]))


@kernel
def _climb(
    values: NDArray[np.int32],
    cross: NDArray[np.int16],
    offsets: Points,
    step: float,
    slopes: NDArray[np.int16],
    curvature: float,
) -> tuple[Floats, Points]:
    heights, shifts = np.empty(len(cross), np.float32), np.empty(len(cross), np.complex64)
    reach = np.float32(step / 2)
    for block in range(len(cross)):
        best = np.int32(1 << _LAG_BITS)
        for lag in range(values.shape[1]):
            best = np.maximum(best, np.int32((values[block, lag] << _LAG_BITS) + lag))
        lag, height = best & (2**_LAG_BITS - 1), np.float32(best >> _LAG_BITS)
        slope_x = slope_y = np.int32(0)
        for k in range(cross.shape[1]):
            slope_x = np.int32(slope_x + cross[block, k] * slopes[lag, 0, k])
            slope_y = np.int32(slope_y + cross[block, k] * slopes[lag, 1, k])
        x = min(max(np.float32(slope_x) / (height * np.float32(curvature)), -reach), reach)
        y = min(max(np.float32(slope_y) / (height * np.float32(curvature)), -reach), reach)
        heights[block] = (height + (slope_x * x + slope_y * y) / 2) * (2**_CROSS_SHIFT / (_WAVE * UNIT**2))
        shifts[block] = offsets[lag] + complex(x, y)
    return heights, shifts


@kernel
def weigh_surfaces(cross: NDArray[np.int16], bearings: Floats) -> Floats:
    """Give the factor that puts a peak in standard deviations of its POC function, and lowers a ridge.

    Both show in the power spectrum. Its sum gives the deviation (Parseval's theorem). Its roundness is 1
    for a peak that fixes both directions alike, and 0 for the ridge of a straight line.

    Args:
        bearings: From `make_bearings`.
    """
    factors = np.empty(cross.shape[:2], np.float32)
    for pair in range(len(cross)):
        for point in range(cross.shape[1]):
            total = along = across = np.float32(0)
            for k in range(cross.shape[2]):
                power = np.float32(cross[pair, point, k]) * np.float32(cross[pair, point, k])
                total += power
                along, across = along + power * bearings[0, k], across + power * bearings[1, k]
            whole = max(total, np.float32(1))
            roundness = max(total * total - along * along - across * across, np.float32(0)) / (whole * whole)
            factors[pair, point] = np.sqrt(np.sqrt(roundness) / whole) * (2**0.5 * UNIT**2 / 2**_CROSS_SHIFT)
    return factors
