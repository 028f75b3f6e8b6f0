"""Start the server: claim the port, get ready, and only then let clients in."""

import logging
import os
import socket
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import cv2
import uvicorn
from threadpoolctl import threadpool_limits

from tegata.access import Access
from tegata.errors import TegataError, UndecidedError
from tegata.gallery import Gallery
from tegata.pipeline.decider import check_fmr
from tegata.server.app import create_app
from tegata.server.courier import SECRET_VARIABLE, Receiver
from tegata.server.limits import LIMITS

# On Windows, SO_REUSEADDR would let a second server bind the same port.
_OWN_THE_PORT = getattr(socket, "SO_EXCLUSIVEADDRUSE", socket.SO_REUSEADDR)
_GRACE = 10  # seconds for open requests to end, once the server is told to stop


@dataclass(frozen=True)
class Address:
    """Where to listen. Port 0 takes any free one. A certificate turns on TLS, and may hold its own key."""

    host: str
    port: int
    certificate: Path | None = None
    certificate_key: Path | None = None


def serve(
    gallery: Gallery,
    address: Address,
    fmr: float,
    announce: Callable[[str, str | None], None],
    webhook: str | None = None,
) -> None:
    """Make the gallery unless it exists, and answer requests until a signal ends the process.

    Args:
        announce: Is told the server's URL and, if the gallery had no token, a new admin's.
        webhook: Where to send each event, signed with $TEGATA_WEBHOOK_SECRET.
    """
    check_fmr(fmr)
    receiver = None if webhook is None else Receiver(webhook, os.environ.get(SECRET_VARIABLE, ""))
    tls = _load_certificate(address)
    with _bind(address) as listener, _nameless_log():
        gallery.create()
        try:
            gallery.warm(fmr)
        except UndecidedError as error:  # More people may be all that it needs.
            logging.getLogger(__name__).warning("%s", error)
        config = uvicorn.Config(
            create_app(gallery, fmr=fmr, webhook=receiver),
            ws="websockets-sansio",
            ws_max_size=2 * LIMITS.frame,  # A frame that is somewhat too large is still told so.
            ws_per_message_deflate=False,
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_graceful_shutdown=_GRACE,
            ssl_context_factory=(lambda *_: tls) if tls else None,
        )
        with _port_errors(address):
            listener.listen()
        host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(address.host, address.host)
        host = f"[{host}]" if ":" in host else host
        announce(
            f"http{'s' * bool(tls)}://{host}:{listener.getsockname()[1]}/", Access(gallery).first_token()
        )
        cv2.setNumThreads(1)  # The cores are shared out among requests.
        with threadpool_limits(1):
            uvicorn.Server(config).run([listener])


def _load_certificate(address: Address) -> ssl.SSLContext | None:
    if address.certificate is None:
        if address.certificate_key:
            raise TegataError("A TLS key needs its certificate. Add --tls-cert.")
        return None
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    try:
        context.load_cert_chain(address.certificate, address.certificate_key)
    except OSError as error:
        raise TegataError(
            f"{address.certificate}: the certificate or its key cannot be used ({error.strerror}). "
            "Give both as PEM files, with --tls-cert and --tls-key."
        ) from error
    return context


@contextmanager
def _bind(address: Address) -> Iterator[socket.socket]:
    family = socket.AF_INET6 if ":" in address.host else socket.AF_INET
    with _port_errors(address):
        # asyncio turns off Nagle's delay only for sockets that name their protocol.
        listener = socket.socket(family, socket.SOCK_STREAM, socket.IPPROTO_TCP)
    with listener:
        with _port_errors(address):
            listener.setsockopt(socket.SOL_SOCKET, _OWN_THE_PORT, 1)
            listener.bind((address.host, address.port))
        yield listener


@contextmanager
def _port_errors(address: Address) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TegataError(
            f"Cannot listen on port {address.port} of {address.host} ({error.strerror}). "
            "Choose another --port or --host, or stop the program that has it."
        ) from error


@contextmanager
def _nameless_log() -> Iterator[None]:
    def without_name(record: logging.LogRecord) -> bool:
        record.args = ("someone",) * len(record.args or ())
        return True

    logging.getLogger("python_multipart").setLevel(logging.CRITICAL)  # It quotes malformed bodies.
    rebuilding = logging.getLogger("tegata.gallery.rebuilding")
    rebuilding.addFilter(without_name)
    try:
        yield
    finally:
        rebuilding.removeFilter(without_name)
