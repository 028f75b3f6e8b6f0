"""People at the kiosk. Nobody touches it, except to give a name."""

import itertools
import re
import threading
from dataclasses import replace

import numpy as np
import pytest
from browsing import PHONE, ROOM, expect, gesture, look

from tegata.access import Access
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand
from tegata.demo.moving import film_head
from tegata.images import encode_image
from tegata.liveness import Visitor
from tegata.server.limits import LIMITS


def decisions(site):
    return [
        (event.person, event.match, event.live) for event in site.gallery.events() if event.match is not None
    ]


def test_a_person_is_guided_greeted_and_recorded_once_however_long_they_stay(kiosk, page, door, camera):
    kiosk.open(door)
    expect(page.locator("#advice")).to_have_text("Show your palm")
    expect(page.locator("#place")).to_have_text("North door")
    expect(page.locator("input[type=file]")).to_have_count(0)
    expect(page.get_by_role("textbox")).to_have_count(0)
    camera.show(draw_hand(1, scale=0.3))
    expect(page.locator("#advice")).to_contain_text("closer")
    camera.show(gesture(1)[0])
    expect(page.locator("#advice")).to_contain_text("curl")
    look(page, "page")

    camera.show(*gesture(1))
    kiosk.until(lambda: kiosk.results)
    assert (
        page.evaluate("parseFloat(getComputedStyle(document.getElementById('greeting-main')).fontSize)") > 64
    )
    look(page, "greeting")
    expect(page.locator("#greeting")).to_have_text("")
    expect(page.locator("#advice")).to_contain_text("All done")
    kiosk.after_frames(10)
    camera.show(ROOM)
    kiosk.until_idle()
    expect(page.locator("#advice")).to_have_text("Show your palm")
    assert kiosk.results == ["alice"]
    assert kiosk.tones[0] < kiosk.tones[1]
    assert decisions(door) == [("alice", True, True)]
    assert not any(door.terminal.token in socket.url for socket in kiosk.sockets)


def test_the_next_person_ends_a_greeting_and_is_served_without_a_gap(kiosk, page, door, camera):
    camera.show(*gesture(1))
    kiosk.open(door)
    kiosk.until(lambda: kiosk.results)
    camera.show(gesture(3)[0])
    kiosk.until(lambda: kiosk.answers.count({"visitor": "other"}) >= 3)
    expect(page.locator("#greeting")).to_have_text("", timeout=500)
    camera.show(*gesture(3))
    kiosk.until(lambda: len(kiosk.results) == 2)
    look(page, "refusal")
    assert kiosk.results == ["alice", "Not recognised"]
    assert kiosk.tones[2] > kiosk.tones[3]


def test_one_who_cannot_be_judged_does_not_prolong_the_last_visit(kiosk, door, camera, monkeypatch):
    seen = itertools.chain(["nobody"], itertools.repeat("unsure"))
    monkeypatch.setattr(Visitor, "see", lambda *_: next(seen))
    camera.show(*gesture(1))
    kiosk.open(door)
    kiosk.until(lambda: {"visitor": "nobody"} in kiosk.answers)
    kiosk.until(kiosk.sockets[-1].is_closed)
    assert kiosk.answers.count({"visitor": "unsure"}) >= 3


@pytest.mark.parametrize(
    ("then", "results"), [(1, ["alice"]), (2, []), (None, [])], ids=["same", "next", "nobody"]
)
def test_a_late_answer_is_shown_only_to_its_own_person(kiosk, page, door, camera, monkeypatch, then, results):
    asked, released, identify = threading.Event(), threading.Event(), Access.identify

    def slowly(*arguments):
        asked.set()
        released.wait(60)
        return identify(*arguments)

    monkeypatch.setattr(Access, "identify", slowly)
    camera.show(*gesture(1))
    kiosk.open(door)
    kiosk.until(asked.is_set)
    camera.show(gesture(then)[0] if then else ROOM)
    expect(page.locator("#advice")).to_have_text("One moment…")
    released.set()
    late = kiosk.sockets[-1]
    kiosk.until(lambda: kiosk.results or late.is_closed())
    assert kiosk.results == results
    assert decisions(door)[0] == ("alice", True, True)


def test_a_picture_is_refused_once_and_then_left_alone(kiosk, page, open_door, camera):
    door = open_door(limits=replace(LIMITS, attempt_seconds=2))
    camera.show(draw_hand(1, 1))
    kiosk.open(door)
    kiosk.until(lambda: kiosk.results)
    look(page, "picture")
    kiosk.until_idle()
    frames = len(kiosk.frames)
    page.wait_for_timeout(1000)
    assert len(kiosk.frames) == frames > 0
    assert kiosk.results == ["Try again"]
    assert decisions(door) == [(None, False, False)]


def test_an_empty_room_sends_nothing_despite_noise_and_changing_light(kiosk, page, door, camera):
    rng = np.random.default_rng(0)
    room = np.kron(rng.uniform(60, 160, (12, 16, 3)), np.ones((40, 40, 1))).astype(np.float32)
    noises = rng.normal(0, 12, (5, *room.shape)).astype(np.float32)
    window = np.linspace(0, 1, 640, dtype=np.float32)[:, None]  # Daylight grows from one side.

    def frames():
        for at in itertools.count():
            light = (1 + 0.005 * min(at, 120) * window) * (1 + 0.05 * (at % 2))  # A lamp flickers.
            yield (room * light + noises[at % 5]).clip(0, 255).astype(np.uint8)

    camera.play(frames())
    kiosk.open(door)
    kiosk.until_idle()  # It has had one look.
    requests, frames_sent = [], len(kiosk.frames)
    page.on("request", requests.append)
    page.wait_for_timeout(3000)
    assert 0 < frames_sent < 12
    assert (len(kiosk.frames), len(kiosk.sockets), requests) == (frames_sent, 1, [])
    assert decisions(door) == []


def test_a_wait_counts_down_and_lets_an_enrolled_person_in(kiosk, page, door, camera):
    while door.terminal.submit("identify", encode_image(draw_hand(4))).status_code != 429:
        pass
    camera.show(*gesture(3))
    kiosk.open(door)
    kiosk.until(lambda: kiosk.results)
    camera.show(ROOM)
    left = int(re.search(r"\d+", page.locator("#wait").text_content())[0])
    expect(page.locator("#wait")).to_contain_text(re.compile(rf" ({left - 2}|{left - 3}) s"))
    look(page, "wait")
    camera.show(*gesture(2))
    kiosk.until(lambda: "bob" in kiosk.results)
    assert kiosk.results[0] == "Not recognised"


def test_a_kiosk_that_verifies_asks_for_a_name_and_keeps_none(kiosk, page, door, camera):
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    camera.show(*gesture(2))
    kiosk.open(door, "&task=verify")
    page.reload()
    expect(page.locator("#advice")).to_have_text("Enter your name")
    expect(page.get_by_label("Your name")).to_be_focused()
    look(page, "name")
    assert not kiosk.sockets
    page.keyboard.type("alice\n")
    kiosk.until(lambda: kiosk.results)
    page.keyboard.type("bob\n")
    kiosk.until(lambda: "bob" in kiosk.results)
    expect(page.get_by_label("Your name")).to_have_value("")
    assert decisions(door)[0] == ("alice", False, True)
    assert decisions(door)[-1] == ("bob", True, True)


def test_a_face_is_greeted_once_after_a_turn_of_the_head(kiosk, page, start, camera):
    site = start(settings={"modality": "face"})
    site.gallery.enroll("alice", draw_face(1))
    turning = list(film_head(1, 1))
    kiosk.open(site)
    expect(page.locator("#outline .face")).to_be_visible()
    expect(page.locator("#outline .palm")).to_be_hidden()
    camera.show(turning[0])
    expect(page.locator("#advice")).to_contain_text("head")
    look(page, "face")
    camera.show(*turning)
    kiosk.until(lambda: kiosk.results)
    kiosk.after_frames(40)
    assert len(kiosk.sockets) <= 2  # The first may have seen only the room.
    assert kiosk.results == ["alice"]
    assert decisions(site) == [("alice", True, True)]


def test_a_gallery_that_cannot_check_for_life_says_so(kiosk, page, site):
    page.goto(f"{site.url}#token={site.terminal.token}")
    expect(page.locator("#notice")).to_contain_text("cannot check for life")
    look(page, "no-life")
    assert page.evaluate("document.querySelector('video').srcObject") is None
    assert not kiosk.sockets
