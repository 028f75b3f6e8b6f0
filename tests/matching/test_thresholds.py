import numpy as np
import pytest

from tegata.errors import TegataError
from tegata.matching import choose_scores, create_matcher
from tegata.matching.thresholds import find_threshold, require_threshold


@pytest.mark.parametrize("name", ["poc", "sift"])
@pytest.mark.parametrize("ransac", [False, True])
def test_every_palm_score_has_thresholds_that_rise_as_the_fmr_falls(name, ransac):
    matcher = create_matcher(name, ransac=ransac)
    for score in matcher.score_names:
        thresholds = [require_threshold(matcher, score, "palm", fmr) for fmr in np.logspace(-1, -4, 19)]
        assert thresholds == sorted(thresholds)
        assert thresholds[0] < thresholds[-1]


@pytest.mark.parametrize("fmr", [0, -1, 1, 5, float("nan")])
def test_an_fmr_that_is_no_small_fraction_is_an_error(fmr):
    with pytest.raises(TegataError, match="fraction"):
        find_threshold(create_matcher(), "fused", "palm", fmr)


def test_no_decision_beyond_the_calibration():
    assert find_threshold(create_matcher(), "fused", "ear", 1e-4) is None
    with pytest.raises(TegataError, match="no calibration"):
        require_threshold(create_matcher(), "fused", "ear", 1e-4)
    with pytest.raises(TegataError, match="down to an FMR of"):
        require_threshold(create_matcher(), "fused", "palm", 1e-30)


def test_unknown_names_are_answered_with_the_choices():
    with pytest.raises(TegataError, match="poc, sift"):
        create_matcher("orb")
    with pytest.raises(TegataError, match="count-sum"):
        choose_scores(create_matcher("sift"), ["agreement"])
