"""The gist of a coarse spectrum: a few numbers that hold most of its power.

A block's window ties neighbouring frequencies together, so spectra vary far more in some directions than
in others.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import slices
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.spectra import UNIT, make_waves, split_waves
from tegata.matching.vectors.nearest import LARGEST
from tegata.matching.vectors.products import lay_out_columns, multiply_rows

_BITS = 10  # that a product with the axes has beyond a gist
_AT_ONCE = 2048  # spectra that fit the processor's cache


def condense(spectra: NDArray[np.integer]) -> NDArray[np.int8]:
    """Give the (..., `POC.gist`) gists of coarse spectra. None is longer than `LARGEST`."""
    rows = spectra.reshape(-1, spectra.shape[-1])
    gists = np.empty((len(rows), POC.gist), np.int8)
    for part in slices(len(rows), _AT_ONCE):
        products = multiply_rows(rows[part].astype(np.int16, copy=False), _make_axes())
        products += 1 << _BITS - 1
        products >>= _BITS
        gists[part] = products.astype(np.int8)[:, : POC.gist]
    return gists.reshape(*spectra.shape[:-1], POC.gist)


@cache
def _make_axes() -> NDArray[np.int16]:
    """Give the directions in which the spectra of white noise vary most."""
    waves = split_waves(make_waves(POC.coarse).T)
    # Without this slight tilt, the choice among equal directions and signs would depend on the processor.
    tilt = np.geomspace(1, 1.01, waves.shape[1])
    axes = np.linalg.svd(waves * tilt, full_matrices=False)[2][: POC.gist]
    signs = np.sign(axes @ np.sin(np.arange(len(tilt))))[:, None]
    return lay_out_columns(np.rint(axes * signs * (LARGEST << _BITS) / UNIT).astype(np.int16))
