"""The recipe of docs/server.md, in a real nginx."""

import re
import shutil
import socket
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import pytest

MANUAL = (Path(__file__).parents[2] / "docs" / "server.md").read_text(encoding="utf-8")
NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")

pytestmark = pytest.mark.skipif(not NGINX, reason="no nginx")


@pytest.fixture
def proxied(site, tmp_path, certificate):
    """The site, with its clients turned to the proxy."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (recipe,) = re.findall(r"```nginx\n(.*?)```", MANUAL, re.DOTALL)
    recipe = recipe.replace("listen 443", f"listen 127.0.0.1:{port}").replace(":8000", f":{site.port}")
    folders = "".join(
        f"{each}_temp_path {tmp_path};" for each in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    settings = (
        f"daemon off; master_process off; pid {tmp_path}/pid; events {{}} http {{ {folders} {recipe} }}"
    )
    (tmp_path / "nginx.conf").write_text(re.sub(r"\w+\.pem", str(certificate), settings))
    with subprocess.Popen([NGINX, "-e", "stderr", "-c", tmp_path / "nginx.conf"]) as nginx:
        while nginx.poll() is None and not (tmp_path / "pid").exists():  # It is written once nginx listens.
            time.sleep(0.05)
        assert nginx.poll() is None
        for client in (site.nobody, site.terminal):
            client.base_url = f"https://127.0.0.1:{port}"
        yield site
        with suppress(ProcessLookupError):
            nginx.terminate()


def test_uploads_get_the_apis_own_answers(proxied, palm_file):
    def refusal(client, megabytes):
        response = client.submit("verify", bytes(megabytes * 10**6), person="alice")
        return response.status_code, response.json()["error"]["code"]

    assert proxied.terminal.submit("verify", palm_file(1, 1), person="alice").json() == {"match": True}
    assert {refusal(proxied.nobody, size) for size in (1, 8, 30, 30, 30, 45)} == {(401, "unauthorized")}
    assert {refusal(proxied.terminal, size) for size in (51, 70)} == {(413, "too_large")}
