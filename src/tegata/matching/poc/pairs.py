"""What a template holds, and many pairs of templates that are judged together."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Integers
from tegata.matching.poc.layout import FINE_MARGIN
from tegata.matching.poc.mirroring import LEANING_BYTES
from tegata.matching.poc.parameters import POC
from tegata.matching.points.matcher import TemplateArray

_POINTS = POC.grid**2
_COARSE = (POC.coarse.side + 2 * POC.overhang,) * 2

TEMPLATE = np.dtype(
    [
        ("coarse_texture", np.int8, _COARSE),
        ("near_relief", np.int8, _COARSE),
        ("broad_relief", np.int8, _COARSE),
        ("fine_texture", np.int8, (POC.fine.side + 2 * FINE_MARGIN,) * 2),
        ("coarse_spectra", np.int8, (_POINTS, 2 * POC.coarse.frequencies)),
        ("fine_spectra", np.int8, (_POINTS, 2 * POC.fine.frequencies)),
        ("leaning", np.int8, (LEANING_BYTES,)),
        ("place", np.complex64, (2,)),
    ]
)
"""Images are padded, and the spectra are the grid's. A mark shows in the reliefs.
The place is as `TakesPlace` has it, or zero unless the region was cut from a photo."""


def mirror(probe: TemplateArray) -> TemplateArray:
    """Turn round those parts of a template that are read of a probe."""
    mirrored = np.asarray(probe).copy()  # Of a row of a stack, `np.array` would give a view.
    for part in ("coarse_texture", "near_relief", "broad_relief", "fine_texture"):
        mirrored[part] = probe[part][..., ::-1]
    mirrored["place"] = probe["place"].conj() * [-1, 1]
    return mirrored


@dataclass(frozen=True)
class TemplatePairs:
    """Pair i is `references[columns[i]]` and `probes[rows[i]]`."""

    references: NDArray[np.void]
    probes: NDArray[np.void]
    columns: Integers
    rows: Integers

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, chosen: Integers | Flags | slice) -> "TemplatePairs":
        return replace(self, columns=self.columns[chosen], rows=self.rows[chosen])

    def reference(self, part: str) -> NDArray[Any]:
        return self.references[part][self.columns]

    def probe(self, part: str) -> NDArray[Any]:
        return self.probes[part][self.rows]
