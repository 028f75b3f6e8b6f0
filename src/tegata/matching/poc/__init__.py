"""Dense correspondences by phase-only correlation (Takita et al. 2004), as matrix products."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Pixels
from tegata.matching.distinctness import require_distinct
from tegata.matching.poc.layout import FINE_MARGIN, make_layout
from tegata.matching.poc.mirroring import find_leaning
from tegata.matching.poc.pairs import TEMPLATE, mirror
from tegata.matching.poc.parameters import MARKS, POC
from tegata.matching.poc.scoring import score_either_way, score_tried
from tegata.matching.poc.search import Places, refine_points, search_widely
from tegata.matching.poc.sketch import make_sketch, score_sketches
from tegata.matching.poc.spectra import describe
from tegata.matching.points.correspondences import Batch
from tegata.matching.points.matcher import PAPER_SCORES, PointwiseMatcher, TemplateArray
from tegata.matching.texture import Textures


class PocMatcher(PointwiseMatcher):
    """Looks for a grid of the reference's points in the probe, coarse to fine."""

    name = "poc"
    version = 3
    template_type = TEMPLATE

    @property
    def score_names(self) -> tuple[str, ...]:
        """RANSAC changes the paper's scores only, as agreement deals with outliers itself."""
        return (*PAPER_SCORES, "agreement") if self.ransac else ("agreement", *PAPER_SCORES)

    def template(self, region: Pixels) -> TemplateArray:
        require_distinct(textures := Textures(region))
        return _make_template(textures)

    def placed(self, template: TemplateArray, centre: complex, edge: complex) -> TemplateArray:
        template = template.copy()
        template["place"] = centre, edge
        return template

    def sketch(self, template: TemplateArray) -> NDArray[np.uint8]:
        return make_sketch(template["coarse_texture"], template["leaning"])

    def score_sketches(self, probe: TemplateArray, sketches: NDArray[np.uint8]) -> Floats:
        return score_sketches(probe["coarse_texture"], probe["leaning"], sketches)

    def lies_mirrored(self, reference: TemplateArray, probe: TemplateArray) -> bool:
        plain, mirrored = score_tried([probe, mirror(probe)], reference[None], np.ones((2, 1), bool))[:, 0]
        return bool(mirrored > plain)

    def warm(self) -> None:
        noise = np.random.default_rng(0).normal(size=(POC.fine.side,) * 2)
        template = _make_template(Textures((128 + 20 * noise).astype(np.uint8)))
        self.score([template], self.references([template] * 2, "ab"), self.score_names[:1])
        self.score_sketches(template, np.frombuffer(self.sketch(template).tobytes(), np.uint8)[None])

    def _locate(self, probes: Sequence[TemplateArray], references: NDArray[np.void]) -> Iterator[Batch]:
        coarse, fine = references["coarse_spectra"].copy(), references["fine_spectra"].copy()
        for probe in probes:
            found = search_widely(coarse, np.arange(len(references)), Places.of(probe["coarse_texture"]))
            yield refine_points(fine, found, probe["fine_texture"])

    def _score_tile(
        self, probes: Sequence[TemplateArray], references: NDArray[np.void], names: Sequence[str]
    ) -> dict[str, Floats]:
        """The paper's scores take a probe as it is. Agreement is the better of the ways that it may lie."""
        scores = super()._score_tile(probes, references, names) if set(names) & set(PAPER_SCORES) else {}
        if "agreement" in names:
            scores["agreement"] = score_either_way(probes, references)
        return scores


def _make_template(textures: Textures) -> TemplateArray:
    template, layout = np.zeros((), TEMPLATE), make_layout()
    coarse, fine = slice(POC.overhang, -POC.overhang), slice(FINE_MARGIN, -FINE_MARGIN)
    template["coarse_texture"][coarse, coarse] = textures.at(POC.coarse.scale)
    template["fine_texture"][fine, fine] = textures.at(POC.fine.scale)
    reliefs = textures.reliefs(POC.coarse.side, MARKS.reliefs)
    template["near_relief"][coarse, coarse], template["broad_relief"][coarse, coarse] = reliefs
    template["leaning"] = find_leaning(textures.at(POC.coarse.scale))
    for level in (layout.coarse, layout.fine):
        texture = template[f"{level.name}_texture"].astype(np.int16)
        template[f"{level.name}_spectra"] = describe(texture, level.corners, level.basis)
    return template
