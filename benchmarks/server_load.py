"""Load a server on loopback with real casia photos, and compare it with the library on the same cores.

Clients share those cores, so they are as light as can be: prepared requests over plain sockets.
An answer is wrong if it is not the library's. The exit status is 1 if a target is missed.
"""

import argparse
import asyncio
import json
import random
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

import cv2
import httpx
import numpy as np
import psutil
from common import photos_of, print_table
from threadpoolctl import threadpool_limits

import tegata
from tegata._support.parallel import map_on_cores, usable_cores
from tegata.access import Access
from tegata.errors import PhotoError

SAMPLES = 3  # for each palm
IMPOSTORS = 0.25  # of the claims
LEAST_SHARE = 0.7  # of the library's throughput
MOST_GROWTH = 1.1  # of memory, from the second quarter of the run to the last


class Claim(NamedTuple):
    person: str
    photo: bytes


class Answer(NamedTuple):
    status: int
    match: bool | None = None


class Pace(NamedTuple):
    answers: int
    seconds: float
    cpu_seconds: float

    @property
    def rate(self) -> float:
        return self.answers / self.seconds

    def __str__(self) -> str:
        return f"{self.rate:.1f} a second, {1000 * self.cpu_seconds / self.answers:.1f} ms of CPU each"


def enrol(gallery: tegata.Gallery, people: int) -> list[Claim]:
    """Enrol each palm's first photos, and return claims with the rest, which take the palms in turn."""
    photos = defaultdict(list)
    for photo in photos_of("casia", range(1, people + 1)):
        photos[photo.label].append(Path(photo.path).read_bytes())
    probes = {}
    for palm, own in photos.items():
        with suppress(PhotoError):
            gallery.enroll(palm, own[:SAMPLES], force=True)
            probes[palm] = own[SAMPLES:]
    chance, palms, claims = random.Random(0), [palm for palm in probes if probes[palm]], []
    for _ in range(4):
        for palm in palms:
            shown = chance.choice(palms) if chance.random() < IMPOSTORS else palm
            claims.append(Claim(palm, chance.choice(probes[shown])))
    return claims


def ask_library(gallery: tegata.Gallery, claims: list[Claim], seconds: float) -> tuple[list[Answer], Pace]:
    """Return the answer to each claim, and the pace with a thread on each core."""

    def ask(claim: Claim) -> Answer:
        try:
            return Answer(200, gallery.verify(*claim).match)
        except PhotoError:
            return Answer(422)

    cv2.setNumThreads(1)
    with threadpool_limits(1):
        expected, start, cpu = list(map_on_cores(ask, claims)), time.monotonic(), time.process_time()
        for done, _ in enumerate(map_on_cores(ask, cycle(claims)), start=1):
            if (elapsed := time.monotonic() - start) > seconds:
                return expected, Pace(done, elapsed, time.process_time() - cpu)
    raise AssertionError("the claims never end")


@contextmanager
def running_server(location: str, key: Path):
    command = [sys.executable, "-m", "tegata", "serve", "--port", "0", "--gallery", location, "--key", key]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield httpx.URL(process.stdout.readline().split()[-1]), psutil.Process(process.pid)
        finally:
            process.terminate()


def prepare(url: httpx.URL, token: str, claim: Claim) -> bytes:
    request = httpx.Request(
        "POST",
        url.join("v1/verify"),
        headers={"Authorization": f"Bearer {token}"},
        data={"person": claim.person},
        files={"photo": claim.photo},
    )
    headers = b"".join(b"%s: %s\r\n" % header for header in request.headers.raw)
    return b"POST /v1/verify HTTP/1.1\r\n" + headers + b"\r\n" + request.read()


async def load(url: httpx.URL, server: psutil.Process, requests: list[bytes], clients: int, seconds: float):
    """Return each request's number, answer and seconds, and the server's megabytes over time."""
    turns, end, log, memory = cycle(enumerate(requests)), time.monotonic() + seconds, [], []

    async def client():
        reader, writer = await asyncio.open_connection(url.host, url.port)
        while (start := time.monotonic()) < end:
            number, request = next(turns)
            writer.write(request)
            head = (await reader.readuntil(b"\r\n\r\n")).lower().split()
            body = json.loads(await reader.readexactly(int(head[head.index(b"content-length:") + 1])))
            log.append((number, Answer(int(head[1]), body.get("match")), time.monotonic() - start))
        writer.close()

    async def watch():
        while time.monotonic() < end:
            memory.append(server.memory_info().rss / 1e6)
            await asyncio.sleep(0.1)

    await asyncio.gather(watch(), *(client() for _ in range(clients)))
    return log, memory


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=32)
    parser.add_argument("--people", type=int, default=50, help="each has two palms")
    parser.add_argument("--gallery", help="an empty PostgreSQL database; the default is a new SQLite file")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        location, key = options.gallery or f"{folder}/load.db", Path(folder, "load.key")
        with tegata.Gallery(location, key) as gallery:
            claims = enrol(gallery, options.people)
            expected, library = ask_library(gallery, claims, options.seconds / 3)
            _, token = Access(gallery).create_token("terminal")
        with running_server(location, key) as (url, server):
            requests = [prepare(url, token, claim) for claim in claims]
            start, cpu = time.monotonic(), sum(server.cpu_times()[:2])
            log, memory = asyncio.run(load(url, server, requests, options.clients, options.seconds))
            spent = time.monotonic() - start, sum(server.cpu_times()[:2]) - cpu

    answered = [(number, answer) for number, answer, _ in log if answer.status not in (429, 503)]
    wrong = sum(answer != expected[number] for number, answer in answered)
    served, peaks = Pace(len(answered), *spent), [part.max() for part in np.array_split(memory, 4)]
    median, slow = np.percentile([seconds * 1000 for *_, seconds in log], [50, 99])
    rows = [
        ("library", library),
        ("server", served),
        ("share of the library's throughput", f"{served.rate / library.rate:.0%}"),
        ("statuses", dict(Counter(answer.status for _, answer, _ in log))),
        ("wrong answers", wrong),
        ("milliseconds, median and 99th percentile", f"{median:.0f}, {slow:.0f}"),
        ("peak MB in each quarter", ", ".join(f"{peak:.0f}" for peak in peaks)),
    ]
    title = f"{options.clients} clients for {options.seconds:g} s on {usable_cores()} cores"
    print_table(title, ("figure", "value"), rows)
    return int(wrong > 0 or served.rate < LEAST_SHARE * library.rate or peaks[3] > MOST_GROWTH * peaks[1])


if __name__ == "__main__":
    sys.exit(main())
