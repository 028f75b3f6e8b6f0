"""A whole matcher from a function that turns a region into a vector."""

import hashlib
import math
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tegata._support.arrays import Floats, Pixels
from tegata.errors import PhotoError, TegataError
from tegata.matching.protocols import Stack
from tegata.regions import Framing

_NORM = 30_000  # Of a stored vector. Products of two are integers, which float64 adds exactly in any order.
_TRIAL_SIDE = 160  # pixels
_TRIAL_BITS = 32  # Another function changes some of them, and another processor's rounding none.


class Embedder:
    """Scores two regions by the cosine of the vectors that a function makes of them.

    The function is tried once on a region of noise, which tells its length and its version.

    Args:
        embed: Takes a grey uint8 region, and returns numbers, always as many. It is called from many
            threads at once, and raises `PhotoError` to refuse a region.
        name: By which templates, calibrations and galleries know it. The default is the function's.
        version: Change it whenever the vectors change. The default follows from the trial.
        length: How many numbers it returns. With this and `version` there is no trial.
        colour_framing: Cut the regions in this way, and pass them in RGB.
    """

    score_names = ("cosine",)
    best_score = 1.0

    def __init__(
        self,
        embed: Callable[[Pixels], ArrayLike],
        *,
        name: str | None = None,
        version: int | str | None = None,
        length: int | None = None,
        colour_framing: Framing | None = None,
    ) -> None:
        self._embed, self._version, self._length = embed, version, length
        self.name = self.variant = name or str(getattr(embed, "__name__", type(embed).__name__))
        self._trial_side, self._in_colour = _TRIAL_SIDE, colour_framing is not None
        if colour_framing:
            self.colour_framing, self._trial_side = colour_framing, colour_framing.size

    def __repr__(self) -> str:
        return f"Embedder(name={self.name!r})"

    @cached_property
    def version(self) -> int | str:
        """As given, or else on which side of some fixed planes the trial's vector lies."""
        if self._version is not None:
            return self._version
        planes = _noise(_TRIAL_BITS, len(self._trial)) - 127.5
        return np.packbits(planes @ self._trial > 0).tobytes().hex()

    @cached_property
    def template_type(self) -> np.dtype[Any]:
        return np.dtype(("<i2", (self._length or len(self._trial),)))

    def template(self, region: Pixels) -> NDArray[np.int16]:
        vector, (length,) = self._vector(region), self.template_type.shape
        if len(vector) != length:
            raise TegataError(
                f"The matcher {self.name} gave {len(vector):,} numbers for one region and {length:,} for "
                "another. Let it bring all regions to one size first. If yours have one size, wrap it as "
                f"tegata.Embedder(function, length={len(vector)})."
            )
        if not 0 < (norm := float(np.linalg.norm(vector))) < math.inf:
            raise PhotoError(f"the matcher {self.name} gave only zeros for it, or no numbers. Use another.")
        return np.rint(vector * (_NORM / norm)).astype("<i2")

    def references(self, templates: Sequence[NDArray[np.int16]], labels: Sequence[str]) -> Stack:
        return Stack(np.asarray(templates, np.float64), labels)

    def score(self, probes: Sequence[NDArray[np.int16]], references: Stack, names: Sequence[str]) -> Floats:
        rows, columns = np.asarray(probes, np.float64), references.templates
        squares = np.outer(np.vecdot(rows, rows), np.vecdot(columns, columns))
        return np.repeat((rows @ columns.T / np.sqrt(squares)).astype(np.float32)[None], len(names), axis=0)

    @cached_property
    def _trial(self) -> Floats:
        try:
            return self._vector(_noise(self._trial_side, self._trial_side))
        except Exception as error:
            raise TegataError(
                f"The matcher {self.name} failed on the {self._trial_side} x {self._trial_side} pixels of "
                f"noise on which it is tried ({type(error).__name__}: {error}). If it is not meant for such "
                "a region, wrap it as tegata.Embedder(function, version=..., length=...)."
            ) from error

    def _vector(self, region: Pixels) -> Floats:
        own = np.dstack([region] * 3) if self._in_colour and region.ndim == 2 else region.copy()
        return np.asarray(self._embed(own), np.float64).ravel()


def _noise(rows: int, columns: int) -> Pixels:
    """Return bytes that look random, and are the same in every version of NumPy."""
    stream = hashlib.shake_128(b"%d %d" % (rows, columns)).digest(rows * columns)
    return np.frombuffer(stream, np.uint8).reshape(rows, columns)
