"""What every matcher promises."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from tegata.demo.faces import draw_face_region
from tegata.demo.hands import draw_palm
from tegata.errors import UndecidedError
from tegata.keys import Key
from tegata.matching import MATCHERS, create_matcher
from tegata.matching.protocols import (
    Aligns,
    Bounded,
    Calibrated,
    Explains,
    Learns,
    Sketches,
    TakesColour,
    TakesScrambled,
    Warms,
)
from tegata.pipeline import Pipeline
from tegata.scrambling import scramble

PEOPLE = range(6)


def draw(matcher, person, shot):
    return (draw_face_region if matcher.name == "embedding" else draw_palm)(person, shot)


@pytest.fixture(
    scope="module", params=[(name, {}) for name in MATCHERS] + [("poc", {"ransac": True})], ids=str
)
def scored(request):
    name, options = request.param
    matcher = create_matcher(name, **options)
    enrolled = [(person, shot) for person in PEOPLE for shot in (0, 1)]
    templates = [matcher.template(draw(matcher, *each)) for each in enrolled]
    references = matcher.references(templates, [str(person) for person, _ in enrolled])
    probes = [matcher.template(draw(matcher, person, 2)) for person in PEOPLE]
    return matcher, references, probes, matcher.score(probes, references, matcher.score_names)


def test_shape_and_type(scored):
    matcher, references, probes, scores = scored
    assert scores.shape == (len(matcher.score_names), len(probes), len(references.labels))
    assert scores.dtype == np.float32
    assert np.isfinite(scores).all()


def test_every_score_ranks_the_right_person_first(scored):
    _, references, _, scores = scored
    assert (np.array(references.labels, int)[scores.argmax(axis=2)] == PEOPLE).all()


def test_scores_do_not_depend_on_the_batch_or_the_thread(scored):
    matcher, references, probes, scores = scored

    def score_alone(index):
        name, row, column = index
        return matcher.score(
            [probes[row]], references[column : column + 1], [matcher.score_names[name]]
        ).item()

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(score_alone, np.ndindex(scores.shape))) == scores.ravel().tolist()


def test_rows_of_a_stack_score_alike_and_stay_as_they_are(scored):
    matcher, references, probes, scores = scored
    stack = np.array(probes)
    assert np.array_equal(matcher.score(list(stack), references, matcher.score_names), scores)
    assert np.array_equal(stack, np.array(probes))


def test_everything_survives_pickling(scored):
    matcher, references, probes = pickle.loads(pickle.dumps(scored[:3]))
    assert np.array_equal(matcher.score(probes, references, matcher.score_names), scored[3])


def test_nothing_to_score(scored):
    matcher, references, probes, _ = scored
    assert matcher.score(probes, references[:0], matcher.score_names[:1]).shape == (1, len(probes), 0)
    assert matcher.score([], references, matcher.score_names[:1]).shape == (1, 0, len(references.labels))


@pytest.mark.parametrize("size", [(100, 100), (400, 250)])
def test_regions_of_any_size(scored, size):
    matcher, references, _, _ = scored
    if matcher.name == "embedding":  # It finds the face itself, and so takes its shape as it is.
        size = size[:1] * 2
    probe = matcher.template(cv2.resize(draw(matcher, 3, 2), size, interpolation=cv2.INTER_AREA))
    assert references.labels[matcher.score([probe], references, matcher.score_names[:1]).argmax()] == "3"


DECLARED = {
    "poc": {Sketches, Explains, Warms},
    "sift": {Explains, Warms},
    "eigenface": {Learns, TakesScrambled, Warms},
    "embedding": {Aligns, Bounded, Sketches, TakesColour, Warms},
}
ABILITIES = (Aligns, Bounded, Calibrated, Explains, Learns, Sketches, TakesColour, TakesScrambled, Warms)


def those_that(ability):
    declaring = [(name, {}) for name, abilities in DECLARED.items() if ability in abilities]
    return pytest.mark.parametrize("scored", declaring, indirect=True, ids=str)


def test_no_ability_is_lost_with_a_renamed_method(scored):
    matcher = scored[0]
    assert {each for each in ABILITIES if isinstance(matcher, each)} == DECLARED[matcher.name]


def test_its_options_make_it_again(scored):
    pipeline = Pipeline(scored[0])
    assert Pipeline.from_settings(json.loads(json.dumps(pipeline.settings)), "a gallery") == pipeline


@those_that(Sketches)
def test_sketches_rank_the_right_person_first(scored):
    matcher, references, probes, _ = scored
    sketches = np.array([matcher.sketch(template) for template in references.templates])
    assert sketches.dtype == np.uint8
    best = [references.labels[matcher.score_sketches(probe, sketches).argmax()] for probe in probes]
    assert best == list(map(str, PEOPLE))


@those_that(Explains)
def test_more_points_correspond_in_one_person_than_in_two(scored):
    matcher, references, probes, _ = scored
    own, other = (matcher.correspond(references.templates[0], probe).matched.sum() for probe in probes[:2])
    assert own > other


@those_that(Learns)
def test_what_is_learnt_comes_back_from_its_bytes(scored):
    matcher, references, probes, scores = scored
    thresholds = matcher.learn_thresholds(probes, references.labels)
    model, restored = matcher.load_model(matcher.save_model(references, thresholds))
    assert np.array_equal(matcher.score(probes, model, matcher.score_names), scores)
    assert restored.at(0.1, 1) == thresholds.at(0.1, 1)
    assert matcher.deciding_score in matcher.score_names
    with pytest.raises(UndecidedError):
        matcher.require_evidence(2, 1e-4, identifying=False)


@those_that(TakesScrambled)
def test_scrambled_faces_score_as_plain_ones(scored):
    matcher, _, probes, _ = scored
    hidden = [matcher.scrambled_template(scramble(probe, Key("etc", bytes(32)))) for probe in probes]
    plain, scrambled = (
        matcher.score(faces, matcher.references(faces, "abcdef"), matcher.score_names)
        for faces in (probes, hidden)
    )
    assert np.array_equal(plain, scrambled)
