"""Send each event to a receiver, signed as Standard Webhooks lays down, and delete those whose time is up."""

import json
import logging
import threading
import time
from dataclasses import asdict
from datetime import UTC, datetime

import httpx
from standardwebhooks.webhooks import EmptyWebhookSecretError, Webhook

from tegata.access import Access
from tegata.errors import GalleryError, TegataError
from tegata.gallery.events import Event, EventLog
from tegata.gallery.outbox import CLAIM_SECONDS, RETRY_SECONDS, Outbox

SECRET_VARIABLE = "TEGATA_WEBHOOK_SECRET"

_PATIENCE = 3  # seconds for a receiver to connect, and to answer
_POLL = 1  # seconds between looks for what other processes have logged
_SWEEP = 3600  # seconds between deletions of old events

_log = logging.getLogger(__name__)


class Receiver:
    """Where events go. Its address may hold a secret, so no message repeats it."""

    def __init__(self, url: str, secret: str) -> None:
        try:
            self._url = httpx.URL(url)
            self._url.host.encode("idna")
        except (httpx.InvalidURL, UnicodeError):
            self._url = httpx.URL()
        if self._url.scheme not in ("http", "https") or not self._url.host:
            raise TegataError("--webhook is no web address. Give one that starts with https:// or http://.")
        try:
            self._signer = Webhook(secret.strip())
        except (ValueError, EmptyWebhookSecretError):
            raise TegataError(
                f"--webhook needs a secret in base64, in {SECRET_VARIABLE}. Make one: openssl rand -base64 32"
            ) from None
        self._client = httpx.Client(timeout=_PATIENCE, trust_env=False, verify=httpx.create_ssl_context())

    def send(self, event: Event) -> int:
        """Return the status of the answer, or raise `httpx.HTTPError` if there is none."""
        body, now = json.dumps(asdict(event)), datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": event.id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(event.id, now, body),
        }
        with self._client.stream("POST", self._url, content=body, headers=headers) as answer:
            return answer.status_code


class Courier:
    """The thread that looks after the log while the server runs."""

    def __init__(self, access: Access, receiver: Receiver | None) -> None:
        self._access, self._receiver = access, receiver
        self._thread = threading.Thread(target=self._run, name="tegata-courier", daemon=True)
        self._news, self._stopping = threading.Event(), False
        self._away_until, self._trouble = 0.0, ""
        access.listeners.append(lambda event: self._news.set() if receiver else None)

    def start(self) -> None:
        """From now on, every event is owed to the receiver."""
        if self._receiver:
            self._access.writes.run(lambda contents: Outbox(contents).save())
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._news.set()
        self._thread.join()

    def _run(self) -> None:
        next_sweep = 0.0
        while not self._stopping:
            self._news.clear()
            try:
                if time.monotonic() >= next_sweep:
                    next_sweep = time.monotonic() + _SWEEP
                    self._access.writes.run(lambda contents: EventLog(contents).expire())
                if self._receiver and self._deliver(self._receiver):
                    continue
            except GalleryError as error:
                self._report(str(error))
            except Exception as error:  # The thread must live. Its text may hold the receiver's address.
                self._report(f"Events could not be sent ({type(error).__name__}). They are kept.")
            self._news.wait(_POLL if self._receiver else _SWEEP)

    def _deliver(self, receiver: Receiver) -> bool:
        """Send some of what is owed, and tell whether there was any. News ends a pause after a failure."""
        outbox, begun = self._access.reads.run(Outbox), time.monotonic()
        if not outbox.exists:  # A backup from before the webhook has been restored.
            self._access.writes.run(lambda contents: Outbox(contents).save())
        if not (outbox.has_news() or (begun >= self._away_until and outbox.overdue(time.time()))):
            return False
        if not (claim := self._access.writes.run(lambda contents: Outbox(contents).claim(time.time()))):
            return False
        run, events = claim
        trouble, owed = "", set(events)
        try:
            for number, event in events.items():
                if self._stopping or time.monotonic() - begun > CLAIM_SECONDS - 2 * _PATIENCE:
                    break
                if httpx.codes.is_success(status := receiver.send(event)):
                    owed.remove(number)
                else:
                    trouble = f"The webhook's receiver answers with status {status}."
        except httpx.HTTPError as error:
            trouble = f"The webhook's receiver does not answer ({type(error).__name__})."
        if trouble and len(owed) == len(events):
            self._away_until = time.monotonic() + RETRY_SECONDS
        self._report(trouble and f"{trouble} Its events are kept, and sent again.")
        self._access.writes.run(lambda contents: Outbox(contents).settle(run, owed, time.time()))
        return True

    def _report(self, trouble: str) -> None:
        if trouble and trouble != self._trouble:
            _log.warning("%s", trouble)
        self._trouble = trouble
