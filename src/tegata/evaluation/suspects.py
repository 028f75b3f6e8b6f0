"""Find the photos that are likely under a wrong label.

A protocol leaves out pairs that would show them, such as those of two enrolled photos. So each label's
photos are held against each other, and those that stand apart are held against all.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from tegata.evaluation.details import LabelError, Suspects
from tegata.evaluation.groups import Group, Grouper
from tegata.evaluation.ledger import Ledger, Likeness
from tegata.evaluation.samples import Sample
from tegata.evaluation.tiles import Pairing, join_rows, score_on_cores
from tegata.matching.protocols import Learns


@dataclass(frozen=True)
class Suspicion:
    """When a match with another identity is too good to be chance. No limit depends on a score's scale."""

    spreads: float = 8
    """Median absolute deviations above the median of all photos' best impostor scores: over 5 sigma."""
    way: float = 1 / 3
    """It must also lie this far from that median towards the genuine one, as poor photos of a mate do,
    and the photo's scores against its own label must not."""
    photos: int = 200
    """So many photos may always be held against all others."""
    effort: float = 1 / 4
    """More may, up to this share of the evaluation's own pairs."""


SUSPICION = Suspicion()


class _Standing(IntEnum):
    """How well the other photos of its label vouch for a photo."""

    OUTVOTED = 0
    TIED = 1
    ALONE = 2
    AT_HOME = 3


def find_label_errors(ledger: Ledger, samples: Sequence[Sample], grouper: Grouper | None) -> Suspects | None:
    """Return the photos that match another identity as genuine pairs do, and their own as impostors do.

    That is None for a list of pairs, which has no labels to doubt.
    """
    if (likeness := ledger.likeness) is None:
        return None
    rival_scores = likeness.rival_scores[np.isfinite(likeness.rival_scores)]
    usual = np.median(rival_scores)
    chance = usual + SUSPICION.spreads * np.median(abs(rival_scores - usual))
    mated = float(usual + SUSPICION.way * max(0, np.median(ledger.genuine.drawn().scores[0]) - usual))
    pairing, score, least = ledger.pairing, next(iter(ledger.tallies)), float(max(chance, mated))
    if isinstance(pairing.matcher, Learns):
        errors, unchecked = _among_probes(likeness, mated, least), len(samples) - len(pairing.probes)
    else:
        if grouper is None or grouper.score != score:
            grouper = Grouper(pairing.matcher, score)
        groups = grouper.find_groups(samples, lambda _: mated)
        standings = dict(each for own in groups.values() for each in _standings(own))
        doubted = sorted(
            (at for at, each in standings.items() if each < _Standing.AT_HOME), key=standings.__getitem__
        )
        if pairing.triangular:
            doubted = [at for at in doubted if likeness.rival_scores[at] > least]
        most = max(SUSPICION.photos, int(SUSPICION.effort * pairing.pairs / len(samples)))
        errors = _against_all(pairing, score, samples, doubted[:most], standings, least)
        unchecked = len(doubted[most:])
    return Suspects(tuple(sorted(errors, key=lambda error: -error.score)), unchecked)


def _standings(groups: list[Group]) -> Iterator[tuple[int, _Standing]]:
    sizes = [len(group) for group in groups]
    best = (
        _Standing.ALONE if sizes == [1] else _Standing.TIED if sizes[0] in sizes[1:2] else _Standing.AT_HOME
    )
    for group in groups:
        yield from ((at, best if len(group) == sizes[0] else _Standing.OUTVOTED) for at in group)


def _against_all(
    pairing: Pairing,
    score: str,
    samples: Sequence[Sample],
    doubted: list[int],
    standings: dict[int, _Standing],
    least: float,
) -> Iterator[LabelError]:
    """Of two photos that match across labels, blame the one that its own label vouches for less."""
    if not doubted:
        return
    named = set()
    again = Pairing.between(pairing.matcher, samples, [samples[at] for at in doubted])
    for rows in join_rows(score_on_cores(again, [score])):
        for at, scores, same in zip(doubted[rows.tile.probes], rows.scores[0], rows.genuine, strict=True):
            alike = np.flatnonzero(~same & (scores > least)).tolist()
            rivals = sorted((standings[other], float(scores[other]), other) for other in alike)
            if not rivals or rivals[-1][0] < standings[at]:
                continue
            standing, best, other = rivals[-1]
            if (other, at) not in named:
                named.add((at, other))
                own = np.delete(scores, at)[np.delete(same, at)]
                photo, rival, mean = samples[at], samples[other], float(own.mean()) if len(own) else None
                either = standing == standings[at]
                yield LabelError(photo.path, photo.label, mean, rival.label, rival.path, best, either)


def _among_probes(likeness: Likeness, mated: float, least: float) -> Iterator[LabelError]:
    """A matcher that learns cannot score two photos, and has learnt each enrolled one as it is labelled."""
    for member in np.flatnonzero(likeness.rival_scores > least).tolist():
        photo, rival = likeness.members[member], likeness.members[likeness.rivals[member]]
        pairs, score = likeness.own_pairs[member], float(likeness.rival_scores[member])
        own = float(likeness.own_sums[member] / pairs) if pairs else None
        if photo.path and (own is None or own <= mated):
            yield LabelError(photo.path, photo.label, own, rival.label, rival.path, score)
