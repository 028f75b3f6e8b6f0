"""The agreement of many probes with many references, from the way round to the check for marks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Flags, Floats
from tegata.matching.poc.agreement import Cap, score_agreement, screen
from tegata.matching.poc.gist import condense
from tegata.matching.poc.marks import allowed_scores
from tegata.matching.poc.mirroring import choose_ways
from tegata.matching.poc.pairs import TemplatePairs, mirror
from tegata.matching.poc.search import Places, search_widely
from tegata.matching.poc.spectra import Peaks
from tegata.matching.points.matcher import TemplateArray


def score_either_way(probes: Sequence[TemplateArray], references: NDArray[np.void]) -> Floats:
    """Give the (probes, references) agreement in the better of the ways that each pair may lie."""
    leanings = references["leaning"].copy()
    tried = np.vstack([choose_ways(probe["leaning"].copy(), leanings) for probe in probes])
    both = [each for probe in probes for each in (probe, mirror(probe))]
    return score_tried(both, references, tried).reshape(len(probes), 2, -1).max(axis=1)


def score_tried(
    probes: Sequence[TemplateArray], references: NDArray[np.void], tried: Flags, judge: Cap = allowed_scores
) -> Floats:
    """Give the (probes, references) agreement of the pairs that are tried, as they lie, or else 0."""
    spectra, scores = references["coarse_spectra"].copy(), np.zeros(tried.shape, np.float32)
    gists, searched = condense(spectra), []
    for row in np.flatnonzero(tried.any(axis=1)).tolist():
        columns, probe = np.flatnonzero(tried[row]), Places.of(probes[row]["coarse_texture"])
        scores[row, columns], promising = screen(search_widely(spectra, columns, probe, gists))
        if len(columns := columns[promising]):
            peaks = search_widely(spectra, columns, probe)
            searched.append((np.full(len(columns), row), columns, *peaks))
    if searched:
        rows, columns, heights, shifts = map(np.concatenate, zip(*searched, strict=True))
        pairs = TemplatePairs(references, np.array(probes), columns, rows)
        scores[rows, columns] = score_agreement(pairs, Peaks(heights, shifts), judge)
    return scores
