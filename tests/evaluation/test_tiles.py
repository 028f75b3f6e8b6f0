from itertools import combinations, product
from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tegata.evaluation import AllPairs, Sample, collect_scores
from tegata.evaluation.protocols import RandomEnrolment
from tegata.evaluation.tiles import Pairing, TileShape

shapes = st.builds(TileShape, pairs=st.integers(1, 40), columns=st.integers(1, 12), probes=st.integers(1, 5))
samples = st.lists(st.tuples(st.sampled_from("abcd"), st.integers(0, 255)), min_size=2, max_size=25).map(
    lambda drawn: [Sample(Path(str(index)), label, shade) for index, (label, shade) in enumerate(drawn)]
)


def tiled(pairing, shape):
    """Return (genuine, score) of each pair."""
    pairs = []
    for tile in pairing.tiles(shape):
        scored = pairing.score(["lighter"], tile)
        pairs += [(True, score) for score in scored.scores[0, scored.genuine]]
        pairs += [(False, score) for score in scored.scores[0, scored.impostor]]
    assert len(pairs) == pairing.pairs
    return sorted(pairs)


def one_by_one(pairs):
    return sorted(
        (reference.label == probe.label, probe.template - reference.template) for reference, probe in pairs
    )


@given(samples, shapes)
def test_each_pair_is_scored_once_with_the_earlier_as_reference(shade_matcher, samples, shape):
    assert tiled(AllPairs().pair(shade_matcher(), samples), shape) == one_by_one(combinations(samples, 2))


@given(samples, samples, shapes)
def test_each_probe_meets_each_reference(shade_matcher, references, probes, shape):
    pairing = Pairing.between(shade_matcher(), references, probes)
    assert tiled(pairing, shape) == one_by_one(product(references, probes))


@given(samples, shapes, st.integers(1, 3), st.integers(0, 5))
def test_an_identity_scores_the_best_of_its_enrolled_photos(shade_matcher, samples, shape, size, seed):
    protocol, matcher = RandomEnrolment(size, seed), shade_matcher()
    pairing = protocol.pair(matcher, samples)
    darkest = {}
    for sample in sorted(set(samples) - set(pairing.probes), key=lambda sample: sample.template):
        darkest.setdefault(sample.label, sample)
    assert tiled(pairing, shape) == one_by_one(product(darkest.values(), pairing.probes))
    assert len(pairing.probes) == protocol.count_genuine(matcher, samples)


def test_raw_scores_can_be_collected(shade_matcher):
    three = [Sample(Path(), label, shade) for label, shade in [("a", 10), ("a", 7), ("b", 50)]]
    genuine, impostor = collect_scores(AllPairs().pair(shade_matcher(), three), ["near", "lighter"])
    np.testing.assert_array_equal(genuine, [[-3], [-3]])
    np.testing.assert_array_equal(impostor, [[-40, -43], [40, 43]])
