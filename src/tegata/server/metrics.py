"""What Prometheus may ask. It needs no token, so it names no person and no terminal."""

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector, generate_latest

from tegata.access import Access
from tegata.gallery.events import Event
from tegata.gallery.outbox import Outbox


class Metrics:
    """The counts of one replica."""

    def __init__(self, access: Access, with_webhook: bool) -> None:
        self._registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self._decisions = Counter(
            "tegata_decisions", "Decisions made", ["kind", "outcome"], registry=registry
        )
        self._seconds = Histogram(
            "tegata_request_seconds", "Time to an answer", ["route", "status"], registry=registry
        )
        for kind in ("verify", "identify"):
            for outcome in ("match", "no_match", "not_live"):
                self._decisions.labels(kind, outcome)
        access.listeners.append(self._count)
        if with_webhook:
            owed = Gauge("tegata_webhook_owed", "Events that are not delivered yet", registry=registry)
            owed.set_function(lambda: access.reads.run(Outbox).owed())

    def time(self, route: str, status: int, seconds: float) -> None:
        self._seconds.labels(route, status).observe(seconds)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def _count(self, event: Event) -> None:
        outcome = "match" if event.match else "not_live" if event.live is False else "no_match"
        self._decisions.labels(event.kind, outcome).inc()
