"""The admin's page: signing in, checking photos, and the lists of people and events."""

import csv
import re

import pytest
from browsing import PHONE, expect, look, names, shoot, upload, verdict, visit

from tegata.demo.hands import draw_hand
from tegata.images import encode_image


@pytest.fixture
def page(page):
    """Its clock stands still."""
    page.clock.install(time=0)
    page.clock.pause_at(3600)
    return page


def remove(page, person, answer="Remove"):
    page.get_by_role("button", name=f"Remove {person}", exact=True).click()
    page.locator("#confirm").get_by_role("button", name=answer).click()


def test_match_reject_another_hand_and_remove(page, door, camera):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    camera.show(draw_hand(1, 1))
    visit(page, door)
    assert page.url == door.url
    expect(page.locator("video")).to_have_css("scale", "-1 1")
    shoot(page, "Verify", "alice")
    assert verdict(page) == "Match"
    expect(page.locator("#detail")).to_contain_text("Score")
    expect(page.get_by_alt_text("The region")).to_have_js_property("naturalWidth", 160)
    look(page, "admin")
    shoot(page, "Identify")
    assert verdict(page) == "Identified"
    expect(page.locator("#subject")).to_have_text("alice")

    camera.show(draw_hand(3))
    page.reload()
    shoot(page, "Verify", "alice")
    assert verdict(page) == "No match"
    shoot(page, "Identify")
    assert verdict(page) == "No match"

    remove(page, "alice", "Cancel")
    assert names(door) == ["alice", "bob"]
    remove(page, "alice")
    expect(page.locator("#people-count")).to_have_text("1 enrolled")
    assert names(door) == ["bob"]
    assert all(url.startswith(door.url) and door.admin.token not in url for url in requests)


def test_it_works_by_keyboard_and_a_result_clears_itself(page, door, camera):
    camera.show(draw_hand(2, 1))
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    visit(page, door)
    expect(page.locator("#shoot")).to_be_visible()
    page.keyboard.type("wrong name\n")
    expect(page.locator("#countdown")).to_have_text("3")
    page.keyboard.press("Escape")
    page.clock.run_for(3000)
    assert page.locator("#countdown").text_content() == page.locator("#verdict").text_content() == ""

    page.keyboard.type("bob\n")
    expect(page.locator("#countdown")).to_have_text("3")
    page.clock.run_for(3000)
    assert verdict(page) == "Match"
    expect(page.locator("#verdict")).to_be_in_viewport()
    look(page, "admin-phone")
    page.clock.fast_forward(8000)
    assert page.locator("#result").inner_text().strip() == ""
    assert page.locator("#regions img").count() == 0
    assert page.locator("#person").input_value() == ""
    assert [event.person for event in door.gallery.events() if event.kind == "verify"] == ["bob"]


def test_files_stand_in_for_a_blocked_camera(page, door):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    page.set_viewport_size(PHONE)
    visit(page, door)
    expect(page.locator("#camera-state")).to_contain_text("blocked")
    upload(page, "Enrol", "dave", draw_hand(4, 0), draw_hand(4, 1))
    assert verdict(page) == "Enrolled"
    for task, person in ("Identify", None), ("Verify", "dave"):
        upload(page, task, person, draw_hand(4)[:270])
        assert verdict(page) == "Try again"
        expect(page.locator("#detail")).to_contain_text("cut off")
    look(page, "advice")

    upload(page, "Enrol", "erin", draw_hand(4, 2))
    assert verdict(page) == "Already enrolled"
    assert "force" not in page.locator("#detail").text_content()
    look(page, "duplicate")
    page.get_by_role("button", name="Enrol anyway").click()
    assert verdict(page) == "Enrolled"
    assert names(door) == ["alice", "bob", "dave", "erin"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("Object.defineProperty(window, 'isSecureContext', {value: false})", "HTTPS"),
        ("MediaDevices.prototype.getUserMedia = () => Promise.reject({name: 'NotFoundError'})", "No camera"),
    ],
    ids=["insecure", "absent"],
)
def test_the_page_says_why_there_is_no_camera(page, door, script, reason):
    page.add_init_script(script)
    visit(page, door)
    expect(page.locator("#camera-state")).to_contain_text(reason)
    expect(page.get_by_role("button", name="Choose")).to_be_visible()


def test_a_phone_switches_between_front_and_back(page, door):
    page.add_init_script("""
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.enumerateDevices = async () =>
            ["front", "back"].map((deviceId) => ({kind: "videoinput", deviceId}));
        navigator.mediaDevices.getUserMedia = async ({video: {facingMode}}) => {
            const stream = await open({video: true});
            stream.getVideoTracks()[0].getSettings = () => ({facingMode: facingMode.exact ?? facingMode});
            return stream;
        };
    """)
    visit(page, door)
    for scale in "none", "-1 1":
        page.get_by_role("button", name="Switch camera").click()
        expect(page.locator("video")).to_have_css("scale", scale)


def test_names_stay_text(page, door):
    for person in names(door):
        door.gallery.remove(person)
    odd = ['<img src="x"><b>&amp;', "a/../b?c#d%2F\\", "..", "مريم (2)", "W" * 120]
    for person in odd[1:]:
        door.gallery.enroll(person, draw_hand(5), force=True)
    page.set_viewport_size(PHONE)
    visit(page, door)
    upload(page, "Enrol", odd[0], draw_hand(6))
    assert verdict(page) == "Enrolled"
    expect(page.locator("#subject")).to_have_text(odd[0])
    expect(page.locator("li .name")).to_have_count(len(odd))
    assert sorted(page.locator("li .name").all_text_contents()) == sorted(odd)
    expect(page.locator("td .name").first).to_have_text(odd[0])
    look(page, "names")
    for done, person in enumerate(odd, 1):
        remove(page, person)
        expect(page.get_by_role("listitem")).to_have_count(len(odd) - done)
        assert page.locator("#people-error").text_content() == ""
    assert names(door) == []


def test_a_long_list_is_searched_whole_and_shown_in_batches(page, door):
    members = [{"person": person, "samples": 1} for person in [*map(str, range(20_000)), "Zoë"]]
    page.route("**/v1/people", lambda route: route.fulfill(json=members))
    visit(page, door)
    expect(page.locator("#people-count")).to_have_text("20,001 enrolled")
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("listitem")).to_have_count(100)
    page.get_by_label("Find a name").fill("zoe")
    expect(page.locator("li .name")).to_have_text(["Zoë"])


def test_a_wait_counts_down_and_an_absent_server_is_explained(page, door):
    busy = {"error": {"code": "busy", "message": "The server is busy."}}
    page.route("**/v1/identify", lambda it: it.fulfill(status=503, headers={"Retry-After": "7"}, json=busy))
    page.route("**/v1/verify", lambda it: it.abort())
    visit(page, door)
    shoot(page, "Identify")
    assert verdict(page) == "Wait 7 seconds"
    page.clock.run_for(6000)
    assert verdict(page) == "Wait 1 second"
    page.clock.run_for(1000)
    assert verdict(page) == "Try again"
    shoot(page, "Verify", "alice")
    expect(page.locator("#detail")).to_contain_text("does not answer")


def test_a_page_that_opens_before_its_server_signs_in_by_itself(page, door):
    page.route("**/v1/session", lambda route: route.abort(), times=1)
    page.goto(f"{door.url}#token={door.admin.token}")
    expect(page.locator("#sign-in-error")).to_contain_text("does not answer")
    page.clock.run_for(5000)
    expect(page.locator("#station")).to_be_visible()


def test_an_admins_token_outlives_the_tab_only_when_asked_and_never_a_sign_out(page, door):
    stored = "[sessionStorage, localStorage].map(s => Object.values(s).filter(v => /tegata_/.test(v)).length)"
    visit(page, door)
    assert page.evaluate(stored) == [1, 0]
    page.get_by_role("button", name="Sign out").click()
    page.keyboard.type("not a tökén\n")
    expect(page.locator("#sign-in-error")).to_contain_text("token")
    look(page, "sign-in")
    page.get_by_label("Stay signed in").check()
    page.get_by_label("Token", exact=True).fill(f" {door.admin.token} ")
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#station")).to_be_visible()
    assert page.evaluate(stored) == [0, 1]
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    assert page.evaluate(stored) == [0, 0]


def test_events_come_newest_first_and_are_filtered_and_downloaded(page, door):
    for person in 1, 3, *[2] * 25:
        door.terminal.submit("identify", encode_image(draw_hand(person, 1)))
    visit(page, door)
    rows = page.locator("#events-rows tr")
    expect(rows).to_have_count(25)
    page.get_by_role("button", name="Show older").click()
    expect(rows.locator(".outcome")).to_have_text(
        ["Identified (photo)"] * 25 + ["No match (photo)", "Identified (photo)", "Enrolled", "Enrolled"]
    )
    expect(rows.first).to_contain_text(re.compile(r"bob.*North door", re.DOTALL))
    look(page, "events")

    page.get_by_label("Only this person").fill("alice")
    page.clock.run_for(1000)
    expect(rows).to_have_count(2)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    table = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(row["kind"], row["person"]) for row in table] == [("enroll", "alice"), ("identify", "alice")]

    door.terminal.submit("verify", encode_image(draw_hand(1, 2)), person="alice")
    page.clock.run_for(5000)
    expect(rows.first).to_contain_text("Verified")
