import sqlite3
import sys
from contextlib import closing

import numpy as np
import pytest

from tegata import Gallery
from tegata.demo.hands import draw_palm
from tegata.errors import DuplicateError, StoreError
from tegata.gallery import index, search
from tegata.gallery.contents import Contents
from tegata.gallery.judging import SampleJudge
from tegata.gallery.store import Transaction
from tegata.matching import create_matcher

PEOPLE = 20
SHORT_LIST = 4


@pytest.fixture(autouse=True)
def short_list(monkeypatch):
    monkeypatch.setattr(search, "SHORT_LIST", SHORT_LIST)


@pytest.fixture
def files(tmp_path):
    return tmp_path / "gallery.db", tmp_path / "gallery.key"


@pytest.fixture
def gallery(files):
    with Gallery(*files, cropped=True) as gallery:
        for person in range(PEOPLE):
            gallery.enroll(str(person), draw_palm(person, 0))
        yield gallery


def spy_on(monkeypatch, method):
    """Return a list that gathers what a method of `Contents` is asked for."""
    asked, original = [], getattr(Contents, method)
    monkeypatch.setattr(Contents, method, lambda self, what: asked.append(what) or original(self, what))
    return asked


def best_by_verifying(gallery, probe):
    return max((gallery.verify(member.person, probe).score, member.person) for member in gallery.people())


def test_the_short_list_gives_the_answer_of_scoring_everyone(gallery):
    for person in range(0, PEOPLE, 3):
        probe = gallery.examine(draw_palm(person, 1))
        found = gallery.identify(probe)
        assert (found.score, found.person) == best_by_verifying(gallery, probe)
        assert found.person == str(person)


@pytest.mark.parametrize(("person", "answer"), [(2, "2"), (PEOPLE, None)])
def test_only_the_short_list_is_fetched(gallery, monkeypatch, person, answer):
    fetched = spy_on(monkeypatch, "fetch")
    assert gallery.identify(draw_palm(person, 1)).person == answer
    assert sum(map(len, fetched)) == SHORT_LIST


def test_a_crowd_of_matches_does_not_hide_the_best(gallery):
    twins = {f"twin {photo}" for photo in range(1, 11)}
    for twin in twins:
        gallery.enroll(twin, draw_palm(0, int(twin.split()[1])), force=True)
    probe = gallery.examine(draw_palm(0, 11))
    found = gallery.identify(probe)
    assert (found.score, found.person) == best_by_verifying(gallery, probe)
    assert {found.person, *found.others} == twins | {"0"}


def test_own_samples_do_not_hide_a_duplicate(gallery):
    gallery.enroll("twin", [draw_palm(0, photo) for photo in range(1, 11)], force=True)
    with pytest.raises(DuplicateError, match="as '0'"):
        gallery.enroll("twin", draw_palm(0, 11))


def test_changes_by_others_are_seen_without_reading_everything_again(gallery, files, monkeypatch):
    assert gallery.identify(draw_palm(1, 1)).person == "1"
    with Gallery(*files) as other:
        other.remove("1")
        other.enroll("new", draw_palm(PEOPLE, 0))
    read = spy_on(monkeypatch, "fetch_sketches")
    assert gallery.identify(draw_palm(1, 1)).person is None
    assert gallery.identify(draw_palm(PEOPLE, 1)).person == "new"
    assert 1 <= len(read) <= 2


def test_a_gallery_that_was_emptied_knows_nobody(gallery):
    for member in gallery.people():
        gallery.remove(member.person)
    found = gallery.identify(draw_palm(1, 1))
    assert (found.person, found.score) == (None, None)


def test_a_matcher_without_sketches_scores_everyone_in_batches(files, monkeypatch):
    monkeypatch.setattr(search, "_TEMPLATES_AT_ONCE", 3)
    with Gallery(*files, cropped=True, matcher="sift") as gallery:
        for person in range(7):
            gallery.enroll(str(person), draw_palm(person, 0), force=True)
        fetched = spy_on(monkeypatch, "fetch")
        assert gallery.identify(draw_palm(5, 0), fmr=0.01).person == "5"
    assert list(map(len, fetched)) == [3, 3, 1]


@pytest.mark.parametrize("spare", [0, 100])
def test_the_index_follows_changes_and_leaves_earlier_catalogues_whole(gallery, monkeypatch, spare):
    def refresh():
        with gallery.vault.reading() as contents:
            stored = {
                each: sketch for at in range(1024) for each, sketch in contents.shelves.sketched(at).items()
            }
            return kept.refresh(contents), stored

    monkeypatch.setattr(index, "_SPARE", spare)
    kept = index.Index()
    seen = [refresh()]
    for person in range(4):
        gallery.rename(str(person), f"a\0{person}")
        gallery.enroll(f"a\0{person}", draw_palm(person, 1))
        gallery.remove(str(10 + person))
        seen.append(refresh())
    for catalogue, stored in seen:
        rows = catalogue.rows
        assert dict(zip(catalogue.samples(rows), map(bytes, catalogue.sketches[rows]), strict=True)) == stored
    assert np.shares_memory(seen[0][0].sketches, seen[-1][0].sketches) == bool(spare)


def test_photos_of_one_palm_are_searched_for_together_and_a_stray_one_alone(gallery, monkeypatch):
    own, fetched = (
        [draw_palm(PEOPLE, shot) for shot in range(search.POOLED)],
        spy_on(monkeypatch, "fetch"),
    )
    with pytest.raises(DuplicateError, match="as '7'"):
        gallery.enroll("new", [*own, draw_palm(7, 1)])
    assert [len(each) for each in fetched if each] == [1, SHORT_LIST]
    with pytest.raises(DuplicateError, match="as '7'"):
        gallery.enroll("new", [draw_palm(7, shot) for shot in range(1, 1 + search.POOLED)])


def test_the_default_fmr_serves_any_number_of_samples(gallery):
    probe, thresholds = gallery.examine(draw_palm(1, 1)), []
    for samples in (1_000_000, 1_000_001, 3_000_000):
        with gallery.vault.writing() as contents:
            contents.state.samples = samples
        with pytest.raises(DuplicateError):
            gallery.enroll("new", [probe])
        thresholds.append((found := gallery.identify(probe)).threshold)
        assert found.person == "1"
    assert thresholds[0] <= thresholds[1] < thresholds[2]


def writable_during(monkeypatch, files, owner, method):
    """Return a list that tells for each call of a method whether another could commit just then."""
    seen, original = [], getattr(owner, method)

    def trying(*arguments):
        with closing(sqlite3.connect(files[0], 0, isolation_level=None)) as other:
            try:
                seen.append(bool(other.execute("BEGIN EXCLUSIVE")))
            except sqlite3.OperationalError:
                seen.append(False)
        return original(*arguments)

    monkeypatch.setattr(owner, method, trying)
    return seen


def test_nothing_is_scored_inside_a_transaction(gallery, files, monkeypatch):
    kind = type(create_matcher())
    seen = [writable_during(monkeypatch, files, kind, name) for name in ("score", "score_sketches")]
    assert gallery.verify("1", draw_palm(1, 1))
    assert gallery.identify(draw_palm(1, 1)).person == "1"
    assert gallery.enroll("1", draw_palm(1, 1)).added == 1
    assert list(map(set, seen)) == [{True}, {True}]


def test_a_first_enrolment_loads_the_index_in_steps_that_hold_up_no_writer(gallery, files, monkeypatch):
    monkeypatch.setattr(index, "STEP", 0)
    seen = writable_during(monkeypatch, files, index.Index, "_put")
    with Gallery(*files) as fresh, pytest.raises(DuplicateError, match="as '7'"):
        fresh.enroll("new", draw_palm(7, 1))
    assert (len(seen) > PEOPLE / 2, seen.count(False)) == (True, 1)  # The last shelf is a step of its own.


def test_what_cannot_be_rebuilt_is_derived_outside_transactions(gallery, files, monkeypatch, upgrade):
    def full(*_):
        raise StoreError("full")

    upgrade()
    monkeypatch.setattr(Transaction, "set_head", full)
    seen = writable_during(monkeypatch, files, sys.modules[Contents.__module__], "derive")
    assert gallery.identify(draw_palm(3, 1)).person == "3"
    assert gallery.verify("3", draw_palm(3, 1))
    assert set(seen) == {True}


def meanwhile(monkeypatch, owner, method, action):
    """Do something after the first call of a method."""
    due, original = [action], getattr(owner, method)

    def interrupted(*arguments):
        result = original(*arguments)
        while due:
            due.pop()()
        return result

    monkeypatch.setattr(owner, method, interrupted)


@pytest.mark.parametrize("name", [None, "renamed"])
def test_a_search_that_is_overtaken_begins_anew(gallery, monkeypatch, name):
    def change():
        return gallery.rename("3", name) if name else gallery.remove("3")

    meanwhile(monkeypatch, type(create_matcher()), "score_sketches", change)
    assert gallery.identify(draw_palm(3, 1)).person == name


def test_a_duplicate_that_arrives_after_the_survey_is_found(gallery, monkeypatch):
    meanwhile(monkeypatch, SampleJudge, "survey", lambda: gallery.enroll("quicker", draw_palm(PEOPLE, 0)))
    with pytest.raises(DuplicateError, match="as 'quicker'"):
        gallery.enroll("new", draw_palm(PEOPLE, 1))
