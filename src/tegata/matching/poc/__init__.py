"""Dense correspondences by phase-only correlation (Takita et al. 2004), as matrix products."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats, Pixels
from tegata.matching.distinctness import require_distinct
from tegata.matching.poc.agreement import score_agreement
from tegata.matching.poc.layout import FINE_MARGIN, make_layout
from tegata.matching.poc.mirroring import LEANING_BYTES, choose_ways, find_leaning
from tegata.matching.poc.parameters import MARKS, POC
from tegata.matching.poc.search import Search, Sought, View, refine_points, search_widely
from tegata.matching.poc.sketch import make_sketch, score_sketches
from tegata.matching.poc.spectra import describe
from tegata.matching.points.correspondences import Batch
from tegata.matching.points.matcher import PAPER_SCORES, PointwiseMatcher, Template
from tegata.matching.texture import extract_reliefs, extract_texture
from tegata.matching.vectors.products import as_pairs

_POINTS = POC.grid**2
TEMPLATE = np.dtype(
    [
        ("layers", np.int8, (1 + len(MARKS.reliefs), *(POC.coarse.side + 2 * POC.overhang,) * 2)),
        ("fine_texture", np.int8, (POC.fine.side + 2 * FINE_MARGIN,) * 2),
        ("coarse_spectra", np.int8, (_POINTS, 2 * POC.coarse.frequencies)),
        ("fine_spectra", np.int8, (_POINTS, 2 * POC.fine.frequencies)),
        ("leaning", np.int8, (LEANING_BYTES,)),
        ("place", np.complex64, (2,)),
    ]
)
"""The layers are the coarse texture, and the reliefs in which a mark shows. The spectra are the grid's.
The place is zero unless the region was cut from a photo."""


class PocMatcher(PointwiseMatcher):
    """Looks for a grid of the reference's points in the probe, coarse to fine."""

    name = "poc"
    version = 2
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
        coarse = extract_texture(region, POC.coarse.scale)
        reliefs = extract_reliefs(region, POC.coarse.side, MARKS.reliefs)
        layers = [np.pad(layer, POC.overhang) for layer in (coarse, *reliefs)]
        coarse_spectra = describe(layers[0].astype(np.int16), layout.coarse.corners, layout.coarse.basis)
        fine_spectra = describe(fine.astype(np.int16), layout.fine.corners, layout.fine.basis)
        return np.array((layers, fine, coarse_spectra, fine_spectra, find_leaning(coarse), 0), TEMPLATE)

    def placed(self, template: Template, centre: complex, edge: complex) -> Template:
        template = template.copy()
        template["place"] = centre, edge
        return template

    def sketch(self, template: Template) -> NDArray[np.uint8]:
        return make_sketch(template["layers"][0], template["leaning"])

    def score_sketches(self, probe: Template, sketches: NDArray[np.uint8]) -> Floats:
        return score_sketches(probe["layers"][0], probe["leaning"], sketches)

    def lies_mirrored(self, reference: Template, probe: Template) -> bool:
        search, tried = Searcher(reference[None]), np.ones(1, bool)
        plain, mirrored = (
            score_agreement(search(probe, tried, way), make_layout())[0] for way in (False, True)
        )
        return bool(mirrored > plain)

    def warm(self) -> None:
        blank: Template = np.zeros((), TEMPLATE)
        self.score([blank], self.references([blank] * 2, "ab"), self.score_names[:1])
        self.score_sketches(blank, np.frombuffer(self.sketch(blank).tobytes(), np.uint8)[None])

    def _locate(self, probes: Sequence[Template], references: NDArray[np.void]) -> Iterator[Batch]:
        search, everyone = Searcher(references), np.ones(len(references), bool)
        return (_refine(search(probe, everyone)) for probe in probes)

    def _score_each(
        self, probes: Sequence[Template], references: NDArray[np.void], names: Sequence[str]
    ) -> Iterator[dict[str, Floats]]:
        """The paper's scores take a probe as it is. Agreement is the better of the ways that it may lie."""
        search, leanings = Searcher(references), references["leaning"].copy()
        for_paper = bool(set(names) & set(PAPER_SCORES))
        for probe in probes:
            ways = choose_ways(probe["leaning"].copy(), leanings) & ("agreement" in names)
            scores = {"agreement": np.zeros(len(references), np.float32)}
            for mirrored, tried in enumerate(ways):
                if not (searched := tried | (for_paper and not mirrored)).any():
                    continue
                found = search(probe, searched, bool(mirrored))
                if for_paper and not mirrored:
                    scores |= self._paper_scores(_refine(found), names)
                    found = found._replace(peaks=found.peaks[tried], columns=found.columns[tried])
                if tried.any():
                    agreement, _ = score_agreement(found, make_layout())
                    scores["agreement"][tried] = np.maximum(scores["agreement"][tried], agreement)
            yield scores


class Searcher:
    """Runs the wide search for one probe after another, among the same references."""

    def __init__(self, references: NDArray[np.void]) -> None:
        self._pairs = as_pairs(references["coarse_spectra"].swapaxes(0, 1))
        parts = "coarse_spectra", "fine_spectra", "fine_texture", "layers", "place"
        self._references = Sought(*(references[part].copy() for part in parts))

    def __call__(self, probe: Template, tried: Flags, mirrored: bool = False) -> Search:
        way, columns = -1 if mirrored else 1, np.flatnonzero(tried)
        fine, layers = (probe[part][..., ::way].astype(np.int16, "C") for part in ("fine_texture", "layers"))
        centre, edge = probe["place"]
        place = (-centre.conjugate(), edge.conjugate()) if mirrored else (centre, edge)
        view = View(fine, layers, np.array(place))
        peaks = search_widely(self._pairs, columns, view.layers[0], make_layout())
        return Search(peaks, columns, self._references, view)


def _refine(search: Search) -> Batch:
    points, sizes = refine_points(search, make_layout())
    return Batch(points, sizes, np.full(len(points), _POINTS), _POINTS)
