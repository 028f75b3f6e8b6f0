import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.demo.hands import draw_palm
from tegata.matching import create_matcher
from tegata.matching.poc.gist import condense
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.search import Places, search_widely
from tegata.matching.poc.spectra import (
    UNIT,
    cross_spectra,
    describe,
    find_peaks,
    lowest_frequencies,
    make_basis,
    make_bearings,
    make_lags,
    weigh_surfaces,
)
from tegata.matching.vectors.nearest import LARGEST

LEVELS = [POC.coarse, POC.fine]


def textbook_spectrum(block, level):
    """The windowed FFT of a block, band-limited and divided by the root of its magnitude."""
    window = np.sin(np.pi * (np.arange(level.block) + 0.5) / level.block)
    spectrum = np.fft.fft2(block * np.outer(window, window))
    u, v = np.rint(lowest_frequencies(level) * level.block / (2 * np.pi)).astype(int).T
    band = np.zeros(spectrum.shape, bool)
    band[v, u] = band[-v, -u] = True
    spectrum = band * spectrum / np.sqrt(abs(spectrum))
    return spectrum / np.linalg.norm(spectrum)


def textbook_poc(first, second, level):
    cross = textbook_spectrum(second, level) * textbook_spectrum(first, level).conj()
    return np.fft.ifft2(cross).real * cross.size


@pytest.mark.parametrize("level", LEVELS)
@given(seed=st.integers(0, 999), dx=st.integers(-2, 2), dy=st.integers(-2, 2))
def test_matrix_products_equal_the_textbook_fft(level, seed, dx, dy):
    texture = np.random.default_rng(seed).integers(-127, 128, (30, 30), np.int16)
    corners = np.array([[5, 6], [5 + dx, 6 + dy]])
    blocks = [texture[y : y + level.block, x : x + level.block] for x, y in corners]
    surface = textbook_poc(*blocks, level)

    first, second = describe(texture, corners, make_basis(level))
    assert first.astype(int) @ second / UNIT**2 == pytest.approx(surface[0, 0], abs=0.02)
    cross = cross_spectra(np.int8([[first]]), second[None, None])
    power = (cross.reshape(2, -1).astype(float) ** 2).sum(axis=0)
    alignment = abs(np.average(np.exp(2j * np.angle(lowest_frequencies(level) @ [1, 1j])), weights=power))
    factor = (1 - alignment**2) ** 0.25 / surface.std()
    assert weigh_surfaces(cross, make_bearings(level)).item() == pytest.approx(factor, rel=0.03)
    peaks = find_peaks(cross, make_lags(level, 3, 1))
    height, shift = (each.item() for each in peaks)
    assert height == pytest.approx(surface[round(shift.imag), round(shift.real)], abs=0.03)
    assert height == pytest.approx(surface.max(), abs=0.03)


def test_a_glance_finds_most_peaks_of_the_wide_search_and_none_higher():
    templates = np.array([create_matcher("poc").template(draw_palm(palm)) for palm in range(6)])
    spectra, probe = templates["coarse_spectra"].copy(), Places.of(templates[0]["coarse_texture"])
    gists = condense(spectra)
    whole, glance = (search_widely(spectra, np.arange(1, 6), probe, each) for each in (None, gists))
    assert np.linalg.norm(gists, axis=2).max() < LARGEST + 2
    assert np.mean(glance.shifts == whole.shifts) > 0.7
    assert (glance.heights <= whole.heights).all()


@settings(max_examples=20)
@given(dx=st.floats(-20, 20), dy=st.floats(-20, 20))
def test_a_shift_is_found_to_a_fraction_of_a_pixel(dx, dy):
    matcher, palm = create_matcher("poc"), draw_palm(1, 0)
    shifted = cv2.warpAffine(palm, np.array([[1, 0, dx], [0, 1, dy]]), (160, 160), flags=cv2.INTER_CUBIC)
    found = matcher.correspond(matcher.template(palm), matcher.template(shifted))
    assert found.matched.sum() > 30
    assert np.median(abs(found.displacements[found.matched] - (dx, dy)), axis=0).max() < 0.25
