"""The reduction of scores, and what is drawn from it, against brute force."""

from pathlib import Path

import numpy as np
import pytest

from tegata import metrics
from tegata.evaluation import AllPairs, Sample, ledger, reservoir
from tegata.evaluation.gathering import gather_details
from tegata.evaluation.protocols import ProbeSet
from tegata.evaluation.rates import summarise
from tegata.evaluation.sources import Sources
from tegata.evaluation.tiles import TILE_SHAPE, TileShape, join_rows

NARROW = TileShape(pairs=40, columns=17, probes=3)


def make_samples(identities, photos, noise, seed=0):
    random = np.random.default_rng(seed)
    shades = np.arange(identities) * 10 + random.normal(0, noise, (photos, identities))
    return [Sample(Path(f"{who}-{i}"), str(who), shade) for (i, who), shade in np.ndenumerate(shades)]


def settle(pairing, names=("near",), shape=TILE_SHAPE, order=list):
    book = ledger.Ledger(pairing, dict.fromkeys(names))
    for rows in order(list(join_rows(pairing.score(names, tile) for tile in pairing.tiles(shape)))):
        book.enter(rows)
    book.settle()
    return book


def rates_of(book):
    return summarise(book, 0.01, book.genuine.pairs)["near"].rates


def details_of(book, samples):
    return gather_details({"": book}, samples, Sources("."))


def test_no_result_depends_on_the_shape_or_the_order_of_tiles(shade_matcher, monkeypatch):
    monkeypatch.setattr(reservoir, "KEPT_PAIRS", 50)
    monkeypatch.setattr(ledger, "_BATCH", 100)
    samples = make_samples(15, 4, noise=6)
    pairing = AllPairs().pair(shade_matcher(), samples)
    first, second = settle(pairing), settle(pairing, shape=NARROW, order=reversed)
    assert rates_of(first) == rates_of(second)
    assert details_of(first, samples).worst_impostor == details_of(second, samples).worst_impostor


def test_a_bounded_sample_gives_nearly_the_interval_of_all_pairs(shade_matcher, monkeypatch):
    pairing = AllPairs().pair(shade_matcher(), make_samples(40, 6, noise=25))
    whole = rates_of(settle(pairing))
    monkeypatch.setattr(reservoir, "KEPT_PAIRS", 4000)
    book = settle(pairing)
    assert sum(len(each.pairs) for each in book.impostor.strata(0)) <= 8000 < book.impostor.pairs
    np.testing.assert_allclose(rates_of(book).intervals.eer, whole.intervals.eer, rtol=0.06)


def test_searches_against_brute_force(shade_matcher):
    samples = [Sample(each.path, each.label, round(each.template)) for each in make_samples(30, 6, noise=5)]
    references, probes = [each for each in samples[:60] if each.label != "7"], samples[60:]
    protocol = ProbeSet(frozenset(each.path for each in probes))
    book = settle(protocol.pair(shade_matcher(), references + probes), shape=NARROW)
    found, plots = rates_of(book).identification, details_of(book, references + probes).searches["near"]

    own, ranks, rivals = [], [], []
    for probe in probes:
        best = {}
        for each in references:
            best[each.label] = max(best.get(each.label, -np.inf), -abs(each.template - probe.template))
        if probe.label in best:
            own.append(best.pop(probe.label))
            ranks.append(1 + sum(score >= own[-1] for score in best.values()))
        rivals.append(max(best.values()))
    assert (found.gallery, found.mated, found.non_mated) == (29, 116, 120)
    assert found.rank == {k: np.mean(np.array(ranks) <= k) for k in (1, 5, 10)}
    assert found.fnir_at_fpir == {0.01: metrics.fnir_at_fpir(own, ranks, rivals, 0.01), 0.001: None}
    assert found.rank_intervals[1].low < found.rank[1] < found.rank_intervals[1].high
    assert plots.cmc.tolist() == [np.mean(np.array(ranks) <= k) for k in range(1, 30)]
    for fpir in (0.01, 0.2, 0.9, 1):
        drawn = plots.fnir[plots.fpir <= fpir].min()
        assert drawn == pytest.approx(max(metrics.fnir_at_fpir(own, ranks, rivals, fpir), 1 - found.rank[1]))


def test_a_misfiled_photo_is_named_and_no_other(shade_matcher):
    random = np.random.default_rng(1)
    samples = [
        Sample(Path(f"{who}-{i}"), str(who), 100 * who + random.normal())
        for who in range(12)
        for i in range(5)
    ]
    samples += [Sample(Path("misfiled"), "2", 700.0)]
    details = details_of(settle(AllPairs().pair(shade_matcher(), samples)), samples)
    assert [(each.photo.name, each.likely_label) for each in details.label_errors] == [("misfiled", "7")]
    assert details.worst_genuine[0].probe.name == details.worst_impostor[0].probe.name == "misfiled"
    assert details.plots["near"].genuine.sum() == 11 * 10 + 15


def test_the_weight_sweep_from_a_sample_follows_the_exact_one(shade_matcher, monkeypatch):
    class TwoScores(shade_matcher):
        def score(self, probes, references, names):
            near, lighter = super().score(probes, references, self.score_names)
            logs = {"count": near / 50, "concentration": near / 50 + np.sin(lighter * 1e3)}
            return np.exp([logs[name] for name in names])

    samples = make_samples(40, 6, noise=8)
    pairing = AllPairs().pair(TwoScores(), samples)
    exact = details_of(settle(pairing, ("count", "concentration")), samples).fusion
    monkeypatch.setattr(reservoir, "KEPT_PAIRS", 3000)
    sampled = details_of(settle(pairing, ("count", "concentration")), samples).fusion
    assert (exact.exact, sampled.exact) == (True, False)
    np.testing.assert_allclose(sampled.eers, exact.eers, rtol=0.1)
    np.testing.assert_array_equal(sampled.impostor, exact.impostor)
