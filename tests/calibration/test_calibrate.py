import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

import tegata
from tegata import TegataError
from tegata.calibration.fitting import fit_own_thresholds, fit_thresholds
from tegata.demo.hands import draw_palm
from tegata.images import write_image
from tegata.pipeline.own_calibration import read_calibration

CLEAN = [(person, person, shot) for person, shot in np.ndindex(30, 4)]
BOTH_HANDS = [(person // 2, person, shot) for _, person, shot in CLEAN]


@pytest.fixture(scope="module")
def others(draw, mine):
    """The genuine and the impostor scores of people who are in no folder."""
    table = tegata.scores(*([draw(100 + person, shot) for person in range(300)] for shot in (0, 1)), **mine)
    return table.diagonal(), table[~np.eye(300, dtype=bool)]


def misfile(photos, rows):
    return [((label + 1) * (at in rows) or label, *rest) for at, (label, *rest) in enumerate(photos)]


@pytest.mark.parametrize("law", [stats.norm(), stats.expon(), stats.gumbel_r(5e6, 1e5), stats.norm(0, 1e-9)])
@pytest.mark.parametrize("pairs", [300, 30_000])
def test_thresholds_keep_to_a_known_law_at_any_scale(law, pairs):
    rates = np.logspace(-1, -5, 5)
    thresholds = fit_thresholds([law.rvs(pairs, random_state=0).astype(np.float32)], rates)
    assert (law.sf(thresholds) <= rates).all()
    assert law.sf(thresholds[0]) > 1e-5


def test_thresholds_lie_above_ties_and_below_the_best_score():
    assert (fit_thresholds([np.float32(np.arange(5000) % 3)], [0.1, 1e-3]) > 2).all()
    assert fit_thresholds([np.random.default_rng(0).normal(0.6, 0.08, 5000)], [1e-10], best=1) < 1


@pytest.mark.parametrize("level", [0, 20])
def test_only_measured_rates_may_get_laxer_thresholds_than_those_known(level):
    known = np.array([10.0, 12, 14, 16, 18, 20, 28])
    thresholds = fit_own_thresholds(level + np.linspace(0, 1, 5000), 0.01, known, None)
    assert thresholds[:2] == pytest.approx(level + 1, abs=0.5)
    assert thresholds[2:] == pytest.approx(known[2:] + max(0, thresholds[1] - known[1]))


@pytest.fixture(scope="module")
def palms(tmp_path_factory):
    """Nine palms, of which the first has a photo in the second's folder."""
    folder = tmp_path_factory.mktemp("palms")
    for person, shot in np.ndindex(9, 3):
        write_image(folder / str(person) / f"{shot}.png", draw_palm(person, shot))
    write_image(folder / "1" / "stray.png", draw_palm(0, 3))
    return folder


def test_a_misfiled_palm_is_left_out_even_for_a_matcher_that_cannot_tell(palms):
    (stray,) = tegata.calibrate(palms, matcher=lambda region: region[0, :9], cropped=True).misfiled
    assert (Path(stray.path).name, stray.reason) == ("stray.png", "it matches '0', and not '1'.")


def test_a_small_folder_does_not_lower_the_default_threshold(palms):
    pair, own = (draw_palm(1, 0), draw_palm(1, 1)), tegata.calibrate(palms, cropped=True)
    shipped = tegata.compare(*pair, cropped=True)
    assert tegata.compare(*pair, cropped=True, calibration=own).threshold >= shipped.threshold
    with pytest.raises(TegataError, match="is for --score agreement, not for count"):
        tegata.compare(*pair, cropped=True, calibration=own, score="count")


@pytest.mark.parametrize(
    ("photos", "moved"), [(CLEAN, ()), (CLEAN, (0, 1, 22, 50)), (BOTH_HANDS, ()), (BOTH_HANDS, (0, 22, 50))]
)
def test_the_promise_holds_on_other_people_however_the_folder_is_filed(lay_out, mine, others, photos, moved):
    result = tegata.calibrate(lay_out(misfile(photos, moved)), **mine)
    assert {Path(each.path).stem for each in result.misfiled} == {
        "{1}-{2}".format(*photos[at]) for at in moved
    }
    assert not result.alike
    genuine, impostor = others
    for rate in result.rates[:4]:
        assert np.mean(impostor >= rate.threshold) <= rate.fmr
        assert np.mean(genuine < rate.threshold) == rate.fnmr == 0


def test_strangers_who_match_are_named_and_never_left_out(lay_out, mine):
    folder = lay_out([*CLEAN, ("twin", 7, 8), ("single", 9, 8), ("twin", 7, 9)])
    result = tegata.calibrate(folder, **mine)
    assert (result.misfiled, result.alike) == ((), (("7", "twin"), ("9", "single")))
    for fmr in (1e-2, 1e-3, 1e-4):
        assert tegata.evaluate(folder, fmr=fmr, calibration=result, **mine).decisions.fmr <= fmr


def test_it_tells_measured_rates_from_extrapolated_ones(camera, mine):
    result = tegata.calibrate(camera, **mine)
    assert (result.identities, result.impostor, result.measured_fmr) == (30, 435 * 16, 3 / 435)
    assert [rate.fmr for rate in result.rates if rate.measured] == [0.1, 0.01]


def test_one_photo_of_each_is_enough(lay_out, mine):
    result = tegata.calibrate(lay_out((person, person, 0) for person in range(21)), **mine)
    assert (result.measured_fmr, result.rates[0].fnmr) == (20 / 210, None)


@pytest.mark.parametrize("shape", [(1, 5), (8, 6), (10, 2)])
def test_a_folder_that_supports_no_rate_is_refused_unread(lay_out, tmp_path, shape):
    folder = lay_out((person, person, shot) for person, shot in np.ndindex(shape))
    with pytest.raises(TegataError, match="too few photos to support any FMR"):
        tegata.calibrate(folder, tmp_path / "out.json", matcher=pytest.fail)
    assert not (tmp_path / "out.json").exists()


def test_photos_that_fail_are_no_evidence(lay_out, mine):
    folder = lay_out((person, person, shot) for person, shot in np.ndindex(9, 3))
    assert tegata.calibrate(folder, **mine).rates[0].measured
    for photo in (folder / "0").iterdir():
        photo.write_bytes(b"")
    with pytest.raises(TegataError, match="3 could not be used"):
        tegata.calibrate(folder, **mine)


def test_an_evaluation_does_not_overwrite_it(calibration, camera, mine):
    with pytest.raises(TegataError, match="this is an input"):
        tegata.evaluate(camera, calibration=calibration, score_file=calibration, **mine)


def test_an_evaluation_of_other_scores_refuses_it(calibration, camera, mine):
    other = replace(read_calibration(calibration), score="angle")
    with pytest.raises(TegataError, match="is for --score angle, not for cosine"):
        tegata.evaluate(camera, calibration=other, **mine)


def test_the_file_names_nobody_and_survives_an_editor(calibration, camera, tmp_path):
    text = calibration.read_text()
    assert camera.name not in text
    (tmp_path / "saved.json").write_text(text, encoding="utf-16", newline="\r\n")
    assert read_calibration(tmp_path / "saved.json") == read_calibration(calibration)


@pytest.mark.parametrize(
    "change",
    [
        {"thresholds": [0.1]},
        {"thresholds": [float("nan")] * 7},
        {"thresholds": [7, 6, 5, 4, 3, 2, 1]},
        {"exponents": "abcdefg"},
        {"settings": {}},
        {"tegata-calibration": 2},
    ],
    ids=str,
)
def test_a_damaged_file_is_refused_by_name(calibration, tmp_path, change):
    (file := tmp_path / "bad.json").write_text(json.dumps(json.loads(calibration.read_text()) | change))
    with pytest.raises(TegataError, match=r"bad.json: this calibration (is damaged|has format 2)"):
        read_calibration(file)


@pytest.mark.parametrize("change", [{"matcher": "poc"}, {"cropped": False}, {"modality": "face"}], ids=str)
def test_it_is_refused_for_another_pipeline(calibration, camera, mine, change):
    message = "mine.json: this calibration is for --modality palm --matcher detail --cropped, not"
    with pytest.raises(TegataError, match=message):
        tegata.compare("a.png", "b.png", calibration=calibration, **mine | change)
    with pytest.raises(TegataError, match=message):
        tegata.evaluate(camera, calibration=calibration, **mine | change)
