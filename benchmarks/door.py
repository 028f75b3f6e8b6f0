"""What a guesser costs honest people, and whether events outlast a killed server and an absent receiver.

    python benchmarks/door.py [guessing] [kills] [--postgres URL]

URL must be that of an empty database.
"""

import base64
import itertools
import logging
import os
import random
import re
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import httpx
from common import percent, photos_of, print_table, run_parts
from standardwebhooks import Webhook

import tegata
from tegata._support.defaults import DEFAULT_FMR
from tegata._support.parallel import map_on_cores
from tegata.access import guessing as policy
from tegata.demo.hands import draw_palm
from tegata.errors import TooManyAttemptsError
from tegata.gallery.traces import Page, Trace
from tegata.images import encode_image

SECRET = base64.b64encode(os.urandom(32)).decode()
ENROLLED, STRANGERS, PHOTOS = range(101, 201), range(201, 226), 3
FAILURES = {"none before": 0, "one every 3 s for a day": 28_800, "100 a second for a day": 8_640_000}


def examined(gallery, people):
    def attempt(photo):
        with suppress(tegata.PhotoError):
            return photo.label, gallery.examine(photo.path)
        return photo.label, None

    return list(map_on_cores(attempt, photos_of("casia", people)))


def guessing(_):
    """Each honest attempt comes during a wait, right after a stranger's. A refused photo is a miss."""
    logging.disable(logging.WARNING)
    with (
        tempfile.TemporaryDirectory() as folder,
        tegata.Gallery(f"{folder}/g.db", f"{folder}/g.key") as gallery,
    ):
        gallery.create()
        access, honest = tegata.Access(gallery), []
        for label, group in itertools.groupby(examined(gallery, ENROLLED), lambda each: each[0]):
            own = [probe for _, probe in group]
            gallery.enroll(label, filter(None, own[:PHOTOS]), force=True)
            honest += [(label, probe) for probe in own[PHOTOS:]]
        strangers = itertools.cycle(probe for _, probe in examined(gallery, STRANGERS) if probe)

        def row(name, failures):
            caller = access.recognise(access.create_token("terminal")[1])
            admitted = passed = 0

            def identify(probe):
                with suppress(TooManyAttemptsError):
                    return probe and access.identify(caller, probe, DEFAULT_FMR).person

            def preset(contents, kind, **count):
                page, now = Page(contents, Trace("attempts", kind, caller.grant.id)), time.time()
                page[page.key] = policy.Count(last=now).at(now)._replace(**count)
                page.save()

            access.writes.run(lambda contents: preset(contents, "terminal", today=failures))
            for label, probe in honest:
                access.writes.run(lambda contents: preset(contents, "token", in_a_row=4))
                passed += bool(identify(next(strangers)))
                admitted += identify(probe) == label
            return name, f"{admitted} of {len(honest)}", percent(admitted / len(honest)), passed

        header = ["failures at the terminal", "in at the first try", "share", "strangers let in"]
        title = f"identify among {len(gallery.people())} casia palms with {PHOTOS} photos each"
        print_table(title, header, itertools.starmap(row, FAILURES.items()))


@contextmanager
def serving(variables, webhook):
    command = [sys.executable, "-m", "tegata", "serve", "--port", "0", "--webhook", webhook]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(command, env=os.environ | variables, text=True, **pipes) as server:
        try:
            yield re.fullmatch(r"Serving at (\S+)\n", server.stdout.readline())[1]
        finally:
            server.kill()


def kills(options):
    """Every request has a token of its own, whose label tells its event from all others."""
    logging.disable(logging.WARNING)
    delivered, acknowledged, away = Counter(), [], threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = Webhook(SECRET).verify(self.rfile.read(int(self.headers["Content-Length"])), self.headers)
            if not away.is_set():  # Otherwise the connection is dropped.
                delivered[event["id"]] += 1
                self.send_response(204)
                self.end_headers()

        log_message = staticmethod(lambda *_: None)

    def ask(url, label, token, photo):
        with suppress(httpx.TransportError):
            headers = {"Authorization": f"Bearer {token}"}
            client.post(f"{url}v1/identify", headers=headers, files={"photo": photo}).raise_for_status()
            acknowledged.append(label)

    with (
        tempfile.TemporaryDirectory() as folder,
        HTTPServer(("127.0.0.1", 0), Handler) as receiver,
        httpx.Client(trust_env=False, timeout=60) as client,
    ):
        location, key = options.postgres or f"{folder}/g.db", Path(folder, "g.key")
        variables = {"TEGATA_GALLERY": location, "TEGATA_KEY_FILE": str(key), "TEGATA_WEBHOOK_SECRET": SECRET}
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        hook, rng = f"http://127.0.0.1:{receiver.server_port}/", random.Random(0)
        photos = [encode_image(draw_palm(person, 1)) for person in (1, 2)]
        with tegata.Gallery(location, key, cropped=True) as gallery:
            gallery.enroll("alice", draw_palm(1))
            access = tegata.Access(gallery)
            for kill in range(options.kills):
                (away.clear if kill % 10 == 9 else away.set)()  # So some kills hit a delivery.
                made = [access.create_token("terminal", f"{kill}/{number}") for number in range(24)]
                with ThreadPoolExecutor(4) as clients, serving(variables, hook) as url:
                    asked = [
                        clients.submit(ask, url, g.label, token, rng.choice(photos)) for g, token in made
                    ]
                    asked[rng.randrange(16)].result()
                    time.sleep(rng.uniform(0, 0.02))
                for (grant, _), request in zip(made, asked, strict=True):
                    request.result()
                    access.revoke(grant.id)
            away.clear()
            events = gallery.events()[1:]
            with serving(variables, hook) as url:
                deadline = time.monotonic() + 120
                while "tegata_webhook_owed 0.0" not in client.get(f"{url}metrics").text:
                    assert time.monotonic() < deadline, "the outbox does not empty"
                    time.sleep(0.2)
    logged = Counter(event.terminal for event in events)
    assert all(logged[label] == 1 for label in acknowledged), "an acknowledged event is not in the log once"
    assert set(delivered) == {event.id for event in events}, "an event was not delivered"
    twice = sum(count > 1 for count in delivered.values())
    header = ["kills", "answers", "events in the log", "delivered", "of those, more than once"]
    print_table(
        "Nothing lost", header, [(options.kills, len(acknowledged), len(events), len(delivered), twice)]
    )


if __name__ == "__main__":
    run_parts(__doc__, guessing, kills, kills=50, postgres="")
