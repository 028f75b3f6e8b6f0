import re

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tegata import TegataError
from tegata.matching.eigenface.strangers import lowest_fmr, require_evidence, try_strangers


class Lottery:
    """Stands in for the matcher. A face is its person's number, and each pair of people has one score."""

    def __init__(self, people, draw, seed=0):
        scores = np.triu(draw(np.random.default_rng(seed), (people, people)), 1)
        self.scores = scores + scores.T

    def references(self, faces, labels):
        return sorted(set(faces))

    def score(self, probes, references, names):
        assert not set(probes) & set(references), "a stranger was trained on"
        return self.scores[np.ix_(probes, references)][None]

    def calibrate(self, photos=1):
        faces = np.repeat(np.arange(len(self.scores)), photos).tolist()
        return try_strangers(self, faces, list(map(str, faces)))


def exponential(random, shape):
    return random.exponential(0.1, shape)


@pytest.mark.parametrize(("people", "fmr"), [(5, 0.1), (19, 0.01), (60, 0.003), (60, 0.1)])
def test_strangers_pass_at_about_the_rate_asked_or_less(people, fmr):
    learnt = [Lottery(people, exponential, seed).calibrate() for seed in range(200)]
    verifying, identifying = (
        np.exp(-10 * np.array([each.at(fmr, attempts) for each in learnt])) for attempts in (1, people)
    )
    assert fmr / 4 < verifying.mean() < 1.2 * fmr
    assert fmr / 4 < (1 - (1 - identifying) ** people).mean() < 1.2 * fmr


def test_a_stranger_with_many_photos_weighs_no_more_than_another():
    lottery = Lottery(20, exponential)
    few, many = lottery.calibrate(), lottery.calibrate([300, 1, 7, 1] * 5)
    assert many.pairs == few.pairs == 20 * 16
    assert many.at(0.01, 20) == pytest.approx(few.at(0.01, 20))


def test_twins_lift_the_threshold_above_what_the_tail_predicts():
    lottery = Lottery(15, exponential)
    lottery.scores[0, 1] = lottery.scores[1, 0] = 3
    assert lottery.calibrate().at(0.01, 1) > 3


@given(st.floats(0.005, 0.1), st.floats(0.005, 0.1), st.booleans())
def test_a_lower_fmr_never_lowers_the_threshold(a, b, identifying):
    strangers = Lottery(30, exponential).calibrate()
    strict, lax = (strangers.at(fmr, strangers.people if identifying else 1) for fmr in sorted((a, b)))
    assert strict >= lax


@given(st.integers(0, 20_000) | st.integers(0, 20), st.sampled_from([1e-300, 1e-4, 0.01]), st.booleans())
def test_the_advice_of_a_refusal_works_as_printed(people, fmr, identifying):
    assume(fmr < lowest_fmr(people, identifying=identifying))
    with pytest.raises(TegataError) as refusal:
        require_evidence(people, fmr, identifying=identifying)
    offered = float(re.search(r"--fmr ([\d.e-]+)", str(refusal.value))[1])
    require_evidence(max(people, 5), offered, identifying=identifying)
    if fmr > 1e-300:
        needed = int(re.findall(r"([\d,]+) people", str(refusal.value))[-1].replace(",", ""))
        assert lowest_fmr(needed, identifying=identifying) <= fmr
        assert lowest_fmr(needed - 1, identifying=identifying) > fmr
