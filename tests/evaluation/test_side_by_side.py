import json
import re

import numpy as np
import pytest

from tegata import PhotoError, TegataError, calibrate, evaluate
from tegata.cli import run
from tegata.evaluation.bootstrap import paired_interval
from tegata.images import write_image

OPTIONS = {"cropped": True, "modality": "face"}


@pytest.fixture(scope="module")
def crowd():
    """Each of 30 identities has a pattern of its own, under noise."""
    random = np.random.default_rng(0)
    photos = 128 + 12 * random.normal(size=(30, 1, 16, 16)) + 20 * random.normal(size=(30, 4, 16, 16))
    return photos.reshape(-1, 16, 16).astype(np.uint8), np.repeat(np.arange(30), 4)


def rows(count):
    return lambda region: region[:count, :16].ravel() - 128.0


def test_each_matcher_has_the_figures_that_it_has_alone(crowd):
    both = evaluate(*crowd, matcher=[rows(2), rows(8)], enroll=1, **OPTIONS)
    poor, good = (evaluate(*crowd, matcher=rows(count), enroll=1, **OPTIONS) for count in (2, 8))
    assert list(both.scores.values()) == [*poor.scores.values(), *good.scores.values()]
    (differences,) = both.differences.values()
    assert differences.against == next(iter(both.scores))
    assert differences.eer.value == good.eer - poor.eer
    assert differences.eer.interval.high < 0 < differences.rank_1.interval.low
    assert not re.search("differences|accuracy|folds|palms|pairs|calibrated", json.dumps(poor.summary()))


def test_pairing_narrows_the_interval_of_matchers_that_err_together(crowd):
    def nearly(region):
        return (region[:3, :16].ravel() - 128.0) * np.linspace(1, 1.05, 48)

    result = evaluate(*crowd, matcher=[rows(3), nearly], **OPTIONS)
    (differences,) = result.differences.values()
    assert not differences.eer.clear
    assert np.ptp(differences.eer.interval) < np.ptp(result.intervals.eer) / 3


def test_no_difference_in_any_resample_is_no_proof_of_none():
    assert paired_interval(0, np.zeros(1000), 100) == pytest.approx((-0.037, 0.037), abs=1e-4)


def test_a_photo_that_one_matcher_refuses_is_left_out_for_all(crowd):
    def picky(region):
        if np.array_equal(region, crowd[0][5]):
            raise PhotoError("not to my taste.")
        return rows(4)(region)

    result = evaluate(*crowd, matcher=[rows(4), picky], **OPTIONS)
    assert [failure.path for failure in result.failed] == ["photos[5]"]
    assert [each.eer.value for each in result.differences.values()] == [0]


def test_options_and_scores_go_to_the_matchers_that_have_them(crowd):
    (photos, labels), matchers = crowd, [rows(8), "eigenface"]
    given = {"probes": photos[1::2], "probe_labels": labels[1::2], "matcher": matchers, **OPTIONS}
    result = evaluate(photos[::2], labels[::2], kernel="linear", scores="open-set", **given)
    assert list(result.scores)[1] == "eigenface:open-set"
    assert "linear" in result.settings.matcher
    assert (result.genuine, result.impostor) == (60, 60 * 29)  # Both score whole identities.
    for wrong, cause in (({"scores": "count"}, "no score 'count'"), ({"ransac": True}, "does not apply")):
        with pytest.raises(TegataError, match=cause):
            evaluate(photos[::2], labels[::2], **wrong, **given)


def test_a_calibration_goes_to_the_matcher_that_it_fits(crowd, tmp_path):
    def mine(region):
        return rows(8)(region)

    for at, (photo, label) in enumerate(zip(*crowd, strict=True)):
        write_image(tmp_path / str(label) / f"{at}.png", photo)
    calibration = calibrate(tmp_path, matcher=mine, **OPTIONS)
    result = evaluate(*crowd, matcher=[rows(2), mine], calibration=calibration, **OPTIONS)
    assert [rates.decisions is not None for rates in result.scores.values()] == [False, True]


@pytest.mark.usefixtures("shade_matchers")
def test_the_command_takes_several_matchers(tmp_path, lay_out, capsys):
    folder = lay_out(tmp_path, a=[10, 12, 13], b=[50, 53, 54])
    command = ["evaluate", str(folder), "--cropped", "--enroll=1", "--matcher=plain", "--matcher=learning"]
    assert run([*command, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["differences"]["shade-2:near"]["eer"]["value"] == 0
    assert run(command) == 0
    assert "shade-2:near minus shade:near" in capsys.readouterr().out
