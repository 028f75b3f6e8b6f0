import sqlite3
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tegata.access import access, guessing
from tegata.gallery import traces
from tegata.gallery.traces import Trace


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=time.time(), time=lambda: clock.now)
    monkeypatch.setattr(access, "time", clock)
    return clock


def guesses(client, photo, count, route="verify", **fields):
    return [client.submit(route, photo, **fields).status_code for _ in range(count)]


@pytest.mark.parametrize("person", ["alice", "nobody"])
def test_after_five_failures_one_in_30_seconds_is_answered_as_such(site, palm_file, clock, person):
    assert guesses(site.terminal, palm_file(9), 6, person=person) == [200] * 5 + [429]
    clock.now += 12
    refused = site.terminal.submit("verify", palm_file(9), person=person)
    assert (refused.status_code, refused.headers["Retry-After"]) == (429, "18")
    assert site.terminal.submit("verify", palm_file(2), person="bob").json()["match"]
    clock.now += 18
    assert guesses(site.terminal, palm_file(9), 2, person=person) == [200, 429]


@pytest.mark.parametrize(("route", "fields"), [("verify", {"person": "alice"}), ("identify", {})])
def test_the_right_palm_gets_in_during_a_wait_at_a_stricter_fmr(site, palm_file, clock, route, fields):
    def threshold():
        answer = site.admin.submit(route, palm_file(1, 1), **fields).json()
        (answer,) = answer if route == "identify" else [answer]
        assert answer["score"] >= answer["threshold"]
        return answer["threshold"]

    usual = threshold()
    assert guesses(site.admin, palm_file(9), 9, route, **fields)[-1] == 429
    ask = getattr(site.gallery, route)
    assert threshold() == pytest.approx(
        ask(*fields.values(), palm_file(1), fmr=1e-4 * 5 / 10 / 100).threshold
    )
    assert threshold() == usual


def test_failures_under_an_unknown_name_do_not_hit_whoever_enrols_with_it(site, palm_file):
    assert guesses(site.terminal, palm_file(9), 6, person="carol")[-1] == 429
    site.gallery.enroll("carol", palm_file(3))
    assert guesses(site.terminal, palm_file(9), 1, person="carol") == [200]


def test_neither_new_names_nor_other_peoples_successes_give_a_terminal_fresh_tries(
    site, palm_file, monkeypatch
):
    rates, stricter = [], guessing.stricter
    monkeypatch.setattr(guessing, "stricter", lambda *a, **k: rates.append(stricter(*a, **k)) or rates[-1])
    for number in range(9):
        guesses(site.terminal, palm_file(9), 1, person=str(number))
    assert site.terminal.submit("identify", palm_file(1, 1)).json()[0]["person"] == "alice"
    guesses(site.terminal, palm_file(9), 1, "identify")
    assert rates[-1] == pytest.approx(1e-4 * 5 / 10)


def test_a_success_resets_and_an_unusable_photo_does_not_count(site, palm_file):
    assert guesses(site.terminal, palm_file(9), 4, person="alice") == [200] * 4
    assert guesses(site.terminal, b"no photo", 3, person="alice") == [422] * 3
    assert site.terminal.submit("verify", palm_file(1), person="alice").json()["match"]
    assert guesses(site.terminal, palm_file(9), 6, person="alice") == [200] * 5 + [429]


def test_spellings_share_a_count_that_outlasts_rekey_and_ends_with_the_person(site, palm_file, tmp_path):
    site.gallery.enroll("Zo\u00eb", palm_file(3))
    guesses(site.admin, palm_file(9), 5, person="Zo\u00eb")
    site.gallery.rekey(tmp_path / "new.key")
    assert guesses(site.admin, palm_file(9), 1, person="Zoe\u0308") == [429]
    site.gallery.remove("Zoe\u0308")
    with site.gallery.vault.reading() as contents:
        assert set(contents.state.notes) == {"tokens", "events"}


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


def guess(notes, name, now):
    """Fail once, and return the chance that the guess had, as a share of the FMR."""
    trace = Trace("attempts", "person", name)
    count = guessing.count_of(notes, trace, now)
    guessing.add_failure(notes, trace, now)
    return guessing.stricter(1e-4, [count], waiting=bool(count.wait(now))) / 1e-4


@given(
    st.lists(st.tuples(st.integers(0, 12) | st.just(0), st.sampled_from([0, 0, 1, 30, 9000])), min_size=60)
)
def test_a_flood_neither_loosens_the_limit_nor_grows_the_store(events):
    notes, now, times = Notes(), 0, defaultdict(list)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(traces, "PAGES", 2)
        patch.setattr(guessing, "POLICY", guessing.Policy(capacity=3))
        for name, pause in events:
            now += pause
            times[name].append(now)
            within_a_day = sum(now - each < 24 * 3600 for each in times[name])
            assert guess(notes, str(name), now) <= min(1, 5 / within_a_day) * (1 + 1e-9)
    assert len(notes) <= 2
    assert all(page.count(b"[") <= 4 for page in notes.values())


def test_a_day_at_a_hundred_guesses_a_second_has_under_one_percent_even_if_no_wait_holds():
    failures = np.unique(np.geomspace(1, 100 * 24 * 3600, 3000).astype(int)) - 1
    rates = [guessing.stricter(1e-4, [guessing.Count(today=each)], waiting=False) for each in failures]
    assert 0.007 < np.diff(failures) @ rates[:-1] < 0.01


def test_a_clock_set_back_does_not_prolong_the_wait_and_counts_lapse():
    notes, alice = Notes(), Trace("attempts", "person", "alice")
    assert [guess(notes, "alice", 10_000) for _ in range(6)] == pytest.approx([1] * 5 + [5 / 600])
    guess(notes, "alice", 100)
    assert [guessing.count_of(notes, alice, now).wait(now) for now in (100, 129, 130)] == [30, 1, 0]
    assert [guess(notes, "alice", days * 24 * 3600 + 200) for days in (1, 3)] == pytest.approx([5 / 8, 1])
