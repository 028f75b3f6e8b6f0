"""The kiosk looks after itself: its token, its camera, its server and its screen."""

import re
import subprocess
import sys
from contextlib import contextmanager

from browsing import expect, gesture, look, visit

from tegata import Gallery
from tegata.access import Access
from tegata.demo.hands import draw_hand


@contextmanager
def serving(kiosk, folder, port):
    """Run `tegata serve`, give the address that it prints, and kill it."""
    log, gallery = folder / f"{port}.log", ["--gallery", folder / "door.db", "--key", folder / "door.key"]
    command = [sys.executable, "-m", "tegata", "serve", "--port", str(port), *gallery]
    with log.open("w") as out, subprocess.Popen(command, stdout=out, stderr=out) as process:
        try:
            kiosk.until(lambda: "http://" in log.read_text() or process.poll() is not None)
            assert process.poll() is None, log.read_text()
            yield re.search(r"http://[\d.]+:(\d+)/", log.read_text())
        finally:
            process.kill()


def test_it_outlasts_a_killed_server(kiosk, page, camera, tmp_path):
    with Gallery(tmp_path / "door.db", tmp_path / "door.key") as gallery:
        gallery.enroll("alice", draw_hand(1))
        _, token = Access(gallery).create_token("terminal")
    camera.show(gesture(1)[0])
    with serving(kiosk, tmp_path, 0) as address:
        page.goto(f"{address[0]}#token={token}")
        expect(page.locator("#advice")).to_contain_text("curl")
    expect(page.locator("#notice")).to_contain_text("Out of service")
    look(page, "outage")
    camera.show(*gesture(1))
    with serving(kiosk, tmp_path, address[1]):
        kiosk.until(lambda: kiosk.results)
    assert kiosk.results == ["alice"]
    assert not any(secret in log.read_text() for log in tmp_path.glob("*.log") for secret in ("alice", token))


def test_it_outlasts_an_unplugged_camera(kiosk, page, door, camera):
    page.add_init_script("""
        const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
        navigator.mediaDevices.getUserMedia = (wish) =>
            window.unplugged ? Promise.reject({name: "NotFoundError"}) : open(wish);
    """)
    camera.show(gesture(1)[0])
    kiosk.open(door)
    expect(page.locator("#advice")).to_contain_text("curl")
    page.evaluate("""
        window.unplugged = true;
        document.querySelector("video").srcObject.getTracks()[0].dispatchEvent(new Event("ended"));
    """)
    expect(page.locator("#camera-state")).to_contain_text("No camera")
    look(page, "unplugged")
    camera.show(*gesture(1))
    page.evaluate("window.unplugged = false")
    kiosk.until(lambda: kiosk.results)
    assert kiosk.results == ["alice"]


def test_it_comes_back_after_a_closed_browser_and_an_admins_visit(chromium, door, tmp_path):
    kind, options = chromium
    with kind.launch_persistent_context(tmp_path / "profile", **options) as browser:
        visit(browser.pages[0], door, door.terminal)
        visit(admin := browser.new_page(), door)
        admin.get_by_role("button", name="Sign out").click()
    with kind.launch_persistent_context(tmp_path / "profile", **options) as browser:
        page = browser.pages[0]
        page.route("**/v1/session", lambda route: route.abort(), times=1)  # It starts before its server.
        page.goto(door.url)
        expect(page.locator("#notice")).to_contain_text("Out of service")
        expect(page.locator("#place")).to_have_text("North door")
        expect(page.locator("#notice")).to_be_hidden()


def test_it_keeps_the_screen_awake(kiosk, page, door):
    page.add_init_script(
        "window.locks = []; navigator.wakeLock.request = async () => locks[locks.push({}) - 1]"
    )
    kiosk.open(door)
    kiosk.until(lambda: page.evaluate("locks.length") == 1)
    page.evaluate("locks[0].released = true")
    kiosk.until(lambda: page.evaluate("locks.length") == 2)


def test_taps_do_not_sign_it_out_but_a_long_press_and_a_choice_do(kiosk, page, door):
    page.clock.install()
    kiosk.open(door)
    (button,) = page.get_by_role("button").all()
    button.click(click_count=3)
    page.clock.fast_forward(4000)
    expect(page.get_by_role("dialog")).to_be_hidden()
    page.mouse.down()
    page.clock.fast_forward(3000)
    page.mouse.up()
    expect(page.get_by_role("dialog")).to_be_visible()
    look(page, "menu")
    page.get_by_role("button", name="Sign this kiosk out").click()
    expect(page.locator("#sign-in")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0


def test_a_revoked_token_ends_it(kiosk, page, door, camera):
    kiosk.open(door)
    Access(door.gallery).revoke(door.terminal.grant.id)
    camera.show(*gesture(1))
    expect(page.locator("#sign-in-error")).to_contain_text("revoked")
    assert page.evaluate("[document.querySelector('video').srcObject, localStorage.length]") == [None, 0]
    assert not kiosk.results
