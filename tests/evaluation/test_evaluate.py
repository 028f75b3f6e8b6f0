import csv
from pathlib import Path

import numpy as np
import pytest

from tegata import TegataError, evaluate, metrics
from tegata.errors import UndecidedError
from tegata.evaluation import label_photos
from tegata.evaluation.results import DecisionRates
from tegata.images import write_image
from tegata.keys import Key, write_key
from tegata.pipeline.calibration import Calibration

BROKEN = None


def lay_out(folder, **identities):
    for label, shades in identities.items():
        for index, shade in enumerate(shades):
            path = folder / label / f"{index}.png"
            write_image(path, np.full((16, 16), shade or 0, np.uint8))
            if shade is BROKEN:
                path.write_bytes(b"")
    return folder


@pytest.fixture(autouse=True)
def _shade_matchers(monkeypatch, shade_matcher, learning_shade_matcher):
    """The score "near" accepts a distance of up to 100,000 times the FMR. "lighter" has no calibration."""
    kinds = {"learning": learning_shade_matcher}
    monkeypatch.setattr(
        "tegata.pipeline.pipeline.create_matcher", lambda name: kinds.get(name, shade_matcher)()
    )
    monkeypatch.setattr(Calibration, "at", near_only)


def near_only(calibration, fmr, attempts):
    if "score near" not in calibration.subject:
        raise UndecidedError
    return -1e5 * (fmr / attempts)


def test_all_pairs_with_a_failed_photo(tmp_path):
    result = evaluate(lay_out(tmp_path, a=[10, 15, BROKEN], b=[20, 60]), cropped=True, fmr=1e-4)
    assert (result.images, result.genuine, result.impostor) == (5, 2, 4)
    assert [Path(failure.path) for failure in result.failed] == [tmp_path / "a" / "2.png"]
    assert result.eer == metrics.eer([-5, -40], [-10, -5, -50, -45])
    assert result.fnmr_at_fmr == {1e-3: None, 1e-4: None}
    assert result.decisions == DecisionRates(fmr=2 / 4, fnmr=1 / 2, frr=3 / 4)


def test_the_top_level_describes_the_first_score(tmp_path):
    folder = lay_out(tmp_path, a=[10, 12], b=[50, 53])
    result = evaluate(folder, cropped=True, scores=["lighter", "near"], fmr=0.1)
    assert {name: rates.eer for name, rates in result.scores.items()} == {"lighter": 1, "near": 0}
    assert (result.eer, result.fnmr_at_fmr[0.1], result.decisions) == (1, None, None)


@pytest.mark.parametrize(("matcher", "pairs", "frr"), [("plain", (3, 6), 1 / 4), ("learning", (2, 4), 1 / 3)])
def test_probes_meet_each_reference_or_each_learnt_identity(tmp_path, matcher, pairs, frr):
    references = lay_out(tmp_path / "first", a=[10, 12], b=[50])
    probes = lay_out(tmp_path / "second", a=[11], b=[52, BROKEN], stranger=[200])
    result = evaluate(references, probes=probes, cropped=True, matcher=matcher)
    assert (result.images, result.genuine, result.impostor) == (7, *pairs)
    assert result.decisions == DecisionRates(fmr=0, fnmr=0, frr=frr)


@pytest.mark.parametrize(("matcher", "threshold"), [("plain", -5), ("learning", -10)])
def test_enrolment_shares_the_fmr_among_the_photos_of_which_the_best_counts(tmp_path, matcher, threshold):
    folder = lay_out(tmp_path, a=[10, 11, 12, 13], b=[50, 51, BROKEN], c=[90])
    result = evaluate(folder, enroll=2, cropped=True, matcher=matcher)
    assert (result.genuine, result.impostor, result.threshold) == (2, 4, pytest.approx(threshold))
    assert result.decisions == DecisionRates(fmr=0, fnmr=0, frr=1 / 3)


def test_the_seed_alone_chooses_who_is_enrolled(tmp_path):
    folder = lay_out(tmp_path, a=range(0, 90, 9), b=range(40, 130, 9))
    first, second = (
        [evaluate(folder, enroll=1, seed=seed, cropped=True).eer for seed in range(3)] for _ in "12"
    )
    assert first == second
    assert len(set(first)) > 1


def test_labels_from_an_expression(tmp_path):
    for name in ["7_m_l_1.jpg", "7_m_r_1.jpg", "cover.jpg", "Zoe\u0308_f_l_1.jpg"]:
        (tmp_path / name).touch()
    found = label_photos(tmp_path, r"(\w+)_[mf]_([lr])")
    assert [photo.label for photo in found.photos] == ["7/l", "7/r", "Zoë/l"]
    assert [Path(failure.path).name for failure in found.unlabelled] == ["cover.jpg"]


@pytest.mark.parametrize(
    ("identities", "options", "cause"),
    [
        ({"a": [1, 2]}, {}, "two or more identities"),
        ({"a": [1], "b": [2]}, {}, "no genuine pair"),
        ({"a": [1, BROKEN], "b": [2]}, {}, "1 of 3 photos failed.*empty"),
        ({"": [1, 2]}, {}, "not in a subfolder"),
        ({"a": [1, 2], "b": [3]}, {"enroll": 2}, "more photos than the 2"),
        ({"a": [1, 2], "b": [3]}, {"enroll": 0}, "1 or more"),
        ({"a": [1, 2], "b": [3]}, {"enroll": 1, "pairs": "list.csv"}, "Leave out --probes, --enroll"),
        ({"a": [1, 2], "b": [3]}, {"probes": "."}, "compared with itself"),
        ({"a": [1, 2], "b": [3]}, {"identity": "("}, "no regular expression"),
        ({"a": [1, 2], "b": [3]}, {"matcher": "learning"}, "--enroll or --probes"),
    ],
)
def test_what_cannot_be_evaluated_says_why(tmp_path, monkeypatch, identities, options, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TegataError, match=cause):
        evaluate(lay_out(tmp_path, **identities), cropped=True, **options)


def test_the_score_file_holds_each_pair_once_and_gives_the_same_rates(tmp_path):
    folder = lay_out(tmp_path / "photos", a=range(0, 90, 9), **{"=b": range(40, 130, 9)})
    result = evaluate(folder, cropped=True, score_file=tmp_path / "scores.csv")
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert len({frozenset([row["bio_ref_key"], row["probe_key"]]) for row in rows}) == len(rows) == 190
    assert list(rows[0].values()) == ["'=b", "a", "-41", "'=b/0.png", "a/9.png"]
    scores = np.array([float(row["score"]) for row in rows])
    same = np.array([row["bio_ref_subject_id"] == row["probe_subject_id"] for row in rows])
    assert result.eer == pytest.approx(metrics.eer(scores[same], scores[~same]))
    assert result.d_prime == pytest.approx(metrics.d_prime(scores[same], scores[~same]))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"score_file": "a/0.png"}, "this is an input"),
        ({"report": "b/../a/0.png"}, "this is an input"),
        ({"score_file": "out", "report": "./out"}, "its own"),
        ({"score_file": "etc.key"}, "this is a key"),
        ({"report": "etc.key"}, "this is a key"),
        ({"report": "a"}, "a folder"),
        ({"report": "a/0.png/report.html"}, "cannot be written"),
        ({"thumbnails": True}, "--report too"),
    ],
)
def test_bad_outputs_are_refused_before_the_work(tmp_path, monkeypatch, options, cause):
    monkeypatch.chdir(lay_out(tmp_path, a=[1, 2], b=[3]))
    write_key("etc.key", Key.generate("etc"))
    with pytest.raises(TegataError, match=cause):
        evaluate(".", cropped=True, progress=lambda *_: pytest.fail("began"), **options)


def test_an_interruption_keeps_the_earlier_score_file(tmp_path):
    def interrupt(stage, done, total):
        if stage == "Pairs" and done:
            raise KeyboardInterrupt

    folder, out = lay_out(tmp_path / "photos", a=[1, 2], b=[3]), tmp_path / "scores.csv"
    out.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        evaluate(folder, cropped=True, score_file=out, progress=interrupt)
    assert (out.read_text(), set(tmp_path.iterdir())) == ("earlier", {folder, out})
