"""Cut the pairs of an evaluation into tiles, and score one tile."""

import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers
from tegata._support.parallel import map_on_cores
from tegata.evaluation.samples import Sample
from tegata.matching.protocols import Learns, Matcher, References
from tegata.pipeline import Decider
from tegata.pipeline.scoring import score_references


@dataclass(frozen=True)
class TileShape:
    """How large tiles are. No result depends on it."""

    pairs: int = 65_536
    """Template pairs: under a second's work, so that the cores finish together and Ctrl-C is heard."""
    columns: int = 8_192
    """A probe is prepared anew in each tile, which costs as much as some hundred pairs. Tiles are wide."""
    probes: int = 16
    """Pairs across the diagonal are scored and dropped. Tiles are low, so that these are few."""
    listed: int = 256
    """Pairs of a list, of which each may have a probe of its own."""


TILE_SHAPE = TileShape()


@dataclass(frozen=True)
class Tile:
    """A rectangle of pairs: some probes against some targets, by their positions in a `Pairing`."""

    probes: slice
    targets: slice


@dataclass(frozen=True)
class Target:
    """What a probe is scored against: one reference photo or, without a path, a whole identity."""

    path: Path | None
    label: str


@dataclass(frozen=True, eq=False)
class Pairing:
    """Which probes are scored against which targets.

    Attributes:
        matcher: What scores them.
        probes: The samples that are presented.
        targets: What they are scored against.
        references: The columns of all targets, side by side.
        bounds: (targets + 1,) where each target's columns begin and end. It scores the best of them.
        probe_identities: (probes,) a number for each probe's label, counting from 0 without gaps.
        target_identities: (targets,) the same for the targets.
        triangular: Probes and targets are the same samples, and each probe meets only those before it.
    """

    matcher: Matcher
    probes: Sequence[Sample]
    targets: Sequence[Target]
    references: References
    bounds: Integers
    probe_identities: Integers
    target_identities: Integers
    triangular: bool

    @classmethod
    def between(
        cls,
        matcher: Matcher,
        references: Sequence[Sample],
        probes: Sequence[Sample],
        *,
        by_identity: bool = False,
        triangular: bool = False,
    ) -> "Pairing":
        """Prepare the references. With `by_identity`, neighbours that share a label are one target."""
        columns = matcher.references(
            [each.template for each in references], [each.label for each in references]
        )
        labels = list(columns.labels)
        starts = [i for i, label in enumerate(labels) if not (by_identity and i and label == labels[i - 1])]
        everyone = dict.fromkeys(each.label for each in (*references, *probes))
        numbers = {label: number for number, label in enumerate(everyone)}
        whole = by_identity or isinstance(matcher, Learns)
        return cls(
            matcher,
            [replace(probe, miniature=None, content=None) for probe in probes],  # Workers see only regions.
            [Target(None if whole else references[start].path, labels[start]) for start in starts],
            columns,
            bounds=np.array([*starts, len(labels)]),
            probe_identities=np.array([numbers[probe.label] for probe in probes]),
            target_identities=np.array([numbers[labels[start]] for start in starts]),
            triangular=triangular,
        )

    @property
    def pairs(self) -> int:
        """How many pairs there are."""
        probes = len(self.probes)
        return math.comb(probes, 2) if self.triangular else probes * len(self.target_identities)

    @property
    def identities(self) -> int:
        """How many labels the probes and the targets have between them."""
        return int(max(self.probe_identities.max(), self.target_identities.max())) + 1

    def tiles(self, shape: TileShape = TILE_SHAPE) -> Iterator[Tile]:
        """Yield tiles that hold every pair once. The last probes come first, as they may have most pairs."""
        stop = len(self.probes)
        while stop > 0 and (targets := stop - 1 if self.triangular else len(self.target_identities)):
            columns = int(self.bounds[targets])
            parts = min(math.ceil(columns / shape.columns), targets)
            start = max(0, stop - max(1, min(shape.probes, shape.pairs * parts // columns)))
            for first, last in pairwise(targets * part // parts for part in range(parts + 1)):
                yield Tile(slice(start, stop), slice(first, last))
            stop = start

    def places(self, tile: Tile) -> tuple[Integers, Integers]:
        """Return the probe and the target of each of a tile's scores, as arrays that broadcast."""
        probes, targets = np.ogrid[tile.probes, tile.targets]
        return probes, targets

    def score(self, names: Sequence[str], tile: Tile) -> "TileScores":
        """Score one tile. This changes nothing and reads no file, so it may run anywhere, and twice."""
        bounds = self.bounds[tile.targets.start : tile.targets.stop + 1]
        templates = [probe.template for probe in self.probes[tile.probes]]
        references = self.references[int(bounds[0]) : int(bounds[-1])]
        scores = score_references(self.matcher, templates, references, names)
        scores = Decider.best_of_each(scores, bounds[:-1] - bounds[0])
        rows, columns = self.places(tile)
        same = self.probe_identities[rows] == self.target_identities[columns]
        paired = columns < rows if self.triangular else np.True_
        return TileScores(tile, scores, genuine=same & paired, impostor=~same & paired)


@dataclass(frozen=True, eq=False)
class TileScores:
    """The scores of one tile.

    Attributes:
        tile: Where they belong.
        scores: (names, probes, targets).
        genuine: (probes, targets) marks the genuine pairs.
        impostor: (probes, targets) marks the impostor pairs. What neither marks is no pair.
    """

    tile: Tile
    scores: Floats
    genuine: Flags
    impostor: Flags


def score_on_cores(pairing: Pairing, names: Sequence[str]) -> Generator[TileScores, None, None]:
    """Yield the scores of every tile, in the tiles' order."""
    yield from map_on_cores(partial(pairing.score, names), pairing.tiles())


def join_rows(tiles: Iterable[TileScores]) -> Iterator[TileScores]:
    """Join the tiles of the same probes, which `Pairing.tiles` puts side by side, into whole rows."""
    for probes, group in groupby(tiles, lambda scored: scored.tile.probes):
        parts = list(group)
        yield TileScores(
            Tile(probes, slice(0, parts[-1].tile.targets.stop)),
            np.concatenate([part.scores for part in parts], axis=2),
            np.hstack([part.genuine for part in parts]),
            np.hstack([part.impostor for part in parts]),
        )


def collect_scores(pairing: Pairing, names: Sequence[str]) -> tuple[Floats, Floats]:
    """Return every score, as (names, genuine pairs) and (names, impostor pairs), in the tiles' order."""
    genuine, impostor = [], []
    for scored in score_on_cores(pairing, names):
        genuine.append(scored.scores[:, scored.genuine])
        impostor.append(scored.scores[:, scored.impostor])
    return np.concatenate(genuine, axis=1), np.concatenate(impostor, axis=1)
