"""Score tiles on the workers of a Dask cluster. They need Tegata, but none of the files."""

import logging
import uuid
from collections import deque
from collections.abc import Generator, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any, Self

from tegata import __version__
from tegata._support.extras import require_extra
from tegata.errors import TegataError
from tegata.evaluation.tiles import Pairing, Tile, TileScores

_CONNECT_SECONDS = 5
_QUEUED_PER_THREAD = 4  # Enough to hide the trip to a worker and back.


class Cluster:
    """A connection to a Dask scheduler, for a `with` block."""

    def __init__(self, address: str) -> None:
        require_extra("cluster", "--scheduler")
        from distributed import Client
        from distributed.comm.addressing import get_address_host_port

        self._address = address
        try:
            get_address_host_port(address)  # The client hangs on an address that it cannot parse.
            self._client: Any = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError, NotImplementedError) as error:
            raise TegataError(
                f"--scheduler '{address}': no Dask scheduler answers ({error}). "
                "Start one with `dask scheduler`, and give the address that it prints."
            ) from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def score(self, pairing: Pairing, names: Sequence[str]) -> Generator[TileScores, None, None]:
        """Yield the scores of every tile, in the tiles' order. A lost worker's tiles are scored again."""
        from distributed import KilledWorker

        try:
            self._await_workers()
            with self._share(pairing) as job:
                yield from self._run(job, names, pairing.tiles())
        except (OSError, CancelledError, KilledWorker) as error:
            raise TegataError(
                f"--scheduler '{self._address}': lost the scheduler or too many workers. See their logs."
            ) from error

    def _await_workers(self) -> None:
        if not self._client.nthreads():
            logging.getLogger("tegata").info("Waiting for a worker. Start one: dask worker %s", self._address)
            self._client.wait_for_workers(1)

    @contextmanager
    def _share(self, pairing: Pairing) -> Iterator[str]:
        """Have the scheduler give the templates once to each worker, also to one that joins later."""
        from tegata.evaluation.worker import Job

        job = f"tegata-{uuid.uuid4().hex}"
        try:
            self._client.register_plugin(Job(__version__, pairing), name=job)
            yield job
        except ImportError as error:
            raise TegataError(f"A worker lacks Tegata ({error}). Install it on every worker.") from error
        finally:
            if self._client.status == "running":
                with suppress(OSError, KeyError, ValueError):  # The first error says more.
                    self._client.unregister_worker_plugin(job)

    def _run(self, job: str, names: Sequence[str], tiles: Iterator[Tile]) -> Iterator[TileScores]:
        from tegata.evaluation.worker import score_job_tile

        queued: deque[Any] = deque()
        for number, tile in enumerate(tiles):
            if number % _QUEUED_PER_THREAD**2 == 0:  # Workers come and go.
                room = _QUEUED_PER_THREAD * max(1, sum(self._client.nthreads().values()))
            queued.append(self._client.submit(score_job_tile, job, names, tile, key=f"{job}-{number}"))
            while len(queued) >= room:
                yield queued.popleft().result()
        while queued:
            yield queued.popleft().result()
