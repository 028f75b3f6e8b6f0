"""What runs on a Dask worker."""

from collections.abc import Sequence
from typing import cast

from distributed import WorkerPlugin, get_worker

from tegata import __version__
from tegata.errors import TegataError
from tegata.evaluation.tiles import Pairing, Tile, TileScores


class Job(WorkerPlugin):
    """Holds one evaluation's templates in a worker's memory until the evaluation ends."""

    def __init__(self, version: str, pairing: Pairing) -> None:
        self.version = version
        self.pairing = pairing


def score_job_tile(job: str, names: Sequence[str], tile: Tile) -> TileScores:
    """Score a tile of the job that was registered under this name."""
    worker = get_worker()
    held = cast(Job, worker.plugins[job])
    if held.version != __version__:
        raise TegataError(
            f"The worker {worker.address} has Tegata {__version__}, whose scores may differ. "
            f"Install {held.version} there."
        )
    return held.pairing.score(names, tile)
