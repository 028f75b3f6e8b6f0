"""The WebSocket of a live attempt: its protocol, its roles and its bounds."""

import itertools
import json
import time
from contextlib import contextmanager
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from websockets.exceptions import ConnectionClosed
from websockets.sync.client import connect

from tegata.access import Access
from tegata.demo.moving import film_hand
from tegata.images import encode_image
from tegata.liveness import Watch, visitor
from tegata.server.limits import LIMITS

ROOM = encode_image(np.full((480, 640, 3), 40, np.uint8))


@cache
def film(person):
    return [encode_image(frame) for frame in film_hand(person, 1)]


@contextmanager
def dial(site, client=None, **opening):
    with connect(f"ws://127.0.0.1:{site.port}/v1/live", proxy=None) as socket:
        if client:
            socket.send(json.dumps({"token": client.token, "task": "identify"} | opening))
        yield socket


def hear(socket):
    return json.loads(socket.recv(60))


def ask(socket, message):
    try:
        socket.send(message)
    except ConnectionClosed:  # The answer came first.
        return hear(socket)
    return hear(socket)


def perform(socket, frames):
    """Return the first answer that is no guidance."""
    return next(
        answer for frame in itertools.cycle(frames) if "guidance" not in (answer := ask(socket, frame))
    )


def decisions(site):
    return [
        (event.person, event.match, event.live) for event in site.gallery.events() if event.match is not None
    ]


def test_frames_get_guidance_until_a_decision_which_tells_a_terminal_no_score(door):
    with dial(door, door.terminal) as socket:
        guidance = {"step": "show", "advice": "Show your palm", "present": False, "progress": 0}
        assert ask(socket, ROOM) == {"guidance": guidance}
        assert perform(socket, film(1)) == {"decision": {"match": True, "person": "alice", "live": True}}
        with pytest.raises(ConnectionClosed):
            hear(socket)
    with dial(door, door.admin, task="verify", person="bob") as socket:
        decision = perform(socket, film(2))["decision"]
    assert decision["score"] >= decision["threshold"]
    assert decisions(door) == [("alice", True, True), ("bob", True, True)]


def test_a_wrong_name_and_an_unknown_one_look_alike_to_a_terminal(door):
    for person in "bob", "nobody":
        with dial(door, door.terminal, task="verify", person=person) as socket:
            assert perform(socket, film(1)) == {"decision": {"match": False, "person": None, "live": True}}


def test_a_poor_live_frame_gets_the_same_advice_under_any_name(door):
    access, seen = Access(door.gallery), door.gallery.examine(film(1), live=True)
    region = seen.probes[0].region
    poor = replace(region, detection=replace(region.detection, advice="come closer."))
    shown, caller = (
        replace(seen, probes=(replace(seen.probes[0], region=poor),)),
        access.recognise(door.terminal.token),
    )
    answers = [caller.view(access.verify(caller, name, shown, 1e-4)) for name in ("bob", "nobody")]
    assert answers == [{"match": False, "live": True, "advice": "come closer."}] * 2


@pytest.mark.parametrize("stays", [0, 1], ids=["at once", "later"])
def test_a_hand_that_jumps_into_view_and_cannot_be_judged_is_not_the_last_one(door, monkeypatch, stays):
    monkeypatch.setattr(visitor, "WATCH", replace(visitor.WATCH, good=2))
    other = encode_image(np.roll(next(film_hand(2, 1)), 160, axis=1))
    with dial(door, door.terminal, follow=True) as socket:
        perform(socket, film(1))
        seen = [ask(socket, frame)["visitor"] for frame in (*film(1)[:stays], other, other)]
    assert seen == ["same"] * stays + ["nobody", "unsure"]


def test_following_tells_who_is_there_and_decides_nothing(door):
    with dial(door, door.terminal, follow=True) as socket:
        perform(socket, film(1))
        assert {ask(socket, frame)["visitor"] for frame in film(1)} <= {"same", "unsure"}
        seen = [ask(socket, frame)["visitor"] for frame in (film(1)[0], film(2)[0], film(2)[0], ROOM)]
    assert seen == ["same", "unsure", "other", "nobody"]  # A hand that has just moved may be blurred.
    assert len(decisions(door)) == 1


def test_an_attempt_ends_with_its_frames_and_is_on_record_only_if_somebody_was_seen(open_door):
    door = open_door(limits=replace(LIMITS, attempt_seconds=100, frame_rate=0.03))
    with dial(door, door.terminal) as socket:
        assert [ask(socket, ROOM) for _ in range(4)][-1] == {"decision": None}
    assert decisions(door) == []
    with dial(door, door.terminal) as socket:
        assert perform(socket, film(1)[:1])["decision"]["live"] is False
    assert decisions(door) == [(None, False, False)]


def test_breaking_off_leaves_an_attempt_on_record(door):
    with dial(door, door.terminal) as socket:
        ask(socket, film(1)[0])
    deadline = time.monotonic() + 30
    while not decisions(door) and time.monotonic() < deadline:
        time.sleep(0.02)
    assert decisions(door) == [(None, False, False)]


def test_a_token_that_is_revoked_meanwhile_decides_and_enrols_nothing(door):
    with dial(door, door.terminal) as attempt, dial(door, door.admin, task="enroll", person="c") as enrolment:
        ask(attempt, ROOM)
        while not ask(enrolment, film(3)[0])["guidance"]["sides"]:
            pass
        for client in door.terminal, door.admin:
            Access(door.gallery).revoke(client.grant.id)
        assert perform(attempt, film(1))["error"]["code"] == "unauthorized"
        assert ask(enrolment, "finish")["error"]["code"] == "unauthorized"
    assert [event.person for event in door.gallery.events()] == ["alice", "bob"]


def test_bad_messages_get_the_usual_errors(door):
    huge = encode_image(np.zeros((1500, 1500), np.uint8))
    cases = [
        (None, {}, ROOM, "bad_request"),
        (None, {}, "not JSON", "bad_request"),
        (None, {}, "[]", "bad_request"),
        (None, {}, '{"task": "identify"}', "invalid_request"),
        (None, {}, '{"task": "identify", "token": "\\ud800"}', "bad_request"),
        (door.terminal, {"token": "wrong"}, ROOM, "unauthorized"),
        (door.terminal, {"task": "enroll", "person": "eve"}, ROOM, "forbidden"),
        (door.terminal, {"task": "dance"}, ROOM, "invalid_request"),
        (door.terminal, {"task": "verify"}, ROOM, "invalid_request"),
        (door.terminal, {"task": "verify", "person": ""}, ROOM, "invalid_request"),
        (door.terminal, {"person": "alice"}, ROOM, "invalid_request"),
        (door.terminal, {"fmr": 0.1}, ROOM, "invalid_request"),
        (door.terminal, {}, "finish", "bad_request"),
        (door.terminal, {}, b"", "unusable_photo"),
        (door.terminal, {}, ROOM[:200], "unusable_photo"),
        (door.terminal, {}, bytes(LIMITS.frame + 1), "too_large"),
        (door.terminal, {}, huge, "too_large"),
        (door.admin, {"task": "enroll", "person": "eve"}, "finish", "unusable_photo"),
    ]
    for client, opening, message, code in cases:
        with dial(door, client, **opening) as socket:
            error = ask(socket, message)["error"]
        assert (error["code"], sorted(error)) == (code, ["code", "message"]), (opening, message[:40])
    assert decisions(door) == []


def test_a_gallery_of_cropped_images_says_why_it_cannot_watch(site):
    with dial(site, site.terminal) as socket:
        assert "cropped" in hear(socket)["error"]["message"]


def test_silence_is_not_waited_for(open_door):
    door = open_door(limits=replace(LIMITS, silent_seconds=0.5, attempt_seconds=0.1))
    with dial(door) as unopened, dial(door, door.terminal) as frameless:
        assert hear(unopened)["error"]["code"] == hear(frameless)["error"]["code"] == "timeout"


def test_open_sockets_are_bounded_and_silent_ones_keep_nobody_out(open_door):
    door = open_door(limits=replace(LIMITS, sockets=1, silent_sockets=1, silent_seconds=600))
    with dial(door) as silent, dial(door, door.terminal) as first:
        assert hear(silent)["error"]["code"] == "timeout"
        ask(first, ROOM)
        with dial(door, door.terminal) as second:
            error = hear(second)["error"]
        assert (error["code"], error["retry_after"]) == ("busy", 1)
        perform(first, film(1))
    with dial(door, door.terminal) as third:
        assert "guidance" in ask(third, ROOM)


def test_a_fault_is_logged_without_a_name_or_a_token(door, monkeypatch, caplog):
    def fail(*_):
        raise ValueError("alice")

    monkeypatch.setattr(Watch, "see", fail)
    with dial(door, door.terminal, task="verify", person="alice") as socket:
        assert ask(socket, ROOM)["error"]["code"] == "internal"
    assert "ValueError" in caplog.text
    assert "alice" not in caplog.text
    assert door.terminal.token not in caplog.text
