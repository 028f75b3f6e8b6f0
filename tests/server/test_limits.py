import io
import json
import socket
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack
from http.client import HTTPResponse

import numpy as np
import pytest
from PIL import Image

from tegata.images import encode_image
from tegata.server.limits import Limits

FILE_START = b'--x\r\nContent-Disposition: form-data; name="photo"; filename="x"\r\n\r\n'


def begin_upload(site, token, length, body=b""):
    """Send the start of a request that never ends. Without a length it is chunked."""
    framing = f"Content-Length: {length}" if length else "Transfer-Encoding: chunked"
    head = (
        f"POST /v1/identify HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\nExpect: 100-continue\r\n"
        f"Content-Type: multipart/form-data; boundary=x\r\n{framing}\r\n\r\n"
    )
    connection = socket.create_connection(("127.0.0.1", site.port), timeout=30)
    connection.sendall(head.encode() + (body if length else b"%x\r\n%s\r\n" % (len(body), body)))
    connection.recv(1, socket.MSG_PEEK)  # The server has begun to read the body, or has refused it.
    return connection


def answer_on(connection):
    with connection, HTTPResponse(connection) as response:
        response.begin()
        return response.status, json.load(response)["error"]["code"]


def test_token_and_size_are_checked_before_the_body_is_complete(start):
    site = start(limits=Limits(body=10_000))
    assert answer_on(begin_upload(site, "wrong", 5000)) == (401, "unauthorized")
    assert answer_on(begin_upload(site, site.admin.token, 10_001)) == (413, "too_large")
    assert answer_on(begin_upload(site, site.admin.token, None, FILE_START + bytes(10_000))) == (
        413,
        "too_large",
    )


def test_stalled_uploads_hold_no_place_in_the_queue_and_time_out(start, palm_file):
    site = start(limits=Limits(queue=1, upload_seconds=1))
    stalled = [begin_upload(site, site.admin.token, 5000, FILE_START) for _ in range(3)]
    assert site.admin.submit("identify", palm_file(1)).is_success
    assert set(map(answer_on, stalled)) == {(408, "timeout")}


def test_uploads_share_a_budget_and_give_it_back(start, palm_file):
    site, photo = start(limits=Limits(bodies=1_000_000)), palm_file(1)

    def await_status(status):
        deadline = time.monotonic() + 30
        while site.admin.submit("identify", bytes(400_000)).status_code != status:
            assert time.monotonic() < deadline

    with begin_upload(site, site.admin.token, 10**6, FILE_START + bytes(500_000)):
        time.sleep(0.5)  # Whichever upload passes the budget is the one refused.
        await_status(503)
    await_status(422)
    assert site.admin.submit("identify", photo).is_success


def test_past_the_queue_the_answer_is_503_and_the_loop_stays_free(start, palm_file, monkeypatch):
    site, release, photo = start(limits=Limits(queue=2)), threading.Event(), palm_file(1)
    identify = site.gallery.weigh_search
    monkeypatch.setattr(site.gallery, "weigh_search", lambda *a, **k: release.wait() and identify(*a, **k))
    with ThreadPoolExecutor(3) as pool, ExitStack() as stack:
        stack.callback(release.set)
        answers = as_completed([pool.submit(site.admin.submit, "identify", photo) for _ in range(3)], 60)
        refused = next(answers).result()
        assert (refused.status_code, refused.headers["Retry-After"]) == (503, "1")
        assert site.nobody.get("/healthz").is_success
        release.set()
        assert [answer.result().status_code for answer in answers] == [200, 200]


def test_a_large_photo_stays_off_the_disk(site, monkeypatch):
    monkeypatch.setattr(tempfile.SpooledTemporaryFile, "rollover", lambda _: pytest.fail("spooled"))
    noise = encode_image(np.random.default_rng(0).integers(0, 256, (1500, 1500), np.uint8))
    assert len(noise) > 2 * 10**6
    assert site.terminal.submit("verify", noise, person="alice").status_code in (200, 422)


def test_a_photo_that_is_decoded_apart_gives_the_same_answers(site, start, palm_file):
    apart = start(limits=Limits(shared_megapixels=0))
    for photo in (palm_file(1, 1), palm_file(1)[:500]):
        assert apart.admin.submit("identify", photo).json() == site.admin.submit("identify", photo).json()


def test_a_phones_photo_of_108_megapixels_gets_the_librarys_answer(site, palm_file):
    large = Image.open(io.BytesIO(palm_file(1, 1))).resize((10_400, 10_400), Image.Resampling.NEAREST)
    large.save(file := io.BytesIO(), "JPEG")
    answer = site.admin.submit("verify", file.getvalue(), person="alice").json()
    assert (answer["match"], answer["score"]) == (True, site.gallery.verify("alice", file.getvalue()).score)


def test_too_many_pixels_or_photos_are_refused(site, palm_file):
    refused = site.terminal.submit("identify", b"P5 9000 9000 255 " + bytes(100))
    assert (refused.status_code, "65 megapixels" in refused.text) == (422, True)
    refused = site.admin.submit("enroll", *[palm_file(3)] * 21, person="carol")
    assert (refused.status_code, "20" in refused.text) == (400, True)
