"""Reduce rows of scores, as they finish, to what does not grow with the number of pairs."""

from collections.abc import Mapping

import numpy as np

from tegata._support.arrays import Flags, Floats, Integers
from tegata.evaluation.listed import ListedPairing
from tegata.evaluation.reservoir import Pairs, Reservoir
from tegata.evaluation.samples import Sample
from tegata.evaluation.tally import Tally
from tegata.evaluation.tiles import Pairing, Target, TileScores
from tegata.matching.protocols import Learns

_BATCH = 2**18  # Pairs that are counted at once. Merging counts costs the same for few pairs as for many.


class Ledger:
    """All that an evaluation remembers of its pairs. `enter` all rows, then `settle`.

    Attributes:
        pairing: The pairs.
        thresholds: Tegata's own, by the name of the score.
        entered: How many pairs have come in.
        tallies: The counts of each score.
        genuine: What is kept of the genuine pairs.
        impostor: The same of the impostor pairs.
        likeness: What each photo resembles, by the first score; None for a list of pairs.
        searches: Each probe as a search of the gallery; None where there is no gallery.
        listed: (names, pairs) every score of a list of pairs; None otherwise.
    """

    def __init__(self, pairing: Pairing, thresholds: Mapping[str, float | None]) -> None:
        self.pairing = pairing
        self.thresholds = thresholds
        self.entered = 0
        self.tallies = {name: Tally.of(np.empty(0), np.empty(0), None) for name in thresholds}
        self.genuine = Reservoir(len(thresholds), genuine=True)
        self.impostor = Reservoir(len(thresholds), genuine=False)
        by_list = isinstance(pairing, ListedPairing)
        self.listed = np.empty((len(thresholds), pairing.pairs), np.float32) if by_list else None
        self.likeness = None if by_list else Likeness(pairing)
        self.searches = None if by_list or pairing.triangular else Searches(pairing, len(thresholds))
        self._waiting: list[tuple[Pairs, Pairs]] = []

    def enter(self, rows: TileScores) -> None:
        """Take in the scores of some probes against all their targets."""
        if self.listed is not None:
            self.listed[:, rows.tile.probes] = rows.scores[..., 0]
        if self.likeness:
            self.likeness.enter(rows)
        if self.searches:
            self.searches.enter(rows)
        probes, targets = self.pairing.places(rows.tile)
        everything = Pairs(
            (probes * len(self.pairing.targets) + targets).ravel(), rows.scores.reshape(len(rows.scores), -1)
        )
        genuine, impostor = (everything[np.flatnonzero(kind)] for kind in (rows.genuine, rows.impostor))
        self._waiting.append((genuine, impostor))
        self.entered += len(genuine) + len(impostor)
        if self.entered - self.genuine.pairs - self.impostor.pairs >= _BATCH:
            self.settle()

    def settle(self) -> None:
        """Count the pairs that still wait."""
        if not self._waiting:
            return
        genuine, impostor = map(Pairs.join, zip(*self._waiting, strict=True))
        self._waiting.clear()
        for score, (name, threshold) in enumerate(self.thresholds.items()):
            self.tallies[name] += Tally.of(genuine.scores[score], impostor.scores[score], threshold)
        self.genuine.add(genuine)
        self.impostor.add(impostor)


class Likeness:
    """How like its own identity each probe and target is, and what it resembles most among the others.

    Attributes:
        members: The probes, and then the targets unless those are the same.
        own_sums: (members,) the sum of each one's genuine scores.
        own_pairs: (members,) how many they are.
        rival_scores: (members,) its best impostor score.
        rivals: (members,) the member that gave it.
    """

    def __init__(self, pairing: Pairing) -> None:
        self._first_target = 0 if pairing.triangular else len(pairing.probes)
        self.members: list[Sample | Target] = [*pairing.probes[: self._first_target], *pairing.targets]
        self.own_sums = np.zeros(len(self.members))
        self.own_pairs = np.zeros(len(self.members), np.int64)
        self.rival_scores = np.full(len(self.members), -np.inf)
        self.rivals = np.zeros(len(self.members), np.int64)

    def enter(self, rows: TileScores) -> None:
        """Take in some rows, from the side of the probes and from that of the targets."""
        probes, targets = np.r_[rows.tile.probes], np.r_[rows.tile.targets] + self._first_target
        impostor = np.where(rows.impostor, rows.scores[0], -np.inf)
        self._meet_rivals(probes, targets, impostor)
        self._meet_rivals(targets, probes, impostor.T)
        probe, target = np.nonzero(rows.genuine)
        for members in (probes[probe], targets[target]):
            np.add.at(self.own_sums, members, rows.scores[0, probe, target])
            np.add.at(self.own_pairs, members, 1)

    def _meet_rivals(self, members: Integers, others: Integers, scores: Floats) -> None:
        best = scores.max(axis=1)
        better = best > self.rival_scores[members]
        self.rival_scores[members[better]] = best[better]
        self.rivals[members[better]] = others[scores[better].argmax(axis=1)]


class Searches:
    """The outcome of searching the gallery for each probe. An identity scores as its best target does.

    Attributes:
        gallery: How many identities the targets have.
        mated: (probes,) whether the probe's is one of them.
        own: (names, probes) its score against that one.
        ranks: (names, probes) 1 plus the number of other identities that scored as high or higher.
        rival: (names, probes) the best score of any other.
    """

    def __init__(self, pairing: Pairing, names: int) -> None:
        self._order = pairing.target_identities.argsort()
        enrolled, self._starts = np.unique(pairing.target_identities[self._order], return_index=True)
        self.gallery = len(enrolled)
        self.mated: Flags = np.isin(pairing.probe_identities, enrolled)
        self.own, self.rival = np.empty((2, names, len(pairing.probes)), np.float32)
        self.ranks = np.empty(self.own.shape, np.int64)
        self._learnt = isinstance(pairing.matcher, Learns)

    def strangers(self, score: int) -> Flags:
        """Mark the probes that search as strangers. What was learnt of an identity cannot be left out."""
        return ~self.mated if self._learnt else np.isfinite(self.rival[score])

    def enter(self, rows: TileScores) -> None:
        """Take in some whole rows."""
        own = rows.scores.max(axis=2, where=rows.genuine, initial=-np.inf)
        impostor = np.where(rows.impostor, rows.scores, -np.inf)
        others = np.maximum.reduceat(impostor[..., self._order], self._starts, axis=2)
        self.own[:, rows.tile.probes] = own
        self.ranks[:, rows.tile.probes] = 1 + (others >= own[..., None]).sum(axis=2)
        self.rival[:, rows.tile.probes] = others.max(axis=2)
