"""Turn a settled ledger into each score's figures, with their intervals."""

from collections.abc import Iterable, Sequence

import numpy as np

from tegata.evaluation.bootstrap import Bootstrap, Interval, Trials, interval
from tegata.evaluation.ledger import Ledger
from tegata.evaluation.reservoir import Reservoir
from tegata.evaluation.results import DecisionRates, IdentificationRates, Intervals, ScoreRates
from tegata.evaluation.tally import Tally
from tegata.evaluation.tiles import Pairing
from tegata.matching.protocols import Learns
from tegata.metrics import ErrorCurve, d_prime, first_rank_scores, fnir_at_fpir, rank_rate

REPORTED_FMRS = (1e-3, 1e-4)
"""FNMR is given at these, and at the FMR asked."""

REPORTED_FPIRS = (1e-2, 1e-3)

REPORTED_RANKS = (1, 5, 10)
"""Beyond the first, only those that leave some of the gallery out."""


def summarise(ledger: Ledger, fmr: float, presented: int) -> dict[str, ScoreRates]:
    """Return the rates of each score. `presented` is the number of genuine pairs had no photo failed."""
    bootstrap = Bootstrap(ledger.pairing.identities)
    fmrs = sorted({*REPORTED_FMRS, fmr}, reverse=True)
    rates = {}
    for score, (name, tally) in enumerate(ledger.tallies.items()):
        curve, values, threshold = tally.scores.curve(), tally.scores.values, ledger.thresholds[name]
        fnmrs = {each: curve.fnmr_at_fmr(each) for each in fmrs}
        genuine = _trials(ledger.pairing, ledger.genuine, score)
        replicates = bootstrap.curves(genuine, _trials(ledger.pairing, ledger.impostor, score))
        identities = _count_identities(genuine)
        rates[name] = ScoreRates(
            eer=curve.eer(),
            fnmr_at_fmr=fnmrs,
            intervals=Intervals(
                interval(curve.eer(), (each.eer() for each in replicates), identities),
                _miss_intervals(fnmrs, replicates, identities),
            ),
            d_prime=d_prime(values, values, counts=(tally.scores.counts[0], tally.scores.counts[1])),
            threshold=threshold,
            decisions=None if threshold is None else _decisions(tally, presented),
            identification=_identify(ledger, score, bootstrap),
        )
    return rates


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


def _miss_intervals(
    misses: dict[float, float | None], replicates: Sequence[ErrorCurve], identities: int
) -> dict[float, Interval | None]:
    """Return the interval of the FNMR at each FMR, or of the FNIR at each FPIR."""
    return {
        at: None
        if miss is None
        else interval(miss, (each.fnmr_at_fmr(at) for each in replicates), identities)
        for at, miss in misses.items()
    }


def _decisions(tally: Tally, presented: int) -> DecisionRates:
    genuine, impostor = tally.scores.genuine, tally.scores.impostor
    return DecisionRates(
        fmr=tally.false_matches / impostor,
        fnmr=tally.false_non_matches / genuine,
        frr=(tally.false_non_matches + presented - genuine) / presented,
    )


def _identify(ledger: Ledger, score: int, bootstrap: Bootstrap) -> IdentificationRates | None:
    pairing, searches = ledger.pairing, ledger.searches
    if searches is None:
        return None
    own, ranks = searches.own[score, searches.mated], searches.ranks[score, searches.mated]
    mated = Trials(first_rank_scores(own, ranks), pairing.probe_identities[searches.mated])
    # What a matcher has learnt of an identity cannot be left out afterwards.
    strangers = ~searches.mated if isinstance(pairing.matcher, Learns) else np.isfinite(searches.rival[score])
    non_mated = Trials(searches.rival[score, strangers], pairing.probe_identities[strangers])
    rank = {k: rank_rate(ranks, k) for k in REPORTED_RANKS if k == 1 or k < searches.gallery}
    fnirs = {
        fpir: fnir_at_fpir(own, ranks, non_mated.scores, fpir) if strangers.any() else None
        for fpir in REPORTED_FPIRS
    }
    identities = _count_identities([mated])
    return IdentificationRates(
        gallery=searches.gallery,
        mated=len(own),
        non_mated=len(non_mated.scores),
        rank=rank,
        fnir_at_fpir=fnirs,
        rank_intervals={
            k: interval(rate, bootstrap.shares(ranks <= k, mated.identities), identities)
            for k, rate in rank.items()
        },
        fnir_intervals=_miss_intervals(fnirs, bootstrap.curves([mated], [non_mated]), identities),
    )
