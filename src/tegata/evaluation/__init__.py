"""Measure error rates on a labelled folder.

`evaluate` does all of it. Its steps are public, to extract templates once and to get at the raw scores:

    samples, failed = extract_samples(label_photos("palms").photos, matcher)
    genuine, impostor = collect_scores(AllPairs().pair(matcher, samples), ["count"])
"""

from tegata.evaluation.protocols import AllPairs, Enrolment, ProbeSet
from tegata.evaluation.results import (
    DecisionRates,
    Details,
    Evaluation,
    Identification,
    Interval,
    ScoreRates,
    Seconds,
    Settings,
)
from tegata.evaluation.run import evaluate
from tegata.evaluation.samples import Sample, extract_samples
from tegata.evaluation.tiles import Pairing, Tile, TileScores, collect_scores, score_tile
from tegata.labels import LabelledFolder, LabelledPhoto, label_photos

__all__ = [
    "AllPairs",
    "DecisionRates",
    "Details",
    "Enrolment",
    "Evaluation",
    "Identification",
    "Interval",
    "LabelledFolder",
    "LabelledPhoto",
    "Pairing",
    "ProbeSet",
    "Sample",
    "ScoreRates",
    "Seconds",
    "Settings",
    "Tile",
    "TileScores",
    "collect_scores",
    "evaluate",
    "extract_samples",
    "label_photos",
    "score_tile",
]
