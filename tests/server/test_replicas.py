"""Two servers on one PostgreSQL, which is started for this test alone so that it can be stopped."""

import os
import shutil
import socket
import subprocess

import pytest

CONTROL = """
echo "ready postgresql://$PGUSER:$PGPASSWORD@127.0.0.1:$PGPORT/$PGDATABASE"
while read action; do pg_ctlcluster "$PGVERSION" regress "$action" && echo ready || exit; done
"""

pytestmark = pytest.mark.skipif(
    not (os.environ.get("TEGATA_TEST_POSTGRES") and shutil.which("pg_virtualenv")),
    reason="no PostgreSQL of its own: run make test-postgres",
)


@pytest.fixture
def postgres():
    """Gives the URL, and a function that takes "stop", "start" or "restart"."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        environment = {"PATH": os.environ["PATH"], "PGPORT": str(free.getsockname()[1])}
    command, pipe = ["pg_virtualenv", "-t", "sh", "-c", CONTROL], subprocess.PIPE
    with subprocess.Popen(command, env=environment, stdin=pipe, stdout=pipe, text=True) as shell:

        def reply():
            return next(line for line in shell.stdout if line.startswith("ready"))

        def control(action):
            print(action, file=shell.stdin, flush=True)
            reply()

        yield reply().split()[1], control
        shell.communicate()


def test_replicas_agree_and_outlive_a_restart_of_the_database(postgres, start, palm_file):
    url, control = postgres
    one, two = start(url), start(url)

    def matches(site, hand=1):
        return site.terminal.submit("verify", palm_file(hand, 1), person="alice").json().get("match")

    assert two.terminal.submit("identify", palm_file(1, 1)).json()[0]["person"] is None
    one.admin.submit("enroll", palm_file(1), person="alice")
    assert two.terminal.submit("identify", palm_file(1, 1)).json()[0]["person"] == "alice"

    control("restart")
    assert (matches(one), matches(two)) == (True, True)
    control("stop")
    for response in (one.nobody.get("/healthz"), two.admin.get("/v1/people")):
        assert response.status_code == 503
        assert "127.0.0.1" not in response.text
    control("start")
    assert (matches(one), matches(two)) == (True, True)

    assert [matches(site, 9) for site in (one, two) * 3] == [False] * 5 + [None]
    two.admin.delete("/v1/people/alice")
    assert matches(one) is False
    assert one.terminal.submit("identify", palm_file(1, 1)).json()[0]["person"] is None
