"""The log and the outbox, against plain lists, and the command that shows them."""

import csv
import io
import json
from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tegata import TegataError
from tegata.cli import run
from tegata.gallery import events
from tegata.gallery.events import Event, EventLog
from tegata.gallery.outbox import CLAIM_SECONDS, Outbox


class Notes(dict):
    """Stands in for a gallery's contents."""

    note = dict.get

    @property
    def state(self):
        return SimpleNamespace(notes=self)

    def set_note(self, name, value):
        self.pop(name, None) if value is None else self.update({name: value})


@pytest.fixture(scope="module", autouse=True)
def _small_pages():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(events, "_TAIL_LINES", 2)
        patch.setattr(events, "_PAGE_LINES", 4)
        yield


def days_ago(days):
    return datetime.now(UTC) - timedelta(days)


def aged(days, person="ann"):
    return Event(kind="verify", person=person, time=events._stamp(days_ago(days)), terminal="ann")


names = st.sampled_from(["ann", "verify", 'a"\n', "花子"])


@given(st.lists(st.tuples(st.sampled_from(["append"] * 5 + ["erase"]), names), max_size=60), st.data())
def test_the_log_is_a_list(steps, data):
    notes, expected, count = Notes(), {}, 0
    for at, (step, person) in enumerate(steps):
        if step == "append":
            EventLog(notes).append(event := aged(80 - at, person))
            expected[count], count = event, count + 1
        else:
            EventLog(notes).rewrite(person, lambda event: None)
            expected = {number: event for number, event in expected.items() if event.person != person}
    log, person, limit = EventLog(notes), data.draw(st.none() | names), data.draw(st.integers(1, 70))
    since = days_ago(data.draw(st.integers(15, 85)) + 0.5)
    chosen = [
        e for e in expected.values() if person in (None, e.person) and datetime.fromisoformat(e.time) >= since
    ]
    assert (log.read(), log.numbered(range(count))) == (list(expected.values()), expected)
    assert log.read(since, person, limit) == chosen[-limit:]


@given(st.lists(st.integers(0, 89), max_size=30), st.integers(1, 90))
def test_events_whose_time_is_up_leave_the_store(ages, days):
    notes, logged = Notes(), [aged(age + 0.5) for age in sorted(ages, reverse=True)]
    for event in logged:
        EventLog(notes).append(event)
    EventLog(notes).keep_for(days)
    kept = logged[sum(age >= days for age in ages) :]
    assert EventLog(notes).read() == kept
    assert [event for event in logged if any(event.id.encode() in note for note in notes.values())] == kept


@pytest.mark.parametrize("at", range(1, 9))
def test_an_event_from_an_unset_clock_hides_no_other(at):
    notes, logged = Notes(), [aged(9 - day) for day in range(8)]
    for event in (*logged[:at], aged(20_000), *logged[at:]):
        EventLog(notes).append(event)
    assert EventLog(notes).read() == EventLog(notes).read(days_ago(10)) == logged


@pytest.mark.parametrize(("days", "count"), [(-400, 1), (-400, 9), (1, 1), (1, 3)])
def test_events_from_a_clock_that_was_ahead_keep_no_later_one_from_expiring(days, count):
    notes, ahead, recent = Notes(), [aged(days) for _ in range(count)], aged(2)
    old = [aged(50) for _ in range(10)]
    for event in (*ahead, *old, recent):
        EventLog(notes).append(event)
    for _ in range(2):  # The second time, a page holds the early lines alone.
        EventLog(notes).keep_for(30)
        assert list(EventLog(notes).numbered(range(99)).values()) == [*ahead, recent]
        EventLog(notes).keep_for(90)
        for event in old:
            EventLog(notes).append(event)


@given(st.lists(st.sampled_from(["log", "log40", "deliver", "fail", "half", "die", "wait"]), max_size=40))
def test_whatever_befalls_the_senders_each_event_is_delivered_once_they_work(steps):
    notes, now, logged, delivered = Notes(), 0, set(), []
    EventLog(notes).append(aged(0))  # From before there was a receiver.
    Outbox(notes).save()

    def send(step):
        if (claim := Outbox(notes).claim(now)) and step != "die":
            owed = {"deliver": [], "fail": list(claim[1]), "half": list(claim[1])[::2]}[step]
            delivered.extend(event.id for number, event in claim[1].items() if number not in owed)
            Outbox(notes).settle(claim[0], owed, now)
        return claim

    for step in steps:
        now += 7 * (step == "wait")
        for _ in range({"log": 1, "log40": 40}.get(step, 0)):
            EventLog(notes).append(event := aged(0))
            logged.add(event.id)
        if step in ("deliver", "fail", "half", "die"):
            send(step)
        assert Outbox(notes).owed() == len(logged) - len(delivered)
    now += CLAIM_SECONDS
    while send("deliver"):
        pass
    assert sorted(delivered) == sorted(logged)


def test_a_long_outage_keeps_the_outbox_small():
    notes = Notes()
    Outbox(notes).save()
    for now in range(200):
        EventLog(notes).append(aged(0))
        claim = Outbox(notes).claim(now)
        Outbox(notes).settle(*claim, now)
    assert (Outbox(notes).owed(), len(notes["outbox"]) < 40) == (200, True)


def test_enrolments_are_logged_outlast_rekey_and_go_with_their_person(staff, palm, tmp_path):
    staff.enroll("bob", palm(2, 0))  # Adds nothing.
    staff.rekey(tmp_path / "new.key")
    assert [(event.kind, event.person) for event in staff.events()] == [
        ("enroll", "alice"),
        ("enroll", "bob"),
    ]
    staff.remove("alice")
    assert [(event.kind, event.person) for event in staff.events()] == [("enroll", "bob"), ("remove", None)]
    with staff.vault.reading() as contents:
        assert not any(b"alice" in contents.note(name) for name in contents.state.notes)


@pytest.mark.parametrize(
    "options", [{"since": "yesterday"}, {"since": "0001-01-01T00:00+14:00"}, {"limit": 0}]
)
def test_a_wrong_filter_is_an_error(staff, options):
    with pytest.raises(TegataError, match=r"Write 2027|Give 1"):
        staff.events(**options)


def test_the_command_prints_a_table_json_and_csv_in_which_names_stay_text(staff, location, palm, capsys):
    def output(*options):
        assert run(["events", "--gallery", location, *options]) == 0
        return capsys.readouterr().out

    staff.enroll('=HYPERLINK("x"),\n', palm(3))
    assert output().splitlines()[1].split()[2:] == ["enroll", "alice"]
    (bob,) = json.loads(output("--person", "bob", "--json"))
    assert list(bob) == ["id", "time", "kind", "person", "match", "live", "terminal"]
    rows = list(csv.DictReader(io.StringIO(output("--csv", "--since", bob["time"]))))
    assert [row["person"] for row in rows] == ["bob", '\'=HYPERLINK("x"),\\n']
    assert "no such event" in output("--since", "2999-01-01", "--keep", "7")
    with staff.vault.reading() as contents:
        assert EventLog(contents).days == 7
