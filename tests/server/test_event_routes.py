"""What the server records, and whom it tells."""

import base64
import json
import queue
import re
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from prometheus_client.parser import text_string_to_metric_families
from standardwebhooks import Webhook

import tegata
from tegata.gallery import outbox
from tegata.liveness import Evidence
from tegata.server import courier
from tegata.server.courier import Receiver

SECRET = base64.b64encode(bytes(range(32))).decode()


def told(events):
    return [(each["kind"], each["person"], each["match"], each["live"], each["terminal"]) for each in events]


def test_a_claim_in_any_spelling_is_logged_as_it_was_enrolled(site, palm_file):
    for client in site.admin, site.terminal:
        assert client.submit("verify", palm_file(1, 1), person="ALICE ").json()["match"]
    assert [event.person for event in site.gallery.events(limit=2)] == ["alice"] * 2


def test_every_decision_is_logged_with_its_terminal(site, palm_file):
    door = site.client()
    door.headers["Authorization"] = (
        f"Bearer {tegata.Access(site.gallery).create_token('terminal', 'door')[1]}"
    )
    door.submit("identify", palm_file(1, 1))
    door.submit("identify", palm_file(9))
    door.submit("verify", palm_file(9), person="bob")
    door.submit("verify", palm_file(1), person="not enrolled")
    door.submit("verify", b"no photo", person="bob")
    site.admin.submit("enroll", palm_file(3), person="carol")
    assert told(site.admin.get("/v1/events?limit=5").json()) == [
        ("identify", "alice", True, None, "door"),
        ("identify", None, False, None, "door"),
        ("verify", "bob", False, None, "door"),
        ("verify", None, False, None, "door"),
        ("enroll", "carol", None, None, site.admin.grant.id),
    ]
    site.admin.delete("/v1/people/bob")
    assert site.admin.get("/v1/events?person=bob").json() == []
    table = site.admin.get("/v1/events?person=alice&csv=true")
    assert (table.headers["content-type"], len(table.text.splitlines())) == ("text/csv; charset=utf-8", 3)
    assert [site.admin.get(f"/v1/events?{each}").status_code for each in ("since=x", "limit=0")] == [422] * 2


def test_a_stream_needs_life_is_accepted_once_and_shares_the_fmr(site, palm_file):
    access = tegata.Access(site.gallery)
    caller, probes = (
        access.recognise(site.admin.token),
        [site.gallery.examine(palm_file(1, n)) for n in (1, 2)],
    )
    alive, still = (Evidence(live, tuple(probes), bytes(range(31)), "") for live in (True, False))
    assert [access.identify(caller, still, 1e-4).summary()["person"] for _ in range(7)] == [None] * 7
    first = access.verify(caller, "alice", alive, 1e-4)
    assert (first.match, first.live) == (True, True)
    assert first.threshold == pytest.approx(site.gallery.verify("alice", probes[0], fmr=5e-5).threshold)
    again = access.identify(caller, alive, 1e-4)
    assert (again.person, again.live, "before" in again.advice) == (None, False, True)
    assert [(each.match, each.live) for each in site.gallery.events(person="alice")[1:]] == [
        (True, True),
        (False, False),
    ]


def test_metrics_count_decisions_and_name_nobody(site, palm_file):
    site.terminal.submit("verify", palm_file(1, 1), person="alice")
    site.admin.delete("/v1/people/bob")
    text = site.nobody.get("/metrics").text
    samples = {
        (s.name, *s.labels.values()): s.value for f in text_string_to_metric_families(text) for s in f.samples
    }
    assert samples["tegata_decisions_total", "verify", "match"] == 1
    assert samples["tegata_request_seconds_count", "remove", "200"] == 1
    assert not re.search("alice|bob", text)


@pytest.fixture
def receiver(monkeypatch):
    """Checks signatures, and refuses the events of whoever is in `refused`."""
    for module, name in ((courier, "_POLL"), (courier, "RETRY_SECONDS"), (outbox, "RETRY_SECONDS")):
        monkeypatch.setattr(module, name, 0.05)

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            event = Webhook(SECRET).verify(self.rfile.read(int(self.headers["Content-Length"])), self.headers)
            assert self.headers["webhook-id"] == event["id"]
            if taken := event["person"] not in server.refused:
                server.events.put(event)
            self.send_response(204 if taken else 500)
            self.end_headers()

        log_message = staticmethod(lambda *_: None)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.events, server.refused = queue.Queue(), set()
        server.hook = Receiver(f"http://127.0.0.1:{server.server_port}/", SECRET)
        threading.Thread(target=server.serve_forever, args=[0.02]).start()
        yield server
        server.shutdown()


def test_two_replicas_deliver_each_event_once_and_a_refused_one_holds_up_no_other(start, receiver, palm_file):
    first, second = start(webhook=receiver.hook), start(webhook=receiver.hook)
    for site in (first, second):
        site.nobody.get("/healthz")
    receiver.refused.add("alice")
    first.gallery.enroll("alice", palm_file(1))
    first.gallery.enroll("bob", palm_file(2))
    for site in (first, second) * 3:
        site.terminal.submit("identify", palm_file(2, 1))
    arrived = [receiver.events.get(timeout=60) for _ in range(7)]
    receiver.refused.clear()
    arrived.append(receiver.events.get(timeout=60))
    assert sorted(arrived, key=json.dumps) == sorted(first.admin.get("/v1/events").json(), key=json.dumps)
    assert receiver.events.empty()


def test_the_courier_outlives_an_unforeseen_fault(start, receiver, palm_file, monkeypatch):
    faults, send = [ValueError()], receiver.hook.send

    def stumble(event):
        if faults:
            raise faults.pop()
        return send(event)

    monkeypatch.setattr(receiver.hook, "send", stumble)
    site = start(webhook=receiver.hook)
    site.terminal.submit("verify", palm_file(1), person="alice")
    while faults:
        time.sleep(0.02)
    site.terminal.submit("verify", palm_file(2), person="alice")
    assert receiver.events.get(timeout=30)["match"] is False


@pytest.mark.parametrize(
    ("url", "secret"),
    [("relay.local", SECRET), ("http://a:b:c", SECRET), ("http://a..b/", SECRET), ("http://127.0.0.1/", "")],
)
def test_a_webhook_needs_an_address_and_a_secret(url, secret):
    with pytest.raises(tegata.TegataError, match="--webhook"):
        Receiver(url, secret)
