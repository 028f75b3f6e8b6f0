"""Write every pair and its score as CSV, in the layout that `bob bio metrics` reads."""

from pathlib import Path
from typing import BinaryIO

import numpy as np

from tegata._support.text import text_cell
from tegata.evaluation.listed import ListedPairing
from tegata.evaluation.sources import Sources
from tegata.evaluation.tiles import Pairing, TileScores

_HEADER = b"bio_ref_subject_id,probe_subject_id,score,bio_ref_key,probe_key\n"


class ScoreWriter:
    """Streams the first score of each pair into a file. Photos are named from their folder down."""

    def __init__(self, file: BinaryIO, pairing: Pairing, sources: Sources) -> None:
        def cells(label: str, path: Path | None) -> tuple[str, str]:
            return text_cell(label), "" if path is None else text_cell(sources.name(path))

        self._file, self._pairing = file, pairing
        self._targets = [cells(each.label, each.path) for each in pairing.targets]
        self._probes = [cells(each.label, each.path) for each in pairing.probes]
        file.write(_HEADER)

    def write(self, rows: TileScores) -> None:
        """Write whole rows in the order in which tiles come, so that their shape leaves no trace."""
        probes, targets = np.broadcast_arrays(*self._pairing.places(rows.tile))
        paired = rows.genuine | rows.impostor
        for row in range(len(paired))[:: 1 if isinstance(self._pairing, ListedPairing) else -1]:
            label, name = self._probes[probes[row, 0]]
            met = map(self._targets.__getitem__, targets[row, paired[row]].tolist())
            lines = [
                f"{target_label},{label},{score:.9g},{target_name},{name}\n"  # Nine digits restore a float32.
                for (target_label, target_name), score in zip(
                    met, rows.scores[0, row, paired[row]].tolist(), strict=True
                )
            ]
            self._file.write("".join(lines).encode())
