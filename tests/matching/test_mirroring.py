import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tegata
from tegata.demo.hands import draw_hand, draw_palm
from tegata.matching import create_matcher
from tegata.matching.poc.mirroring import choose_ways, find_leaning

MATCHER = create_matcher("poc")


@pytest.fixture(scope="module")
def references():
    return MATCHER.references([MATCHER.template(draw_palm(person)) for person in range(12)], [""] * 12)


@settings(max_examples=12)
@given(person=st.integers(0, 11))
def test_a_mirrored_probe_gets_the_scores_and_the_rank_of_the_plain_one(references, person):
    probes = [MATCHER.template(way(draw_palm(person, 1))) for way in (np.copy, np.fliplr)]
    plain, mirrored = MATCHER.score(probes, references, ["agreement"])[0]
    assert mirrored == pytest.approx(plain, rel=0.03, abs=0.05)
    assert mirrored.argmax() == person
    sketches = np.array([MATCHER.sketch(each) for each in references.templates])
    assert [MATCHER.score_sketches(probe, sketches).argmax() for probe in probes] == [person, person]


def test_scores_are_the_same_whichever_others_are_asked_for(references):
    probes = [MATCHER.template(way(draw_palm(3, 1))) for way in (np.copy, np.fliplr)]
    apart = [MATCHER.score(probes, references, [name])[0] for name in ("agreement", "count")]
    assert np.array_equal(MATCHER.score(probes, references, ["agreement", "count"]), apart)


def test_mirrored_photos_match_and_are_turned_round_to_be_explained(tmp_path, monkeypatch):
    drawn = []
    blank = np.zeros((8, 8, 3), np.uint8)
    monkeypatch.setattr(
        "tegata.pipeline.explanation.draw_explanation", lambda *given: drawn.extend(given) or blank
    )
    assert not tegata.compare(draw_hand(2), np.fliplr(draw_hand(1, 1))).match
    assert tegata.compare(draw_hand(1), np.fliplr(draw_hand(1, 1)), explain=tmp_path / "why.png").match
    _, probe, correspondences, *_ = drawn
    assert probe.name.endswith("mirrored")
    assert correspondences.matched.sum() > 30


@given(st.integers(0, 999))
def test_a_mirror_reverses_the_leaning(seed):
    texture = np.random.default_rng(seed).integers(-127, 128, (48, 48), np.int8)
    leaning, mirrored = find_leaning(texture), find_leaning(np.fliplr(texture))
    assert abs(leaning + mirrored.astype(int)).max() <= 1
    assert 70 < np.linalg.norm(leaning) < 130
    ways = choose_ways(leaning, np.array([leaning, mirrored, 0 * leaning]))
    assert ways.tolist() == [[True, False, True], [False, True, True]]


def test_a_nearly_symmetric_region_is_tried_both_ways_however_it_is_turned():
    creases = np.tile(100 * np.sin(np.arange(64)), (64, 1))
    turned = (
        cv2.warpAffine(creases, cv2.getRotationMatrix2D((32, 32), angle, 1), (64, 64)) for angle in (-5, 5)
    )
    left, right = (find_leaning(np.int8(each[8:-8, 8:-8])) for each in turned)
    assert left @ right.astype(int) < -0.25 * np.linalg.norm(left) * np.linalg.norm(right)
    assert choose_ways(left, right[None]).all()
