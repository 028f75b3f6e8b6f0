"""A store that stalls gives 503 and not a hang, and the server carries on afterwards."""

import os
import select
import socket
import threading
from contextlib import contextmanager, suppress
from urllib.parse import urlsplit

import pytest

import tegata
from tegata.server.limits import Limits

QUICK = Limits(store_seconds=2)


def statuses(site, photo):
    return site.nobody.get("/healthz").status_code, site.terminal.submit(
        "verify", photo, person="alice"
    ).status_code


def test_another_client_stalls_in_a_write(start, location, tmp_path, palm_file):
    site = start(location, limits=QUICK)
    with tegata.Gallery(location, tmp_path / "staff.key") as other, other.vault.writing():
        assert statuses(site, palm_file(1)) == (503, 503)
    assert statuses(site, palm_file(1)) == (200, 200)


@contextmanager
def relay(address, flowing):
    """Passes bytes on to the database only while the event is set."""

    def pass_on(client):
        with suppress(OSError), client, socket.create_connection(address) as server:
            while True:
                ready = select.select([client, server], [], [])[0][0]
                if not (flowing.wait() and (data := ready.recv(2**16))):
                    return
                (server if ready is client else client).sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=pass_on, args=[listener.accept()[0]], daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield listener.getsockname()[1]
        listener.shutdown(socket.SHUT_RDWR)


def test_the_backend_falls_silent(start, new_database, palm_file):
    url, flowing = urlsplit(new_database()), threading.Event()
    flowing.set()
    with relay(("127.0.0.1", url.port or int(os.environ.get("PGPORT", 5432))), flowing) as port:
        user = "".join(url.netloc.rpartition("@")[:2])
        site = start(url._replace(netloc=f"{user}127.0.0.1:{port}").geturl(), limits=QUICK)
        assert statuses(site, palm_file(1)) == (200, 200)
        flowing.clear()
        assert statuses(site, palm_file(1)) == (503, 503)
        with pytest.raises(tegata.errors.StoreError):
            site.gallery.people()
        flowing.set()
        assert any(statuses(site, palm_file(1)) == (200, 200) for _ in range(3))
