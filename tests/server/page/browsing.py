"""What the page's tests share. They run in headless Chromium, whose camera plays synthetic video.

To look at the page, and to renew the README's picture:

    TEGATA_TEST_SCREENSHOTS=shots pytest tests/server/page && mv shots/page.png docs/ && rm -r shots
"""

import io
import itertools
import os
import re
import threading
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image
from playwright.sync_api import expect

from tegata.demo.moving import film_hand
from tegata.images import encode_image

DESKTOP = {"width": 1040, "height": 720}
PHONE = {"width": 360, "height": 720}
PATIENCE = 60  # seconds
ROOM = np.full((480, 640, 3), (34, 40, 50), np.uint8)

expect.set_options(timeout=PATIENCE * 1000)


class Camera:
    """Chromium reads its one-frame film anew for each frame, so writing over it changes the scene."""

    RATE = 12  # frames a second

    def __init__(self, path, size=(640, 480)):
        self.path = path
        self._header = f"YUV4MPEG2 W{size[0]} H{size[1]} F{self.RATE}:1 Ip A1:1 C420jpeg\nFRAME\n".encode()
        self._turn, self._ended = threading.Lock(), threading.Event()
        self._player = threading.Thread(target=self._play)
        path.touch()
        self.show(cv2.resize(ROOM, size))

    def __enter__(self):
        self._player.start()
        return self

    def __exit__(self, *error):
        self._ended.set()
        self._player.join()

    def show(self, *frames):
        """Loop these RGB frames."""
        self.play(itertools.cycle(frames))

    def play(self, endless):
        with self._turn:
            self._frames, self._shown = endless, None
        self._advance()

    def _play(self):
        while not self._ended.wait(1 / self.RATE):
            self._advance()

    def _advance(self):
        with self._turn, self.path.open("r+b", buffering=0) as film:
            if (frame := next(self._frames)) is not self._shown:
                film.write(self._header + cv2.cvtColor(frame, cv2.COLOR_RGB2YUV_I420).tobytes())
                self._shown = frame


@cache
def gesture(person, take=1, left=False):
    """The frames of a hand that curls and opens."""
    return list(film_hand(person, take, left=left))


def visit(page, site, client=None, extra=""):
    page.goto(f"{site.url}#token={(client or site.admin).token}{extra}")
    expect(page.locator("#station")).to_be_visible()


def fill_in(page, task, person=None):
    page.get_by_role("radio", name=task).check()
    if person:
        page.get_by_label("Name", exact=True).fill(person)


def shoot(page, task, person=None):
    fill_in(page, task, person)
    page.get_by_label("Count down").uncheck()
    page.get_by_role("button", name=task, exact=True).click()


def upload(page, task, person, *photos):
    fill_in(page, task, person)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose").click()
    files = [
        {"name": f"{at}.png", "mimeType": "image/png", "buffer": encode_image(photo)}
        for at, photo in enumerate(photos)
    ]
    chooser.value.set_files(files)


def verdict(page):
    expect(page.locator("#verdict")).not_to_have_text(re.compile("^(Checking…)?$"))
    return page.locator("#verdict").text_content()


def names(site):
    return [member.person for member in site.gallery.people()]


def look(page, name):
    """Check that the page needs no scrolling sideways, and keep a picture of it if one is asked for."""
    assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]
    if folder := os.environ.get("TEGATA_TEST_SCREENSHOTS"):
        Path(folder).mkdir(exist_ok=True)
        picture = Image.open(io.BytesIO(page.screenshot(full_page=True))).convert("RGB")
        picture.quantize(method=Image.Quantize.MAXCOVERAGE).save(Path(folder, f"{name}.png"), optimize=True)
