"""Draw from settled ledgers what the report plots and lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tegata._support.arrays import Floats
from tegata.evaluation.details import Details, FusionPlots, ScoredPair, ScorePlots, SearchPlots
from tegata.evaluation.duplicates import find_duplicates
from tegata.evaluation.groups import Grouper
from tegata.evaluation.ledger import Ledger, Searches
from tegata.evaluation.reservoir import Reservoir, Stratum
from tegata.evaluation.samples import Sample
from tegata.evaluation.sources import Sources
from tegata.evaluation.suspects import find_label_errors
from tegata.evaluation.tally import ScoreCounts
from tegata.evaluation.tiles import Pairing
from tegata.matching.fusion import WEIGHTS, Fusion, fit_fusion
from tegata.metrics import ErrorCurve, count_around, first_rank_scores


@dataclass(frozen=True)
class Shown:
    """How much is shown."""

    pairs: int = 10
    """Worst pairs of each kind: what a reader will look at."""
    points: int = 2_000
    """Pairs of each kind in the scatter. More would only hide each other."""
    bins: int = 80
    """Of a histogram."""
    curve_step: float = 0.02
    """A DET curve gains a point when the log-odds of either rate has moved this far: about a pixel."""


SHOWN = Shown()


def gather_details(
    ledgers: Mapping[str, Ledger],
    samples: Sequence[Sample],
    sources: Sources,
    unlabelled: int = 0,
    grouper: Grouper | None = None,
) -> Details:
    """Collect the plots, the worst pairs and the suspect photos.

    Args:
        ledgers: By what goes before the names of their scores.
        samples: Those of the first.
        sources: Where they came from.
        unlabelled: How many photos had no label.
        grouper: One that has sorted the samples before.
    """
    first = next(iter(ledgers.values()))
    pictured = [sample for sample in samples if sample.miniature is not None]
    plots, searches = {}, {}
    for prefix, ledger in ledgers.items():
        for score, (name, tally) in enumerate(ledger.tallies.items()):
            plots[prefix + name] = _score_plots(tally.scores)
            if ledger.searches:
                searches[prefix + name] = _search_plots(ledger.searches, score)
    return Details(
        plots=plots,
        searches=searches,
        fusion=_fusion_plots(first),
        worst_genuine=_worst_pairs(first.pairing, first.genuine),
        worst_impostor=_worst_pairs(first.pairing, first.impostor),
        suspects=find_label_errors(first, samples, grouper),
        duplicates=find_duplicates(pictured, np.array([sample.miniature for sample in pictured])),
        unlabelled=unlabelled,
        sources=sources,
    )


def _thin(curve: ErrorCurve) -> tuple[Floats, Floats]:
    rates = np.clip([curve.fmr, curve.fnmr], 1e-15, 1 - 1e-15)
    moved = np.diff(np.log(rates / (1 - rates)) // SHOWN.curve_step).any(axis=0)
    kept = np.r_[True, moved] | np.r_[moved, True]  # Both ends of each move, so that corners stay.
    return curve.fmr[kept], curve.fnmr[kept]


def _search_plots(searches: Searches, score: int) -> SearchPlots:
    own, ranks = searches.own[score, searches.mated], searches.ranks[score, searches.mated]
    cmc = np.bincount(ranks, minlength=searches.gallery + 1)[1:].cumsum() / len(ranks)
    if not len(rivals := searches.rival[score, searches.strangers(score)]):
        return SearchPlots(cmc, np.empty(0), np.empty(0))
    fpir, fnir = _thin(ErrorCurve.from_scores(first_rank_scores(own, ranks), rivals))
    return SearchPlots(cmc, fpir, np.maximum(fnir, 1 - cmc[0]))  # No threshold lets in a miss of rank 1.


def _score_plots(counts: ScoreCounts) -> ScorePlots:
    values = counts.values.astype(np.float64)
    edges = np.histogram_bin_edges(values, SHOWN.bins)
    genuine, impostor = (np.histogram(values, edges, weights=kind)[0] for kind in counts.counts)
    return ScorePlots(*_thin(counts.curve()), edges, genuine, impostor)


def _worst_pairs(pairing: Pairing, kept: Reservoir) -> tuple[ScoredPair, ...]:
    worst = kept.hardest(0)[: SHOWN.pairs]
    pairs = []
    for number, score in zip(worst.numbers.tolist(), worst.scores[0].tolist(), strict=True):
        row, column = divmod(number, len(pairing.targets))
        probe, target = pairing.probes[row], pairing.targets[column]
        pairs.append(ScoredPair(target.path, target.label, probe.path, probe.label, score))
    return tuple(pairs)


def _fusion_plots(ledger: Ledger) -> FusionPlots | None:
    names = list(ledger.tallies)
    count = next((name for name in ("count", "count-sum") if name in names), None)
    if count is None or "concentration" not in names:
        return None
    both = [names.index(count), names.index("concentration")]
    genuine, impostor = (kept.drawn().scores[both] for kept in (ledger.genuine, ledger.impostor))
    fusion, eers = fit_fusion(genuine, impostor)
    exact = genuine.shape[1] + impostor.shape[1] == ledger.entered
    if not exact:
        strata = ledger.genuine.strata(*both), ledger.impostor.strata(*both)
        eers = np.array(
            [_fused_eer(replace(fusion, weight=each), both, *strata) for each in WEIGHTS.tolist()]
        )
    return FusionPlots(count, genuine[:, : SHOWN.points], impostor[:, : SHOWN.points], WEIGHTS, eers, exact)


def _fused_eer(fusion: Fusion, both: list[int], genuine: list[Stratum], impostor: list[Stratum]) -> float:
    def fuse(stratum: Stratum) -> Floats:
        return fusion(*stratum.pairs.scores[both])

    levels = np.unique(np.concatenate([fuse(stratum) for stratum in genuine]))
    counts = (
        np.sum([stratum.weight * count_around(levels, fuse(stratum)) for stratum in strata], axis=0)
        for strata in (genuine, impostor)
    )
    return ErrorCurve.from_counts(*counts).eer()
