import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tegata.access import access, guessing
from tegata.gallery import attempts
from tegata.gallery.attempts import Subject


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time(), time=lambda: clock.now)
    monkeypatch.setattr(access, "time", clock)
    return clock


def guesses(client, photo, count, route="verify", **fields):
    return [client.submit(route, photo, **fields).status_code for _ in range(count)]


@pytest.mark.parametrize("person", ["alice", "nobody"])
def test_five_failures_then_one_attempt_in_30_seconds(site, palm_file, clock, person):
    assert guesses(site.terminal, palm_file(9), 6, person=person) == [200] * 5 + [429]
    clock.now += 12
    refused = site.admin.submit("verify", palm_file(1), person=person)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "18")
    assert site.terminal.submit("verify", palm_file(2), person="bob").json()["match"]
    clock.now += 18
    assert guesses(site.terminal, palm_file(9), 2, person=person) == [200, 429]


def test_a_success_resets_and_an_unusable_photo_does_not_count(site, palm_file):
    assert guesses(site.terminal, palm_file(9), 4, person="alice") == [200] * 4
    assert guesses(site.terminal, b"no photo", 3, person="alice") == [422] * 3
    assert site.terminal.submit("verify", palm_file(1), person="alice").json()["match"]
    assert guesses(site.terminal, palm_file(9), 6, person="alice") == [200] * 5 + [429]


def test_spellings_share_a_count_that_outlasts_rekey_and_ends_with_the_person(site, palm_file, tmp_path):
    site.gallery.enroll("Zo\u00eb", palm_file(3))
    guesses(site.terminal, palm_file(9), 5, person="Zo\u00eb")
    site.gallery.rekey(tmp_path / "new.key")
    assert guesses(site.terminal, palm_file(9), 1, person="Zoe\u0308") == [429]
    site.gallery.remove("Zoe\u0308")
    with site.gallery.vault.reading() as contents:
        assert list(contents.state.notes) == ["tokens"]


def test_failed_identifications_count_against_the_token(site, palm_file):
    assert guesses(site.terminal, palm_file(9), 6, "identify") == [200] * 5 + [429]
    assert guesses(site.client("terminal"), palm_file(9), 1, "identify") == [200]
    assert guesses(site.terminal, palm_file(1), 1, person=site.terminal.grant.id) == [200]


@pytest.mark.parametrize(("hand", "expected"), [(9, {200: 5, 429: 19}), (1, {200: 24})])
def test_parallel_attempts_on_two_replicas(site, start, palm_file, clock, hand, expected):
    clients, photo = [site.terminal, start().terminal] * 12, palm_file(hand)
    with ThreadPoolExecutor(len(clients)) as pool:
        answers = pool.map(lambda client: client.submit("verify", photo, person="alice"), clients)
        assert Counter(answer.status_code for answer in answers) == expected


@pytest.mark.parametrize(("hand", "expected"), [(9, [200, 429]), (1, [200, 200])])
def test_an_undecided_attempt_turns_nobody_away(site, palm_file, clock, monkeypatch, hand, expected):
    guesses(site.terminal, palm_file(9), 4, person="alice")
    begin, verify, too_early = guessing.begin, site.gallery.verify, threading.Event()

    def watched(*arguments):
        if wait := begin(*arguments):
            too_early.set()
        return wait

    monkeypatch.setattr(guessing, "begin", watched)
    monkeypatch.setattr(site.gallery, "verify", lambda *a, **k: too_early.wait(60) and verify(*a, **k))
    with ThreadPoolExecutor(2) as pool:
        answers = pool.map(partial(site.terminal.submit, "verify", person="alice"), [palm_file(hand)] * 2)
        assert sorted(answer.status_code for answer in answers) == expected


def test_no_answer_is_given_that_cannot_be_counted(site, palm_file, tmp_path):
    with closing(sqlite3.connect(tmp_path / "staff.db")) as host:
        host.execute("CREATE TRIGGER full BEFORE INSERT ON tegata_rows BEGIN SELECT RAISE(ABORT, ''); END")
    right, wrong = (site.terminal.submit("verify", palm_file(hand), person="alice") for hand in (1, 9))
    assert right.is_server_error
    assert right.content == wrong.content


class Notes(dict):
    """Stands in for a gallery's contents."""

    sealer = SimpleNamespace(gallery_id="0")
    note = dict.get
    set_note = dict.__setitem__


@given(st.lists(st.tuples(st.integers(0, 12) | st.just(0), st.sampled_from([0, 0, 1, 30])), min_size=60))
def test_a_flood_neither_loosens_the_limit_nor_grows_the_store(events):
    notes, now, admitted = Notes(), 0, {}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(attempts, "PAGES", 2)
        patch.setattr(guessing, "POLICY", guessing.Policy(capacity=3))
        for name, pause in events:
            now += pause
            if not guessing.begin(notes, Subject("person", str(name)), now):
                earlier = admitted.setdefault(name, [])
                assert len(earlier) < 5 or now - earlier[-1] >= 30
                earlier.append(now)
    assert len(notes) <= 2
    assert all(page.count(b"[") <= 4 for page in notes.values())


def test_a_clock_set_back_does_not_prolong_the_wait_and_counts_lapse():
    notes, alice = Notes(), Subject("person", "alice")
    assert [guessing.begin(notes, alice, 10_000) for _ in range(6)] == [0] * 5 + [30]
    assert [guessing.begin(notes, alice, now) for now in (100, 129, 130, 130)] == [30, 1, 0, 30]
    assert [guessing.begin(notes, alice, 130 + 24 * 3600) for _ in range(6)] == [0] * 5 + [30]
