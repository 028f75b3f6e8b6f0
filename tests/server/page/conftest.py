"""A browser, its camera, and a kiosk that is watched from outside."""

import json
import shutil
import time

import pytest
from browsing import DESKTOP, PATIENCE, ROOM, Camera, expect, visit
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--use-fake-device-for-media-stream",
]

# Results and sounds are brief, so the page itself notes each.
NOTING = """
    const note = (kind, value) => console.debug(JSON.stringify([kind, value]));
    const start = OscillatorNode.prototype.start;
    OscillatorNode.prototype.start = function (when) {
        if (this.context.state === "running") note("tones", this.frequency.value);
        start.call(this, when);
    };
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        if (message instanceof Blob) note("frames", message.size);
        send.call(this, message);
    };
    addEventListener("DOMContentLoaded", () => {
        for (const [kind, id] of [["results", "greeting-main"], ["advice", "advice"]]) {
            const element = document.getElementById(id);
            const report = () => element.textContent && note(kind, element.textContent);
            new MutationObserver(report).observe(element, {childList: true});
        }
    });
"""


class Kiosk:
    """What a page has shown, played and sent, and what the server has answered."""

    def __init__(self, page):
        self.page, self.frames = page, []
        self.results, self.advice, self.tones, self.sockets, self.answers = [], [], [], [], []
        page.add_init_script(NOTING)
        page.on("console", self._note)
        page.on("websocket", self._listen)

    def open(self, site, extra=""):
        visit(self.page, site, site.terminal, extra)
        expect(self.page.locator("video")).to_be_visible()

    def until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, (self.results, self.advice[-5:], self.answers[-5:])
            self.page.wait_for_timeout(30)

    def until_idle(self):
        self.until(lambda: self.sockets and all(socket.is_closed() for socket in self.sockets))

    def after_frames(self, count):
        count += len(self.frames)
        self.until(lambda: len(self.frames) >= count)

    def _note(self, line):
        if line.type == "debug":
            kind, value = json.loads(line.text)
            getattr(self, kind).append(value)

    def _listen(self, socket):
        self.sockets.append(socket)
        socket.on("framereceived", lambda text: self.answers.append(json.loads(text)))


@pytest.fixture(scope="module")
def running_camera(tmp_path_factory):
    with Camera(tmp_path_factory.mktemp("camera") / "film.y4m") as camera:
        yield camera


@pytest.fixture
def camera(running_camera):
    """It shows an empty room."""
    running_camera.show(ROOM)
    return running_camera


@pytest.fixture(scope="module")
def chromium(running_camera):
    """The browser's kind, and the options to launch it with."""
    if not CHROMIUM:
        pytest.skip("The page's tests need chromium on the PATH.")
    flags = [*FLAGS, f"--use-file-for-fake-video-capture={running_camera.path}"]
    with sync_playwright() as playwright:
        yield playwright.chromium, {"executable_path": CHROMIUM, "args": flags}


@pytest.fixture(scope="module")
def browser(chromium):
    kind, options = chromium
    return kind.launch(**options)


@pytest.fixture
def page(browser, camera):
    """No script may fail in it, or break the content security policy."""
    with browser.new_context(viewport=DESKTOP, permissions=["camera"]) as context:
        page, faults = context.new_page(), []
        page.set_default_timeout(PATIENCE * 1000)
        page.on("pageerror", faults.append)
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        yield page
    assert not faults


@pytest.fixture
def kiosk(page):
    return Kiosk(page)
