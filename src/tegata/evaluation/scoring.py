"""Score all the pairs of one matcher into a ledger."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from typing import TypeAlias

import numpy as np

from tegata._support.parallel import Progress
from tegata.evaluation.contenders import Contender
from tegata.evaluation.ledger import Ledger
from tegata.evaluation.protocols import PairingProtocol
from tegata.evaluation.samples import Sample
from tegata.evaluation.score_file import ScoreWriter
from tegata.evaluation.tiles import Pairing, TileScores, join_rows

TileScorer: TypeAlias = Callable[[Pairing, Sequence[str]], Generator[TileScores, None, None]]


def open_ledger(
    contender: Contender, protocol: PairingProtocol, samples: Sequence[Sample], fmr: float
) -> Ledger:
    """Make the pairs, and an empty ledger with the thresholds that a gallery would hold them to."""
    pairing, (enrolled, _) = protocol.pair(contender.pipeline.matcher, samples), protocol.split(samples)
    widest = int(np.diff(pairing.bounds).max())
    return Ledger(
        pairing, {name: contender.threshold(name, fmr, enrolled, widest) for name in contender.scores}
    )


def fill_ledgers(
    ledgers: Sequence[Ledger], scorer: TileScorer, writer: ScoreWriter | None, progress: Progress
) -> None:
    """Score and settle one ledger after the other. The writer gets the pairs of the first."""
    pairs = sum(ledger.pairing.pairs for ledger in ledgers)
    progress("Pairs", 0, pairs)
    for ledger in ledgers:
        with closing(scorer(ledger.pairing, list(ledger.thresholds))) as tiles:
            for rows in join_rows(tiles):
                ledger.enter(rows)
                if writer and ledger is ledgers[0]:
                    writer.write(rows)
                progress("Pairs", sum(each.entered for each in ledgers), pairs)
        ledger.settle()
