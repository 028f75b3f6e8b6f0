"""Turn a settled ledger into each score's figures, with their intervals."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from tegata._support.arrays import Floats
from tegata.evaluation.bootstrap import Bootstrap, Interval, Trials, interval
from tegata.evaluation.ledger import Ledger
from tegata.evaluation.listed import ListedPairing
from tegata.evaluation.reservoir import Reservoir
from tegata.evaluation.results import DecisionRates, Folds, IdentificationRates, Intervals, ScoreRates
from tegata.evaluation.tally import Tally
from tegata.evaluation.tiles import Pairing
from tegata.metrics import ErrorCurve, d_prime, first_rank_scores, fnir_at_fpir, rank_rate

REPORTED_FMRS = (1e-3, 1e-4)
"""FNMR is given at these, and at the FMR asked."""

REPORTED_FPIRS = (1e-2, 1e-3)

REPORTED_RANKS = (1, 5, 10)
"""Beyond the first, only those that leave some of the gallery out."""


class Figure(NamedTuple):
    """A rate, its (replicates,) values in the resamples, and how many identities it rests on."""

    value: float
    replicates: Floats
    identities: int

    @property
    def interval(self) -> Interval:
        return interval(self.value, self.replicates, self.identities)


class Measured(NamedTuple):
    """One score's rates, and those that can be held against another's: by name, or an FNMR by its FMR."""

    rates: ScoreRates
    figures: dict[str | float, Figure]


def summarise(ledger: Ledger, fmr: float, presented: int) -> dict[str, Measured]:
    """Measure each score. `presented` is the number of genuine pairs had no photo failed."""
    bootstrap = Bootstrap(ledger.pairing.identities)
    fmrs = sorted({*REPORTED_FMRS, fmr}, reverse=True)
    measured = {}
    for score, (name, tally) in enumerate(ledger.tallies.items()):
        curve, values, threshold = tally.scores.curve(), tally.scores.values, ledger.thresholds[name]
        fnmrs = {each: curve.fnmr_at_fmr(each) for each in fmrs}
        genuine = _trials(ledger.pairing, ledger.genuine, score)
        replicates = bootstrap.curves(genuine, _trials(ledger.pairing, ledger.impostor, score))
        identities = _count_identities(genuine)
        eer = Figure(curve.eer(), np.array([each.eer() for each in replicates]), identities)
        misses = _misses(fnmrs, replicates, identities)
        identification, rank_1 = _identify(ledger, score, bootstrap)
        folds, accuracy = _judge_folds(ledger, score)
        rates = ScoreRates(
            eer=eer.value,
            fnmr_at_fmr=fnmrs,
            intervals=Intervals(eer.interval, _intervals(misses), accuracy.interval if accuracy else None),
            d_prime=d_prime(values, values, counts=(tally.scores.counts[0], tally.scores.counts[1])),
            threshold=threshold,
            decisions=None if threshold is None else _decisions(tally, presented),
            identification=identification,
            accuracy=accuracy.value if accuracy else None,
            folds=folds,
        )
        named: list[tuple[str | float, Figure | None]] = [
            ("eer", eer),
            ("rank_1", rank_1),
            ("accuracy", accuracy),
        ]
        measured[name] = Measured(rates, {key: each for key, each in (*named, *misses.items()) if each})
    return measured


def _trials(pairing: Pairing, kept: Reservoir, score: int) -> list[Trials]:
    trials = []
    for stratum in kept.strata(score):
        probes, targets = np.divmod(stratum.pairs.numbers, len(pairing.targets))
        others = None if kept.genuine else pairing.target_identities[targets]
        trials.append(
            Trials(stratum.pairs.scores[score], pairing.probe_identities[probes], others, stratum.weight)
        )
    return trials


def _count_identities(trials: Iterable[Trials]) -> int:
    return len(np.unique(np.concatenate([part.identities for part in trials])))


def _misses(
    misses: dict[float, float | None], replicates: Sequence[ErrorCurve], identities: int
) -> dict[float, Figure | None]:
    """Resample the FNMR at each FMR, or the FNIR at each FPIR."""
    return {
        at: None
        if miss is None
        else Figure(miss, np.array([each.fnmr_at_fmr(at) for each in replicates]), identities)
        for at, miss in misses.items()
    }


def _intervals(figures: dict[float, Figure | None]) -> dict[float, Interval | None]:
    return {at: figure.interval if figure else None for at, figure in figures.items()}


def _decisions(tally: Tally, presented: int) -> DecisionRates:
    genuine, impostor = tally.scores.genuine, tally.scores.impostor
    return DecisionRates(
        fmr=tally.false_matches / impostor,
        fnmr=tally.false_non_matches / genuine,
        frr=(tally.false_non_matches + presented - genuine) / presented,
    )


def _judge_folds(ledger: Ledger, score: int) -> tuple[Folds | None, Figure | None]:
    """For the interval, a pair belongs to the identity of its reference, and keeps its fold's threshold."""
    pairing = ledger.pairing
    if ledger.listed is None or not isinstance(pairing, ListedPairing):
        return None, None
    if (right := pairing.judge(ledger.listed[score])) is None:
        return None, None
    listed = pairing.listed
    accuracies = np.bincount(listed.folds, right) / np.bincount(listed.folds)
    error = float(accuracies.std(ddof=1) / np.sqrt(len(accuracies)))
    labels = np.array([photo.label for photo in listed.photos])[listed.pairs[:, 0]]
    people, identities = np.unique(labels, return_inverse=True)
    return (
        Folds(tuple(accuracies.tolist()), error, listed.own_folds, int(np.sum(~pairing.usable))),
        Figure(float(right.mean()), Bootstrap(len(people)).shares(right, identities), len(people)),
    )


def _identify(
    ledger: Ledger, score: int, bootstrap: Bootstrap
) -> tuple[IdentificationRates | None, Figure | None]:
    """Return the rates of searches, and that of rank 1 with its resamples."""
    pairing, searches = ledger.pairing, ledger.searches
    if searches is None:
        return None, None
    own, ranks = searches.own[score, searches.mated], searches.ranks[score, searches.mated]
    mated = Trials(first_rank_scores(own, ranks), pairing.probe_identities[searches.mated])
    strangers = searches.strangers(score)
    non_mated = Trials(searches.rival[score, strangers], pairing.probe_identities[strangers])
    identities = _count_identities([mated])
    rank = {
        k: Figure(rank_rate(ranks, k), bootstrap.shares(ranks <= k, mated.identities), identities)
        for k in REPORTED_RANKS
        if k == 1 or k < searches.gallery
    }
    fnirs = {
        fpir: fnir_at_fpir(own, ranks, non_mated.scores, fpir) if strangers.any() else None
        for fpir in REPORTED_FPIRS
    }
    rates = IdentificationRates(
        gallery=searches.gallery,
        mated=len(own),
        non_mated=len(non_mated.scores),
        rank={k: figure.value for k, figure in rank.items()},
        fnir_at_fpir=fnirs,
        rank_intervals={k: figure.interval for k, figure in rank.items()},
        fnir_intervals=_intervals(_misses(fnirs, bootstrap.curves([mated], [non_mated]), identities)),
    )
    return rates, rank[1]
