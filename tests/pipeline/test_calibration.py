from dataclasses import replace

import numpy as np
import pytest

from tegata.errors import TegataError, UndecidedError
from tegata.matching import choose_scores, create_matcher
from tegata.pipeline import Pipeline
from tegata.pipeline.calibration import Calibration
from tegata.regions import MODALITIES


@pytest.mark.parametrize("name", ["poc", "sift"])
@pytest.mark.parametrize("ransac", [False, True])
def test_every_palm_score_has_thresholds_that_rise_as_the_fmr_falls(name, ransac):
    matcher = create_matcher(name, ransac=ransac)
    for score in matcher.score_names:
        thresholds = [Pipeline(matcher).decider(fmr, score).threshold() for fmr in np.logspace(-1, -4, 19)]
        assert thresholds == sorted(thresholds)
        assert thresholds[0] < thresholds[-1]


@pytest.mark.parametrize("fmr", [0, -1, 1, 5, float("nan")])
def test_an_fmr_that_is_no_small_fraction_is_an_error(fmr):
    with pytest.raises(TegataError, match="fraction"):
        Pipeline.choose().decider(fmr)


def test_no_decision_beyond_the_calibration():
    with pytest.raises(UndecidedError, match="down to an FMR of 1e-10"):
        Pipeline.choose().decider(1e-11).threshold()


def test_samples_may_share_the_lowest_fmr_along_the_same_tail():
    thresholds = [Pipeline.choose().decider(1e-9).threshold(samples) for samples in (1, 10, 100, 1000)]
    assert np.diff(thresholds) == pytest.approx([thresholds[1] - thresholds[0]] * 3, rel=1e-4)


def test_the_tail_of_a_bounded_score_never_passes_its_best():
    decider = Pipeline.choose(modality="face").decider(1e-10)
    gaps = 1 - np.array([decider.threshold(10**power) for power in range(8)])
    assert gaps.min() > 0
    assert gaps[1:] / gaps[:-1] == pytest.approx(
        (gaps[0] / (1 - decider.thresholds.at(1e-6, 1))) ** 0.25, 1e-4
    )


def test_a_single_threshold_decides_but_has_no_tail():
    calibration = Calibration("It", {-4: 0.5})
    assert (calibration.at(1e-4, 1), calibration.at(1e-3, 10)) == (0.5, 0.5)
    with pytest.raises(UndecidedError, match="down to"):
        calibration.at(1e-4, 2)


def test_a_new_version_of_the_matcher_has_no_thresholds(monkeypatch):
    monkeypatch.setattr(type(create_matcher()), "version", 99)
    with pytest.raises(UndecidedError, match="no calibration"):
        Pipeline.choose().decider(1e-4).threshold()


def test_a_new_version_of_the_framing_has_no_thresholds(monkeypatch):
    palm = MODALITIES["palm"]
    monkeypatch.setitem(MODALITIES, "palm", replace(palm, framing=replace(palm.framing, version=99)))
    with pytest.raises(UndecidedError, match="no calibration"):
        Pipeline.choose().decider(1e-4).threshold()


def test_unknown_names_are_answered_with_the_choices():
    with pytest.raises(TegataError, match="poc, sift"):
        create_matcher("orb")
    with pytest.raises(TegataError, match="count-sum"):
        choose_scores(create_matcher("sift"), ["agreement"])
