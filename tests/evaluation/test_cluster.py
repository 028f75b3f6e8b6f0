"""A real scheduler and two worker processes on loopback."""

import socket
import subprocess
import sys
from contextlib import ExitStack

import numpy as np
import pytest
from distributed import Client
from scipy.ndimage import gaussian_filter

from tegata import TegataError, evaluate
from tegata.evaluation import cluster
from tegata.images import write_image

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def textures(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("textures"), np.random.default_rng(0)
    for identity in range(60):
        texture = random.normal(size=(128, 128))
        for index in range(4):
            noisy = 128 + 100 * gaussian_filter(texture + random.normal(0, index, texture.shape), 2.5)
            write_image(folder / str(identity) / f"{index}.png", np.uint8(noisy.clip(0, 255)))
    return folder


@pytest.fixture(scope="module")
def dask_cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with ExitStack() as stack:

        def start(*arguments):
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK, "--scheduler-file", "address"]
            process = stack.enter_context(subprocess.Popen(command, cwd=folder, stderr=subprocess.DEVNULL))
            stack.callback(process.kill)
            return process

        start("scheduler", "--port", "0")
        workers = [start("worker", "--no-nanny", "--nthreads", "1", "--local-directory", ".") for _ in "12"]
        client = stack.enter_context(Client(scheduler_file=folder / "address", set_as_default=False))
        client.wait_for_workers(2, timeout=120)
        yield client, workers


def test_listed_pairs_are_scored_on_workers_too(textures, dask_cluster, tmp_path):
    rows = (f"{a}/0.png,{b}/3.png,{a == b}\n" for a in range(4) for b in range(4))
    (tmp_path / "pairs.csv").write_text("".join(rows))
    given = {"cropped": True, "pairs": tmp_path / "pairs.csv"}
    far = evaluate(textures, scheduler=dask_cluster[0].scheduler.address, **given)
    assert far.scores == evaluate(textures, **given).scores


def test_a_worker_is_killed_midway_and_the_result_equals_the_local_one(textures, dask_cluster, tmp_path):
    client, workers = dask_cluster
    local = evaluate(textures, cropped=True, score_file=tmp_path / "local.csv")
    killed_at = []

    def kill_one(stage, done, total):
        if stage == "Pairs" and done and not killed_at:
            workers[0].kill()
            killed_at.append(done / total)

    address = client.scheduler.address
    far = evaluate(
        textures, cropped=True, score_file=tmp_path / "far.csv", scheduler=address, progress=kill_one
    )
    assert killed_at[0] < 0.5
    assert len(client.nthreads()) == 1
    assert far.summary() | {"seconds": None} == local.summary() | {"seconds": None}
    assert (tmp_path / "far.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()


def test_an_interrupted_run_leaves_no_file_and_no_templates_on_workers(textures, dask_cluster, tmp_path):
    client, _ = dask_cluster
    held = []

    def count_jobs():
        plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
        held.append(max(sum(name.startswith("tegata") for name in names) for names in plugins.values()))

    def interrupt(stage, done, total):
        if stage == "Pairs" and done:
            count_jobs()
            raise KeyboardInterrupt

    address = client.scheduler.address
    with pytest.raises(KeyboardInterrupt):
        evaluate(textures, cropped=True, score_file=tmp_path / "s.csv", scheduler=address, progress=interrupt)
    count_jobs()
    assert held == [1, 0]
    assert not list(tmp_path.iterdir())


def test_a_dead_address_fails_before_any_photo_is_read(textures, monkeypatch):
    monkeypatch.setattr(cluster, "_CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(TegataError, match="no Dask scheduler answers"):
            evaluate(textures, cropped=True, scheduler=address, progress=lambda *_: pytest.fail("began"))


@pytest.mark.parametrize("address", ["", "pigeon://127.0.0.1:1", "127.0.0.1:port"])
def test_a_malformed_address_is_refused(textures, address):
    with pytest.raises(TegataError, match="the address that it prints"):
        evaluate(textures, cropped=True, scheduler=address)


def test_a_missing_extra_names_its_install_command(textures, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(TegataError, match=r'pip install "\.\[cluster\]"'):
        evaluate(textures, cropped=True, scheduler="unused")
