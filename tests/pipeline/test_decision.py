import json
from dataclasses import asdict

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tegata.pipeline import Decision

numbers = st.floats(allow_nan=False, allow_infinity=False, width=32)


@settings(derandomize=True)
@given(numbers, numbers)
def test_a_decision_is_true_when_the_score_reaches_the_threshold(score, threshold):
    decision = Decision.from_score(np.float32(score), np.float64(threshold), 1e-4)
    assert bool(decision) is decision.match is (score >= threshold)
    assert Decision(**json.loads(json.dumps(asdict(decision)))) == decision


def test_a_tie_is_accepted_and_a_score_that_is_no_number_is_not():
    assert Decision.from_score(2, 2, 1e-4)
    assert not Decision.from_score(np.nan, 2, 1e-4)


def test_it_reads_as_a_sentence():
    assert str(Decision.from_score(3.14159, 18.4, 1e-4)) == (
        "No match: score 3.142 is below the threshold of 18.4 for an FMR of 0.01%"
    )
