"""The service, the relay and the attendance sheet of docs/events.md, as they stand there."""

import base64
import os
import re
import socket
import subprocess
import sys
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tegata.gallery.events import Event, csv_lines
from tegata.server.courier import Receiver

SECRET = base64.b64encode(bytes(range(32))).decode()
MANUAL = (Path(__file__).parents[2] / "docs" / "events.md").read_text(encoding="utf-8")
RELAY, SHEET = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)


def came(person="alice", **changes):
    return replace(
        Event(kind="identify", person=person, match=True, live=True, terminal="north door"), **changes
    )


def test_the_units_command_makes_its_gallery_and_gives_an_admins_link(tmp_path):
    unit = MANUAL.replace("/var/lib/tegata", str(tmp_path))
    variables = dict(
        word.split("=")
        for line in re.findall("^Environment=(.*)", unit, re.MULTILINE)
        for word in line.split()
    )
    for slow in ("NUMBA_CACHE_DIR", "HOME"):  # All kernels would be compiled afresh.
        del variables[slow]
    _, *arguments = re.search("^ExecStart=(.*)", unit, re.MULTILINE)[1].split()
    command = [sys.executable, "-m", "tegata", *arguments, "--port", "0"]
    variables = os.environ | variables | {"TEGATA_WEBHOOK_SECRET": SECRET}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as service:
        try:
            assert "#token=" in service.stdout.readline() + service.stdout.readline()
        finally:
            service.terminate()
    assert {"staff.db", "staff.key"} <= {path.name for path in tmp_path.iterdir()}


def test_the_relay_opens_once_and_only_for_a_fresh_live_signed_match():
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    program = RELAY.replace("9000", str(port)).replace(
        ").serve_forever()", ").serve_forever(print('up') or 0.1)"
    )
    command = [sys.executable, "-uc", program, "echo", "open"]
    variables = os.environ | {"TEGATA_WEBHOOK_SECRET": SECRET}
    with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE, text=True) as relay:
        try:
            assert relay.stdout.readline() == "up\n"
            time.sleep(0.002)  # Events have whole milliseconds.
            url, good = f"http://127.0.0.1:{port}/", came()
            late = came(time=(datetime.now(UTC) - timedelta(seconds=6)).isoformat())
            events = [good, good, late, came(live=None), came(match=False), came(terminal="south door")]
            assert list(map(Receiver(url, SECRET).send, events)) == [204] * 6
            assert Receiver(url, SECRET[::-1][1:]).send(came()) == 500
        finally:
            relay.terminate()
        assert relay.stdout.read() == "open\n"


def test_the_sheet_has_each_persons_first_and_last_match_of_today():
    def at(hour, days=0):
        return (datetime.now().replace(hour=hour, minute=5) - timedelta(days)).astimezone(UTC).isoformat()

    events = [came(time=at(6, 1)), came(time=at(8)), came("=1+1", time=at(9)), came(time=at(17))]
    table = "\n".join(csv_lines([*events, came(time=at(18), match=False)]))
    sheet = subprocess.run(
        [sys.executable, "-c", SHEET], input=table, capture_output=True, text=True, check=True
    )
    assert sheet.stdout.splitlines() == ["person,in,out", "'=1+1,09:05,09:05", "alice,08:05,17:05"]
