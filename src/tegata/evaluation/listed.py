"""The protocol of a list: its pairs and no others, judged fold by fold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers
from tegata.errors import TegataError
from tegata.evaluation.pair_list import PairList
from tegata.evaluation.samples import Sample
from tegata.evaluation.tiles import TILE_SHAPE, Pairing, Tile, TileScores, TileShape
from tegata.images.labels import LabelledPhoto
from tegata.matching.protocols import Matcher
from tegata.metrics import judge_by_folds
from tegata.pipeline.scoring import score_references


@dataclass(frozen=True, eq=False)
class ListedPairing(Pairing):
    """Probes and targets are the same samples. A tile is a run of pairs, as one column.

    Attributes:
        listed: The whole list.
        usable: (listed pairs,) marks those of which neither photo was refused.
        rows: (pairs, 2) the target and the probe of each of these.
        matches: (pairs,) whether it is genuine.
    """

    listed: PairList
    usable: Flags
    rows: Integers
    matches: Flags

    @property
    def pairs(self) -> int:
        return len(self.rows)

    def tiles(self, shape: TileShape = TILE_SHAPE) -> Iterator[Tile]:
        for start in range(0, self.pairs, shape.listed):
            yield Tile(slice(start, min(start + shape.listed, self.pairs)), slice(0, 1))

    def places(self, tile: Tile) -> tuple[Integers, Integers]:
        return self.rows[tile.probes, 1:], self.rows[tile.probes, :1]

    def score(self, names: Sequence[str], tile: Tile) -> TileScores:
        targets, probes = self.rows[tile.probes].T
        scores = np.empty((len(names), len(probes), 1), np.float32)
        for probe in np.unique(probes).tolist():
            own = [self.probes[at] for at in targets[probes == probe].tolist()]
            columns = self.matcher.references([each.template for each in own], [each.label for each in own])
            row = score_references(self.matcher, [self.probes[probe].template], columns, names)
            scores[:, probes == probe, 0] = row[:, 0]
        matches = self.matches[tile.probes, None]
        return TileScores(tile, scores, genuine=matches, impostor=~matches)

    def judge(self, scores: Floats) -> Flags | None:
        """Mark the listed pairs that their (pairs,) scores get right; None if there are too few to tell."""
        folds, right = self.listed.folds[self.usable], np.zeros(len(self.usable), bool)
        if not np.ptp(folds):
            return None
        right[self.usable] = judge_by_folds(scores, self.matches, folds)
        return right


@dataclass(frozen=True)
class ListedPairs:
    """The pairs of a list, with the first photo of each as the reference."""

    listed: PairList

    name = "pairs"
    genuine_needs = "a listed pair that matches, of two usable photos"

    def count_genuine(self, matcher: Matcher, photos: Sequence[LabelledPhoto]) -> int:
        return int(self.listed.matches[self._find(photos)[0]].sum())

    def pair(self, matcher: Matcher, samples: Sequence[Sample]) -> Pairing:
        usable, rows = self._find(samples)
        if (matches := self.listed.matches[usable]).all():
            raise TegataError("Each listed pair that does not match has a refused photo. List more of them.")
        square = Pairing.between(matcher, samples, samples)
        return ListedPairing(**vars(square), listed=self.listed, usable=usable, rows=rows, matches=matches)

    def split(self, samples: Sequence[Sample]) -> tuple[Sequence[Sample], Sequence[Sample]]:
        return samples, samples

    def _find(self, photos: Sequence[LabelledPhoto]) -> tuple[Flags, Integers]:
        """Mark the pairs that lie among the photos, and return their positions there."""
        places = {photo.path: at for at, photo in enumerate(photos)}
        rows = np.array([places.get(photo.path, -1) for photo in self.listed.photos])[self.listed.pairs]
        usable = rows.min(axis=1) >= 0
        return usable, rows[usable]
