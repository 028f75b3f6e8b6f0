"""The page in headless Chromium, against `tegata serve`, with a fake camera that plays synthetic photos.

To look at the page, and to renew the README's picture:

    TEGATA_TEST_SCREENSHOTS=shots pytest tests/server/test_page.py && mv shots/page.png docs/ && rm -r shots
"""

import io
import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import pytest
from PIL import Image
from playwright.sync_api import expect, sync_playwright

from tegata import Gallery
from tegata.demo.faces import draw_face
from tegata.demo.hands import draw_hand

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]
DESKTOP = {"width": 1040, "height": 720}
PHONE = {"width": 360, "height": 720}
PATIENCE = 120  # Seconds. A first match may compile.

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="The page's tests need chromium on the PATH.")
expect.set_options(timeout=PATIENCE * 1000)


@dataclass
class Server:
    url: str
    admin: str
    gallery: Gallery
    environment: dict

    def run(self, *arguments):
        command = [sys.executable, "-m", "tegata", *arguments, "--json"]
        return json.loads(subprocess.check_output(command, env=self.environment))


@contextmanager
def serving(folder, *options):
    """Start on an empty gallery, and take the token from the link that is printed, as a new user does."""
    database, key, log = folder / "gallery.db", folder / "gallery.key", folder / "server.log"
    environment = os.environ | {"TEGATA_GALLERY": str(database), "TEGATA_KEY_FILE": str(key)}
    command = [sys.executable, "-m", "tegata", "serve", "--port", "0", *options]
    with log.open("w") as out, subprocess.Popen(command, env=environment, stdout=out, stderr=out) as process:
        try:
            deadline = time.monotonic() + PATIENCE
            while not (link := re.search(r"(http\S+)#token=(\S+)\s", log.read_text())):
                assert process.poll() is None, log.read_text()
                assert time.monotonic() < deadline, log.read_text()
                time.sleep(0.1)
            with Gallery(database, key) as gallery:
                yield Server(link[1], link[2], gallery, environment)
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def palm_server(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("palms")) as server:
        yield server


@pytest.fixture
def server(palm_server):
    for member in palm_server.gallery.people():
        palm_server.gallery.remove(member.person)
    return palm_server


@pytest.fixture(scope="module")
def film(tmp_path_factory):
    """The file that the fake camera opens each time that it starts."""
    return tmp_path_factory.mktemp("camera") / "film.y4m"


@pytest.fixture(scope="module")
def browser(film):
    load_film(film, draw_hand(0))
    camera = ["--use-fake-device-for-media-stream", f"--use-file-for-fake-video-capture={film}"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=[*OFFLINE, "--disable-gpu", *camera])


@pytest.fixture
def page(browser):
    """A tab whose clock stands still. No script may fail in it, or break the content security policy."""
    with browser.new_context(viewport=DESKTOP, permissions=["camera"]) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE * 1000)
        page.clock.install(time=0)
        page.clock.pause_at(3600)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


def load_film(film, photo):
    height, width = photo.shape[:2]
    header = f"YUV4MPEG2 W{width} H{height} F5:1 Ip A1:1 C420jpeg\nFRAME\n".encode()
    new = film.with_suffix(".new")
    new.write_bytes(header + cv2.cvtColor(photo, cv2.COLOR_RGB2YUV_I420).tobytes())
    new.replace(film)


def visit(page, server, token=None):
    page.goto(f"{server.url}#token={token or server.admin}")
    expect(page.locator("#station")).to_be_visible()


def hold_up(page, film, photo, server):
    """Come back to the page with another photo in front of the camera."""
    page.goto("about:blank")
    load_film(film, photo)
    page.goto(server.url)
    expect(page.locator("#shoot")).to_be_visible()


def fill_in(page, task, person=None):
    page.get_by_role("radio", name=task).check()
    if person:
        page.get_by_role("textbox", name="Name").fill(person)


def shoot(page, task, person=None):
    fill_in(page, task, person)
    page.get_by_label("Count down").uncheck()
    page.get_by_role("button", name=task, exact=True).click()


def upload(page, task, person, *photos):
    fill_in(page, task, person)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose").click()
    chooser.value.set_files([as_file(photo, f"{at}.png") for at, photo in enumerate(photos)])


def as_file(photo, name):
    content = io.BytesIO()
    Image.fromarray(photo).save(content, "PNG", compress_level=1)
    return {"name": name, "mimeType": "image/png", "buffer": content.getvalue()}


def verdict(page):
    expect(page.locator("#verdict")).not_to_have_text(re.compile("^(Checking…)?$"))
    return page.locator("#verdict").text_content()


def remove(page, person, answer="Remove"):
    page.get_by_role("button", name=f"Remove {person}", exact=True).click()
    page.get_by_role("dialog").get_by_role("button", name=answer).click()


def names(server):
    return [member.person for member in server.gallery.people()]


def look(page, name):
    """Check that the page needs no scrolling sideways, and keep a picture of it if one is asked for."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    if folder := os.environ.get("TEGATA_TEST_SCREENSHOTS"):
        Path(folder).mkdir(exist_ok=True)
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
        picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(Path(folder, f"{name}.png"), optimize=True)


def test_enrol_match_reject_another_hand_and_remove(page, server, film):
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    load_film(film, draw_hand(0, 0))
    visit(page, server)
    assert page.url == server.url
    shoot(page, "Enrol", "alice")
    assert verdict(page) == "Enrolled"
    expect(page.get_by_role("listitem")).to_contain_text("alice")

    # The preview is a mirror, but what was enrolled is the hand as the camera saw it.
    expect(page.locator("video")).to_have_css("scale", "-1 1")
    assert server.gallery.verify("alice", draw_hand(0, 2))
    assert not server.gallery.verify("alice", draw_hand(0, 2)[:, ::-1])

    hold_up(page, film, draw_hand(0, 1), server)
    shoot(page, "Verify", "alice")
    assert verdict(page) == "Match"
    expect(page.locator("#detail")).to_contain_text("Score")
    expect(page.get_by_alt_text("The region")).to_have_js_property("naturalWidth", 160)
    look(page, "page")
    shoot(page, "Identify")
    assert verdict(page) == "Identified"
    expect(page.locator("#subject")).to_have_text("alice")

    hold_up(page, film, draw_hand(1), server)
    shoot(page, "Verify", "alice")
    assert verdict(page) == "No match"
    shoot(page, "Identify")
    assert verdict(page) == "No match"

    remove(page, "alice", "Cancel")
    assert names(server) == ["alice"]
    remove(page, "alice")
    expect(page.get_by_text("Nobody is enrolled")).to_be_visible()
    assert names(server) == []
    assert all(url.startswith(server.url) and server.admin not in url for url in requests)


def test_a_terminal_works_by_keyboard_and_leaves_nothing_for_the_next_person(page, server, film):
    server.gallery.enroll("bob", draw_hand(2))
    terminal = server.run("token", "create", "--role", "terminal")
    load_film(film, draw_hand(2, 1))
    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    visit(page, server, terminal["token"])
    expect(page.locator("#shoot")).to_be_visible()
    expect(page.get_by_role("radio")).to_have_count(2)
    expect(page.locator("#people")).to_be_hidden()

    page.keyboard.type("bob\n")
    expect(page.locator("#countdown")).to_have_text("3")
    page.clock.run_for(3000)
    assert verdict(page) == "Match"
    expect(page.locator("#detail")).to_be_empty()
    expect(page.locator("#verdict")).to_be_in_viewport()
    look(page, "terminal")
    page.clock.fast_forward(8000)
    assert page.locator("#result").inner_text().strip() == ""
    assert page.locator("#regions img").count() == 0
    assert page.locator("#person").input_value() == ""

    server.run("token", "revoke", terminal["id"])
    shoot(page, "Identify")
    expect(page.locator("#sign-in-error")).to_contain_text("revoked")
    assert page.evaluate("document.querySelector('video').srcObject") is None


def test_a_cancelled_countdown_sends_nothing_and_several_shots_go_together(page, server, film):
    load_film(film, draw_hand(3))
    visit(page, server)
    fill_in(page, "Enrol", "wrong name")
    page.get_by_label("Shots").select_option("3")
    page.get_by_role("button", name="Enrol", exact=True).click()
    page.get_by_role("button", name="Cancel").click()
    page.clock.run_for(3000)
    assert page.locator("#countdown").text_content() == page.locator("#verdict").text_content() == ""
    fill_in(page, "Enrol", "carol")
    page.get_by_role("button", name="Enrol", exact=True).click()
    for cue in ["3", "2", "1", *["Move a little", "Hold still"] * 2]:
        expect(page.locator("#countdown")).to_have_text(cue)
        page.clock.run_for(1000)
    assert verdict(page) == "Enrolled"
    expect(page.get_by_alt_text("The region")).to_have_count(3)
    look(page, "shots")
    assert names(server) == ["carol"]


def test_files_stand_in_for_a_blocked_camera(page, server):
    page.context.clear_permissions()
    page.context.grant_permissions([])
    page.set_viewport_size(PHONE)
    visit(page, server)
    expect(page.locator("#camera-state")).to_contain_text("blocked")
    upload(page, "Enrol", "dave", draw_hand(4, 0), draw_hand(4, 1))
    assert verdict(page) == "Enrolled"
    for task, person in ("Identify", None), ("Verify", "dave"):
        upload(page, task, person, draw_hand(4, spread=0))
        assert verdict(page) == "Try again"
        expect(page.locator("#detail")).to_contain_text("fingers")
    look(page, "advice")

    upload(page, "Enrol", "erin", draw_hand(4, 2))
    assert verdict(page) == "Already enrolled"
    assert "force" not in page.locator("#detail").text_content()
    look(page, "duplicate")
    page.get_by_role("button", name="Enrol anyway").click()
    assert verdict(page) == "Enrolled"
    assert names(server) == ["dave", "erin"]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("Object.defineProperty(window, 'isSecureContext', {value: false})", "HTTPS"),
        ("MediaDevices.prototype.getUserMedia = () => Promise.reject({name: 'NotFoundError'})", "No camera"),
    ],
    ids=["insecure", "absent"],
)
def test_the_page_says_why_there_is_no_camera(page, server, script, reason):
    page.add_init_script(script)
    visit(page, server)
    expect(page.locator("#camera-state")).to_contain_text(reason)
    expect(page.get_by_role("button", name="Choose")).to_be_visible()


def test_a_phone_switches_between_front_and_back(page, server):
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
    visit(page, server)
    for scale in "none", "-1 1":
        page.get_by_role("button", name="Switch camera").click()
        expect(page.locator("video")).to_have_css("scale", scale)


def test_names_stay_text(page, server):
    odd = ['<img src="x"><b>&amp;', "a/../b?c#d%2F\\", "..", "مريم (2)", "W" * 120]
    for person in odd[1:]:
        server.gallery.enroll(person, draw_hand(5), force=True)
    page.set_viewport_size(PHONE)
    visit(page, server)
    upload(page, "Enrol", odd[0], draw_hand(6))
    assert verdict(page) == "Enrolled"
    expect(page.locator("#subject")).to_have_text(odd[0])
    expect(page.locator("li .name")).to_have_text(sorted(odd))
    look(page, "names")
    for done, person in enumerate(odd, 1):
        remove(page, person)
        expect(page.get_by_role("listitem")).to_have_count(len(odd) - done)
        assert page.locator("#people-error").text_content() == ""
    assert names(server) == []


def test_a_long_list_is_searched_whole_and_shown_in_batches(page, server):
    members = [{"person": person, "samples": 1} for person in [*map(str, range(20_000)), "Zoë"]]
    page.route("**/v1/people", lambda route: route.fulfill(json=members))
    visit(page, server)
    expect(page.locator("#people-count")).to_have_text("20,001 enrolled")
    page.get_by_role("button", name="Show more").click()
    expect(page.get_by_role("listitem")).to_have_count(100)
    page.get_by_role("searchbox").fill("zoe")
    expect(page.locator("li .name")).to_have_text(["Zoë"])


def test_a_busy_or_absent_server_is_explained(page, server):
    busy = {"error": {"code": "busy", "message": "The server is busy."}}
    page.route("**/v1/identify", lambda it: it.fulfill(status=503, headers={"Retry-After": "7"}, json=busy))
    page.route("**/v1/verify", lambda it: it.abort())
    visit(page, server)
    shoot(page, "Identify")
    assert verdict(page) == "Wait 7 seconds"
    shoot(page, "Verify", "alice")
    expect(page.locator("#detail")).to_contain_text("does not answer")


def test_a_kiosk_that_starts_before_its_server_signs_in_by_itself(page, server):
    page.route("**/v1/session", lambda route: route.abort(), times=1)
    page.goto(f"{server.url}#token={server.admin}")
    expect(page.locator("#sign-in-error")).to_contain_text("does not answer")
    page.clock.run_for(5000)
    expect(page.locator("#station")).to_be_visible()


def test_a_token_outlives_the_tab_only_when_asked_and_never_a_sign_out(page, server):
    stored = "[sessionStorage.length, localStorage.length]"
    visit(page, server)
    assert page.evaluate(stored) == [1, 0]
    page.get_by_role("button", name="Sign out").click()
    page.keyboard.type("not a tökén\n")
    expect(page.locator("#sign-in-error")).to_contain_text("token")
    look(page, "sign-in")
    page.get_by_label("Stay signed in").check()
    page.get_by_label("Token", exact=True).fill(f" {server.admin} ")
    page.get_by_role("button", name="Sign in").click()
    expect(page.locator("#station")).to_be_visible()
    assert page.evaluate(stored) == [0, 1]
    page.reload()
    page.get_by_role("button", name="Sign out").click()
    assert page.evaluate(stored) == [0, 0]


def test_a_face_gallery_shows_a_face_outline(page, film, tmp_path):
    with serving(tmp_path, "--modality", "face") as server:
        load_film(film, draw_face(0))
        visit(page, server)
        shoot(page, "Enrol", "alice")
        assert verdict(page) == "Enrolled"
        expect(page.locator("#outline .face")).to_be_visible()
        expect(page.locator("#outline .palm")).to_be_hidden()
        look(page, "face")
