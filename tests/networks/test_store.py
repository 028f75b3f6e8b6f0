"""A small stand-in for the face model, from a server on this machine."""

import bz2
import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest

from tegata.cli import run
from tegata.errors import ModelError
from tegata.networks import store, table

WEIGHTS = b"".join(hashlib.sha256(bytes([seed])).digest() for seed in range(200))
PACKED = bz2.compress(WEIGHTS)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.send_header("Content-Length", len(PACKED))
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture
def maker():
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.status, server.body = 0, 200, PACKED
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TEGATA_MODELS", str(tmp_path / "models"))
    return tmp_path / "models"


@pytest.fixture(autouse=True)
def file(maker, folder, monkeypatch):
    url = f"http://127.0.0.1:{maker.server_port}/face.dat.bz2"
    file = table.Fetched(url, len(PACKED), hashlib.sha256(WEIGHTS).hexdigest(), "CC0-1.0", "builtins:bytes")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setitem(table.NETWORKS, "face-embedding", table.FACE_EMBEDDING._replace(file=file))
    return file


@pytest.fixture
def state(capsys):
    def call(*arguments):
        assert run(["models", *map(str, arguments), "--json"]) == 0
        *shipped, fetched = (model["state"] for model in json.loads(capsys.readouterr().out))
        assert set(shipped) == {"installed"}
        return fetched

    return call


def test_the_first_use_downloads_once_and_says_so(file, maker, folder, caplog):
    assert store.obtain(file) == store.obtain(file) == (folder / "face.dat").read_bytes() == WEIGHTS
    assert maker.requests == 1
    (line,) = caplog.messages
    assert line.startswith("Downloading the face model")


def test_a_terminal_is_shown_a_bar(file, capsys, monkeypatch):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    store.obtain(file)
    assert "━" in capsys.readouterr().err


def test_listing_downloads_nothing_and_installing_does_once(state, maker):
    assert (state(), maker.requests) == ("missing", 0)
    assert (state("install"), state("install"), maker.requests) == ("installed", "installed", 1)


def test_the_list_for_people_names_the_place_and_the_remedy(capsys, folder):
    assert run(["models"]) == 0
    out, err = capsys.readouterr()
    assert str(folder / "face.dat") in out
    assert "tegata models install" in err


@pytest.mark.parametrize(
    ("status", "body"),
    [(404, PACKED), (200, PACKED[:-50]), (200, b"<html>Log in</html>"), (200, bz2.compress(b"other"))],
    ids=["gone", "cut short", "a portal", "another file"],
)
def test_a_failed_download_leaves_nothing_and_names_every_way_out(file, maker, folder, status, body):
    maker.status, maker.body = status, body
    with pytest.raises(ModelError, match=r"models install.*--from FOLDER.*TEGATA_MODELS.*--matcher poc"):
        store.obtain(file)
    assert not folder.exists()


def test_those_who_queue_behind_a_failed_download_fail_without_another_try(file, maker, monkeypatch):
    maker.status = 503
    for _ in range(3):
        with pytest.raises(ModelError, match="could not be downloaded"):
            store.obtain(file)
    assert maker.requests == 1
    maker.status, later = 200, time.monotonic() + 60
    monkeypatch.setattr(store, "time", SimpleNamespace(monotonic=lambda: later))
    assert store.obtain(file) == WEIGHTS


def test_without_a_network_the_command_ends_with_that_error(maker, capsys):
    maker.shutdown()
    maker.server_close()
    assert run(["models", "install"]) == 2
    assert "could not be downloaded" in capsys.readouterr().err


@pytest.mark.parametrize(("name", "content"), [("face.dat", WEIGHTS[:-1]), ("face.dat.bz2", PACKED[:99])])
def test_a_damaged_file_is_noticed_and_install_replaces_it(file, folder, state, name, content):
    folder.mkdir()
    (folder / name).write_bytes(content)
    with pytest.raises(ModelError, match=f"{name} is damaged.*tegata models install"):
        store.obtain(file)
    assert (state(), state("install")) == ("damaged", "installed")


@pytest.mark.parametrize(
    ("name", "content"), [("face.dat", WEIGHTS), ("face.dat.bz2", PACKED)], ids=["", "bz2"]
)
def test_a_folder_serves_in_place_of_the_maker(file, maker, state, tmp_path, monkeypatch, name, content):
    (tmp_path / name).write_bytes(content)
    assert state("install", "--from", tmp_path / name) == state("install", "--from", tmp_path) == "installed"
    monkeypatch.setenv("TEGATA_MODELS", str(tmp_path))
    assert (store.obtain(file), maker.requests) == (WEIGHTS, 0)


def test_a_folder_without_the_right_file_is_an_error_and_no_reason_to_download(maker, tmp_path):
    with pytest.raises(ModelError, match=r"face\.dat is missing"):
        store.install(tmp_path)
    (tmp_path / "face.dat").write_bytes(b"other")
    with pytest.raises(ModelError, match=r"face\.dat is damaged"):
        store.install(tmp_path)
    assert maker.requests == 0
