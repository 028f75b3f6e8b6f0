import json
import os
import shutil
import socket
import sqlite3
import ssl
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

import httpx
import pytest

from tegata.cli import run


@pytest.fixture(autouse=True)
def _gallery_in_environment(tmp_path, monkeypatch):
    monkeypatch.setenv("TEGATA_GALLERY", str(tmp_path / "staff.db"))
    monkeypatch.setenv("TEGATA_KEY_FILE", str(tmp_path / "staff.key"))


@pytest.fixture
def call(capsys):
    return lambda *arguments: (run(list(map(str, arguments))), *capsys.readouterr())


@contextmanager
def serving(*options):
    """Yields the process and its URL. Afterwards `output` is all that it printed since."""
    command = [sys.executable, "-m", "tegata", "serve", "--port", "0", "--cropped", *options]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
        try:
            yield process, next(line for line in process.stdout if line.startswith("Serving")).split()[-1]
        finally:
            process.terminate()
            process.output = process.stdout.read()


def test_a_first_start_gives_a_link_and_a_second_keeps_token_and_counts(certificate, palm_file):
    def guess(client):
        return client.post("v1/verify", data={"person": "alice"}, files={"photo": palm_file(1)}).status_code

    with serving() as (first, url):
        link, _, token = first.stdout.readline().split()[-1].partition("#token=")
        assert link == url
        assert url.startswith("http://127.0.0.1:")
        options = {"headers": {"Authorization": f"Bearer {token}"}, "trust_env": False}
        with httpx.Client(base_url=url, **options) as client:
            assert client.get("v1/session").json()["label"] == "first admin"
            assert client.delete("v1/people/alice").status_code == 404
            assert [guess(client) for _ in range(5)] == [404] * 5
    assert first.output == ""

    trust = ssl.create_default_context(cafile=certificate)
    with serving("--tls-cert", certificate) as (second, url):
        assert url.startswith("https://")
        command = second.stdout.readline().partition("prints: ")[2]
        anew = subprocess.check_output(
            command, shell=True, env={"PYTHONPATH": os.pathsep.join(sys.path)}, text=True
        )
        headers = {"Authorization": f"Bearer {anew.strip()}"}
        assert (
            httpx.get(f"{url}v1/session", headers=headers, verify=trust, trust_env=False).json()["role"]
            == "admin"
        )
        with httpx.Client(base_url=url, verify=trust, **options) as client:
            assert [guess(client), guess(client)][-1] == 429
    assert second.output == ""


def test_a_busy_port_or_a_bad_option_is_a_clear_error_and_makes_nothing(call, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _, error = call("serve", "--port", taken.getsockname()[1])
    assert (status, "Choose another --port" in error) == (2, True)
    assert "out of range" in call("serve", "--fmr", 2)[2]
    assert "PEM" in call("serve", "--tls-cert", tmp_path / "missing.pem")[2]
    assert "no gallery" in call("token", "create", "--role", "admin")[2]
    assert not list(tmp_path.iterdir())


def test_tokens_need_no_server_and_serve_names_its_install(call, monkeypatch, tmp_path):
    """On a gallery from before there were tokens."""
    old = Path(__file__).parents[1] / "gallery" / "synthetic-hands-v1.db"
    shutil.copy(old, tmp_path / "staff.db")
    shutil.copy(old.with_suffix(".test-key"), tmp_path / "staff.key")
    monkeypatch.setitem(sys.modules, "fastapi", None)
    assert 'pip install ".[server]"' in call("serve")[2]
    assert call("token", "create", "--role", "terminal")[1].startswith("tegata_")
    assert "admin or terminal" in call("token", "create", "--role", "root")[2]


def test_a_token_is_shown_once_and_revoked_at_once(call, site, tmp_path):
    made = json.loads(call("token", "create", "--role", "terminal", "--json")[1])
    site.nobody.headers["Authorization"] = f"Bearer {made['token']}"
    assert site.nobody.get("/v1/session").json()["role"] == "terminal"
    for listing in (call("token", "list")[1], call("token", "list", "--json")[1]):
        assert made["id"] in listing
        assert made["token"] not in listing
    with site.gallery.vault.reading() as contents:
        assert made["token"].encode() not in contents.note("tokens")
    assert b"terminal" not in (tmp_path / "staff.db").read_bytes()
    assert call("token", "revoke", made["id"])[0] == 0
    assert site.nobody.get("/v1/session").status_code == 401
    assert call("token", "revoke", made["id"])[0] == 2


def test_the_host_cannot_bring_back_a_revoked_token(call, site, tmp_path):
    def row():
        with site.gallery.vault.reading() as contents:
            id = b"n" + bytes.fromhex(contents.state.notes["tokens"])
        return host.execute("SELECT * FROM tegata_rows WHERE id = ?", [id]).fetchone()

    with closing(sqlite3.connect(tmp_path / "staff.db", isolation_level=None)) as host:
        old_id, old_body = row()
        call("token", "revoke", site.admin.grant.id)
        new_id, _ = row()
        host.execute("INSERT INTO tegata_rows VALUES (?, ?)", (old_id, old_body))
        assert site.admin.get("/v1/people").status_code == 401
        host.execute("UPDATE tegata_rows SET body = ? WHERE id = ?", (old_body, new_id))
        assert site.admin.get("/v1/people").json()["error"]["code"] == "gallery_unusable"
