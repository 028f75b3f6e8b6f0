from dataclasses import replace

import numpy as np
import pytest

from tegata import evaluate
from tegata.evaluation import suspects

pytestmark = pytest.mark.usefixtures("shade_matchers")


def errors(size, moves, **options):
    """Photo i of identity n is number n * size + i. `moves` files some under other identities."""
    owners = np.repeat(np.arange(12), size)
    photos = [np.full((16, 16), 20 * who + at % size, np.uint8) for at, who in enumerate(owners)]
    labels = [moves.get(at, who) for at, who in enumerate(owners)]
    return evaluate(photos, labels, cropped=True, keep_labels=True, **options).details


@pytest.fixture(autouse=True)
def _strangers_score_alike(monkeypatch, shade_matcher):
    near = shade_matcher.score
    monkeypatch.setattr(shade_matcher, "score", lambda *given: np.maximum(near(*given), -15))


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("options", [{}, *({"enroll": n, "seed": seed} for n in (1, 2) for seed in range(3))])
def test_a_misfiled_photo_is_named_whether_enrolled_or_not_and_its_mate_is_not(size, options):
    (error,) = errors(size, {0: 5}, **options).label_errors
    assert (str(error.photo), error.label, error.likely_label, error.either) == ("photos[0]", "5", "0", False)
    assert error.own_score == -15


def test_where_two_photos_a_palm_were_swapped_neither_is_blamed_alone():
    found = errors(2, {0: 5, 10: 0}, enroll=1).label_errors
    pairs = {(frozenset(map(str, (each.photo, each.match))), each.either) for each in found}
    assert len(found) == 2
    assert pairs == {(frozenset({f"photos[{at}]", f"photos[{at + 1}]"}), True) for at in (0, 10)}


def test_clean_labels_give_none_and_what_is_not_checked_is_counted(monkeypatch):
    assert errors(3, {}, enroll=1).suspects == suspects.Suspects((), 0)
    assert errors(3, {}, enroll=1, matcher="learning").suspects.unchecked == 12
    monkeypatch.setattr(suspects, "SUSPICION", replace(suspects.SUSPICION, photos=1, effort=0))
    found = errors(3, {0: 5, 3: 6}, enroll=1).suspects
    assert (len(found.errors), found.unchecked) == (1, 1)
