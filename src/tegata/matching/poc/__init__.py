"""Dense correspondences by phase-only correlation (Takita et al. 2004), as matrix products."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Pixels
from tegata.matching.distinctness import require_distinct
from tegata.matching.poc.agreement import score_agreement
from tegata.matching.poc.layout import FINE_MARGIN, make_layout
from tegata.matching.poc.parameters import POC
from tegata.matching.poc.search import Search, refine_points, search_widely
from tegata.matching.poc.sketch import make_sketch, score_sketches
from tegata.matching.poc.spectra import describe
from tegata.matching.points.correspondences import Batch
from tegata.matching.points.matcher import PAPER_SCORES, PointwiseMatcher, Template
from tegata.matching.texture import extract_texture
from tegata.matching.vectors.products import as_pairs

_POINTS = POC.grid**2
TEMPLATE = np.dtype(
    [
        ("coarse_texture", np.int8, (POC.coarse.side + 2 * POC.overhang,) * 2),
        ("fine_texture", np.int8, (POC.fine.side + 2 * FINE_MARGIN,) * 2),
        ("coarse_spectra", np.int8, (_POINTS, 2 * POC.coarse.frequencies)),
        ("fine_spectra", np.int8, (_POINTS, 2 * POC.fine.frequencies)),
    ]
)
"""A probe needs the textures, and a reference the spectra of its grid."""


class PocMatcher(PointwiseMatcher):
    """Looks for a grid of the reference's points in the probe, coarse to fine."""

    name = "poc"
    version = 1
    template_type = TEMPLATE

    @property
    def score_names(self) -> tuple[str, ...]:
        """RANSAC changes the paper's scores only, as agreement deals with outliers itself."""
        return (*PAPER_SCORES, "agreement") if self.ransac else ("agreement", *PAPER_SCORES)

    def template(self, region: Pixels) -> Template:
        layout = make_layout()
        fine = extract_texture(region, POC.fine.scale)
        require_distinct(region, fine)
        fine = np.pad(fine, FINE_MARGIN)
        coarse = np.pad(extract_texture(region, POC.coarse.scale), POC.overhang)
        coarse_spectra = describe(coarse.astype(np.int16), layout.coarse_corners, layout.coarse_basis)
        fine_spectra = describe(fine.astype(np.int16), layout.fine_corners, layout.fine_basis)
        return np.array((coarse, fine, coarse_spectra, fine_spectra), TEMPLATE)

    def sketch(self, template: Template) -> NDArray[np.uint8]:
        return make_sketch(template["coarse_texture"])

    def score_sketches(self, probe: Template, sketches: NDArray[np.uint8]) -> Floats:
        return score_sketches(probe["coarse_texture"], sketches)

    def warm(self) -> None:
        blank: Template = np.zeros((), TEMPLATE)
        self.score([blank], self.references([blank] * 2, "ab"), self.score_names[:1])
        self.score_sketches(blank, np.frombuffer(self.sketch(blank).tobytes(), np.uint8)[None])

    def _locate(self, probes: Sequence[Template], references: NDArray[np.void]) -> Iterator[Batch]:
        return map(_refine, search_coarsely(probes, references))

    def _score_each(
        self, probes: Sequence[Template], references: NDArray[np.void], names: Sequence[str]
    ) -> Iterator[dict[str, Floats]]:
        for search in search_coarsely(probes, references):
            scores = self._paper_scores(_refine(search), names) if set(names) & set(PAPER_SCORES) else {}
            if "agreement" in names:
                scores["agreement"] = score_agreement(search, make_layout())
            yield scores


def search_coarsely(probes: Sequence[Template], references: NDArray[np.void]) -> Iterator[Search]:
    """Run the coarse level for each probe in turn against all references."""
    coarse_spectra = as_pairs(references["coarse_spectra"].swapaxes(0, 1))
    fine_spectra, textures = references["fine_spectra"].copy(), references["fine_texture"].copy()
    for probe in probes:
        peaks = search_widely(coarse_spectra, probe["coarse_texture"].astype(np.int16), make_layout())
        yield Search(
            peaks,
            fine_spectra,
            textures,
            probe["fine_texture"].astype(np.int16),
            probe["fine_spectra"].copy(),
        )


def _refine(search: Search) -> Batch:
    points, sizes = refine_points(search, make_layout())
    return Batch(points, sizes, np.full(len(points), _POINTS), _POINTS)
