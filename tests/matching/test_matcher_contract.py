"""What every matcher promises."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from tegata.demo.hands import draw_palm
from tegata.matching import MATCHERS, create_matcher

PEOPLE = range(6)


@pytest.fixture(
    scope="module", params=[(name, {}) for name in MATCHERS] + [("poc", {"ransac": True})], ids=str
)
def scored(request):
    name, options = request.param
    matcher = create_matcher(name, **options)
    enrolled = [(person, shot) for person in PEOPLE for shot in (0, 1)]
    templates = [matcher.template(draw_palm(*each)) for each in enrolled]
    references = matcher.references(templates, [str(person) for person, _ in enrolled])
    probes = [matcher.template(draw_palm(person, 2)) for person in PEOPLE]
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
    probe = matcher.template(cv2.resize(draw_palm(3, 2), size, interpolation=cv2.INTER_AREA))
    assert references.labels[matcher.score([probe], references, matcher.score_names[:1]).argmax()] == "3"
