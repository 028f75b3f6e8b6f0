import json
from dataclasses import asdict

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.pipeline import Decider, Decision, Identification

numbers = st.floats(allow_nan=False, allow_infinity=False, width=32)


class Fixed(float):
    """Thresholds that start here, and rise by one with each further attempt."""

    def at(self, fmr, attempts):
        return np.float64(self + attempts - 1 if attempts > 1 else self)


def decide(score, threshold):
    return Decider(Fixed(threshold), 1e-4).verify(np.float32([score]))


@settings(derandomize=True)
@given(numbers, numbers)
def test_a_decision_is_true_when_the_score_reaches_the_threshold(score, threshold):
    decision = decide(score, threshold)
    assert bool(decision) is decision.match is (score >= threshold)
    assert Decision(**json.loads(json.dumps(asdict(decision)))) == decision


def test_a_tie_is_accepted_and_a_score_that_is_no_number_is_not():
    assert decide(2, 2)
    assert not decide(np.nan, 2)


def test_it_reads_as_a_sentence():
    assert str(decide(3.14159, 18.4)) == (
        "No match: score 3.142 is below the threshold of 18.4 for an FMR of 0.01%"
    )


def test_the_best_sample_counts_and_all_share_the_fmr():
    decider = Decider(Fixed(1), 0.01)
    assert decider.verify(np.float32([0, 3, 1])) == Decision(True, 3, 3, 0.01)
    assert not decider.verify(np.float32([0, 3, 1, 0]))
    found = decider.identify(["bob", "ann", "eve", "ann"], np.float32([5, 4, 1, 6]), among=4)
    assert found == Identification("ann", 6, 4, ("bob",))
    assert decider.identify([], np.float32([]), among=0) == Identification(None, None, 1)


@given(st.lists(st.lists(numbers, min_size=1, max_size=4), min_size=1))
def test_each_person_scores_as_their_best_sample(people):
    starts = np.cumsum([0, *map(len, people)])[:-1]
    assert Decider.best_of_each(np.concatenate(people), starts).tolist() == list(map(max, people))
