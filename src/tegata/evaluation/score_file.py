"""Write every pair and its score as CSV, in the layout that `bob bio metrics` reads."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from tegata._support.files import PathLike
from tegata._support.text import text_cell
from tegata.evaluation.tiles import Pairing, TileScores

_HEADER = b"bio_ref_subject_id,probe_subject_id,score,bio_ref_key,probe_key\n"


class ScoreWriter:
    """Streams the first score of each pair into a file. Photos are named from their folder down."""

    def __init__(self, file: BinaryIO, pairing: Pairing, references: PathLike, probes: PathLike) -> None:
        self._file = file
        self._targets = [(text_cell(each.label), _name(each.path, references)) for each in pairing.targets]
        self._probes = [(text_cell(each.label), _name(each.path, probes)) for each in pairing.probes]
        file.write(_HEADER)

    def write(self, rows: TileScores) -> None:
        """Write whole rows, the last probe first as tiles come, so that their shape leaves no trace."""
        sizes = np.count_nonzero(rows.genuine | rows.impostor, axis=1)
        probes = zip(self._probes[rows.tile.probes], rows.scores[0], sizes, strict=True)
        for (label, name), scores, size in reversed(list(probes)):
            lines = [
                f"{target_label},{label},{score:.9g},{target_name},{name}\n"  # Nine digits restore a float32.
                for (target_label, target_name), score in zip(
                    self._targets, scores[:size].tolist(), strict=False
                )
            ]
            self._file.write("".join(lines).encode())


def _name(path: Path | None, folder: PathLike) -> str:
    return "" if path is None else text_cell(path.relative_to(folder).as_posix())
