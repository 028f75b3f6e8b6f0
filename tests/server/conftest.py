"""Real servers on loopback, each in a thread, with a gallery of synthetic palm regions."""

import socket
import threading
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from functools import cache
from ipaddress import ip_address

import httpx
import pytest
import uvicorn
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import tegata
from tegata.access import Access
from tegata.demo.hands import draw_hand, draw_palm
from tegata.images import encode_image
from tegata.server import create_app


@cache
def _palm(person, shot=0):
    return encode_image(draw_palm(person, shot))


class Client(httpx.Client):
    def submit(self, route, *photos, **fields):
        return self.post(f"/v1/{route}", data=fields, files=[("photo", ("x.png", each)) for each in photos])


class Site:
    """A running server, and clients with either role and with none."""

    def __init__(self, gallery, port, stack):
        self.gallery, self.port, self._stack = gallery, port, stack
        self.url = f"http://127.0.0.1:{port}/"
        self.nobody = self.client()
        self.admin, self.terminal = self.client("admin"), self.client("terminal")

    def client(self, role=None, label=""):
        client = Client(base_url=f"http://127.0.0.1:{self.port}", timeout=120, trust_env=False, verify=False)
        if role:
            client.grant, client.token = Access(self.gallery).create_token(role, label)
            client.headers["Authorization"] = f"Bearer {client.token}"
        return self._stack.enter_context(client)


@contextmanager
def _running(app):
    server = uvicorn.Server(uvicorn.Config(app, ws="websockets-sansio", log_config=None, access_log=False))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield listener.getsockname()[1]
        finally:
            server.should_exit = True
            thread.join()


@pytest.fixture(scope="session")
def palm_file():
    """Draws the synthetic region of a person and a shot, as a PNG."""
    return _palm


@pytest.fixture
def certificate(tmp_path):
    """A file with a certificate for 127.0.0.1, and its key."""
    path = tmp_path / "tls.pem"
    key, name, now = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=test"),
        datetime.now(UTC),
    )
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    builder = builder.add_extension(
        x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    return path


@pytest.fixture
def start(tmp_path):
    """Starts a server. Two with one location are replicas."""
    with ExitStack() as stack:

        def start(location=tmp_path / "staff.db", settings=None, **options):
            gallery = tegata.Gallery(location, tmp_path / "staff.key", **settings or {"cropped": True})
            stack.enter_context(gallery).create()
            return Site(gallery, stack.enter_context(_running(create_app(gallery, **options))), stack)

        yield start


@pytest.fixture
def site(start):
    """A server that knows alice (person 1) and bob (person 2)."""
    site = start()
    site.gallery.enroll("alice", _palm(1))
    site.gallery.enroll("bob", _palm(2))
    return site


@pytest.fixture
def open_door(start):
    """Starts a server for whole hands that knows alice (person 1) and bob (person 2)."""

    def open_door(**options):
        site = start(settings={"modality": "palm"}, **options)
        site.terminal = site.client("terminal", "North door")
        site.gallery.enroll("alice", draw_hand(1))
        site.gallery.enroll("bob", draw_hand(2))
        site.gallery.warm()
        return site

    return open_door


@pytest.fixture
def door(open_door):
    return open_door()
