"""What the matchers of the palm paper share: correspondences in, the paper's scores out."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import product
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Pixels, slices
from tegata.matching.fusion import Fusion
from tegata.matching.points.correspondences import Batch, Correspondences
from tegata.matching.points.ransac import remove_outliers
from tegata.matching.protocols import Stack
from tegata.matching.scores import concentration, count, count_sum

PAPER_SCORES = ("fused", "count", "count-sum", "concentration")

TemplateArray: TypeAlias = NDArray[np.void]
"""One record, as an array of no dimensions."""

_ROWS_AT_ONCE, _COLUMNS_AT_ONCE = 32, 2048  # bound the memory of a call, and keep its references in the cache


@cache
def find_fusion(variant: str) -> Fusion:
    """Give the fusion that `benchmarks/calibrate.py` has fitted for a matcher's variant."""
    return Fusion(**json.loads(files(__package__).joinpath("fusions.json").read_bytes())[variant])


@dataclass(frozen=True)
class PointwiseMatcher(ABC):
    """A matcher that finds corresponding points.

    Attributes:
        ransac: Whether outliers are removed before the correspondences are scored.
    """

    ransac: bool = False

    name: ClassVar[str]
    version: ClassVar[int]
    template_type: ClassVar[np.dtype[np.void]]

    @property
    def variant(self) -> str:
        return self.name + "+ransac" * self.ransac

    @property
    def score_names(self) -> tuple[str, ...]:
        return PAPER_SCORES

    @abstractmethod
    def template(self, region: Pixels) -> TemplateArray:
        """Derive a template from a grey region of any size."""

    @abstractmethod
    def _locate(self, probes: Sequence[TemplateArray], references: NDArray[np.void]) -> Iterator[Batch]:
        """Find the points of all references in each probe in turn."""

    def references(self, templates: Sequence[TemplateArray], labels: Sequence[str]) -> Stack:
        return Stack(np.asarray(templates), tuple(labels))

    def correspond(self, reference: TemplateArray, probe: TemplateArray) -> Correspondences:
        """Find the corresponding points of two templates."""
        return self._without_outliers(next(self._locate([probe], reference[None]))).pair(0)

    def score(self, probes: Sequence[TemplateArray], references: Stack, names: Sequence[str]) -> Floats:
        scores = np.empty((len(names), len(probes), len(references.labels)), np.float32)
        for rows, columns in product(
            slices(len(probes), _ROWS_AT_ONCE), slices(scores.shape[2], _COLUMNS_AT_ONCE)
        ):
            found = self._score_tile(probes[rows], references.templates[columns], names)
            scores[:, rows, columns] = [found[name] for name in names]
        return scores

    def _score_tile(
        self, probes: Sequence[TemplateArray], references: NDArray[np.void], names: Sequence[str]
    ) -> dict[str, Floats]:
        """Give at least those of the named scores that this class knows, as (probes, references)."""
        rows = [self._paper_scores(batch, names) for batch in self._locate(probes, references)]
        return {name: np.array([row[name] for row in rows]) for name in rows[0]}

    def _paper_scores(self, batch: Batch, names: Sequence[str]) -> dict[str, Floats]:
        batch = self._without_outliers(batch)
        scores = {"count": count(batch), "count-sum": count_sum(batch)}
        if "concentration" in names or "fused" in names:
            scores["concentration"] = concentration(batch)
        if "fused" in names:
            scores["fused"] = find_fusion(self.variant)(scores["count"], scores["concentration"])
        return scores

    def _without_outliers(self, batch: Batch) -> Batch:
        if self.ransac:
            remove_outliers(batch.points, batch.sizes)
        return batch
