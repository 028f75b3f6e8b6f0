"""Answers wait for each other only while the workers have enough else to do."""

import asyncio
import threading

import pytest

import tegata
from tegata.server import desk
from tegata.server.limits import LIMITS


@pytest.mark.parametrize(("jobs", "waits"), [(0, False), (9, False), (10, True)])
def test_only_a_backlog_delays_a_commit(tmp_path, monkeypatch, jobs, waits):
    async def is_waiting():
        stepping = asyncio.create_task(shared.keep_step())
        await asyncio.sleep(0)
        return stepping.cancel()

    async def during_and_after():
        working = asyncio.gather(*(shared.work(go.wait) for _ in range(jobs)))
        during = await is_waiting()
        go.set()
        await working
        return during, await is_waiting()

    monkeypatch.setattr(desk, "usable_cores", lambda: 2)
    shared, go = desk.Desk(tegata.Gallery(tmp_path / "a.db"), 1e-4, LIMITS), threading.Event()
    assert asyncio.run(during_and_after()) == (waits, False)
