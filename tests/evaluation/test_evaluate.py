import csv
import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tegata import TegataError, evaluate, metrics
from tegata.evaluation import label_photos
from tegata.evaluation.results import DecisionRates
from tegata.keys import Key, write_key

BROKEN = None

pytestmark = pytest.mark.usefixtures("shade_matchers")


def test_all_pairs_with_a_failed_photo(tmp_path, lay_out):
    result = evaluate(lay_out(tmp_path, a=[10, 15, BROKEN], b=[20, 60]), cropped=True, fmr=1e-4)
    assert (result.images, result.genuine, result.impostor) == (5, 2, 4)
    assert [Path(failure.path) for failure in result.failed] == [tmp_path / "a" / "2.png"]
    assert result.eer == metrics.eer([-5, -40], [-10, -5, -50, -45])
    assert result.fnmr_at_fmr == {1e-3: None, 1e-4: None}
    assert result.decisions == DecisionRates(fmr=2 / 4, fnmr=1 / 2, frr=3 / 4)


def test_the_top_level_describes_the_first_score(tmp_path, lay_out):
    folder = lay_out(tmp_path, a=[10, 12], b=[50, 53])
    result = evaluate(folder, cropped=True, scores=["lighter", "near"], fmr=0.1)
    assert {name: rates.eer for name, rates in result.scores.items()} == {"lighter": 1, "near": 0}
    assert (result.eer, result.fnmr_at_fmr[0.1], result.decisions) == (1, None, None)


@pytest.mark.parametrize(("matcher", "pairs", "frr"), [("plain", (3, 6), 1 / 4), ("learning", (2, 4), 1 / 3)])
def test_probes_meet_each_reference_or_each_learnt_identity(tmp_path, lay_out, matcher, pairs, frr):
    references = lay_out(tmp_path / "first", a=[10, 12], b=[50])
    probes = lay_out(tmp_path / "second", a=[11], b=[52, BROKEN], stranger=[200])
    result = evaluate(references, probes=probes, cropped=True, matcher=matcher)
    assert (result.images, result.genuine, result.impostor) == (7, *pairs)
    assert result.decisions == DecisionRates(fmr=0, fnmr=0, frr=frr)


@pytest.mark.parametrize(("matcher", "threshold"), [("plain", -5), ("learning", -10)])
def test_enrolment_shares_the_fmr_among_the_photos_of_which_the_best_counts(
    tmp_path, lay_out, matcher, threshold
):
    folder = lay_out(tmp_path, a=[10, 11, 12, 13], b=[50, 51, BROKEN], c=[90])
    result = evaluate(folder, enroll=2, cropped=True, matcher=matcher)
    assert (result.genuine, result.impostor, result.threshold) == (2, 4, pytest.approx(threshold))
    assert result.decisions == DecisionRates(fmr=0, fnmr=0, frr=1 / 3)


def test_the_seed_alone_chooses_who_is_enrolled(tmp_path, lay_out):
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
def test_what_cannot_be_evaluated_says_why(tmp_path, lay_out, monkeypatch, identities, options, cause):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(TegataError, match=cause):
        evaluate(lay_out(tmp_path, **identities), cropped=True, **options)


def test_the_score_file_holds_each_pair_once_and_gives_the_same_rates(tmp_path, lay_out):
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
def test_bad_outputs_are_refused_before_the_work(tmp_path, lay_out, monkeypatch, options, cause):
    monkeypatch.chdir(lay_out(tmp_path, a=[1, 2], b=[3]))
    write_key("etc.key", Key.generate("etc"))
    with pytest.raises(TegataError, match=cause):
        evaluate(".", cropped=True, progress=lambda *_: pytest.fail("began"), **options)


def test_an_interruption_keeps_the_earlier_score_file(tmp_path, lay_out):
    def interrupt(stage, done, total):
        if stage == "Pairs" and done:
            raise KeyboardInterrupt

    folder, out = lay_out(tmp_path / "photos", a=[1, 2], b=[3]), tmp_path / "scores.csv"
    out.write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        evaluate(folder, cropped=True, score_file=out, progress=interrupt)
    assert (out.read_text(), set(tmp_path.iterdir())) == ("earlier", {folder, out})


def test_probes_meet_each_identity_by_the_photos_enrolled_of_the_first_folder(tmp_path, lay_out):
    references = lay_out(tmp_path / "first", a=[10, 11, 12], b=[50])
    probes = lay_out(tmp_path / "second", a=[11, 13], b=[52, BROKEN], stranger=[200])
    result = evaluate(references, probes=probes, enroll=2, cropped=True)
    assert (result.genuine, result.impostor, result.threshold) == (3, 5, pytest.approx(-5))
    assert result.decisions == DecisionRates(fmr=0, fnmr=0, frr=1 / 4)


def test_lists_of_photos_of_any_kind_give_what_their_folder_does(tmp_path, lay_out):
    folder = lay_out(tmp_path / "photos", a=[10, 15, 40], b=[20, 60, BROKEN])
    paths, out = sorted(folder.glob("*/*")), tmp_path / "scores.csv"
    with Image.open(paths[2]) as image:
        photos = [
            str(paths[0]),
            io.BytesIO(paths[1].read_bytes()),
            image,
            np.full((16, 16), 20, np.uint8),
            paths[4],
            b"",
        ]
        result = evaluate(photos, np.array([1, 1, 1, 2, 2, 2]), cropped=True, score_file=out)
    assert result.scores == evaluate(folder, cropped=True).scores
    assert [failure.path for failure in result.failed] == ["photos[5]"]
    assert '"1","2",-10,"a/0.png","photos[3]"' in out.read_text()
    assert result.summary()["settings"]["folder"] is None


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"folder": ["1.png"]}, "needs labels"),
        ({"folder": ["1.png"], "labels": [1, 2]}, "1 photos and 2 labels"),
        ({"folder": ["1.png", "2.png"], "labels": [1, np.nan]}, r"photos\[1\] has the label nan"),
        ({"folder": ".", "labels": [1]}, "Leave out labels"),
        ({"folder": ["1.png"], "labels": [1], "probes": ["2.png"]}, "needs probe_labels"),
        ({"folder": ["1.png"], "labels": [1], "identity": "."}, "Leave out identity"),
        ({"folder": ["1.png"], "pairs": "pairs.csv"}, "Give their folder"),
    ],
)
def test_a_list_that_lacks_its_labels_says_so(given, cause):
    with pytest.raises(TegataError, match=cause):
        evaluate(**given)
