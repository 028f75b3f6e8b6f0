"""Measure error rates on a labelled folder.

`evaluate` does all of it. Its steps are public, to extract templates once and to get at the raw scores:

    samples, failed = extract_samples(label_photos("palms").photos, pipeline)
    genuine, impostor = collect_scores(AllPairs().pair(pipeline.matcher, samples), ["count"])
"""

from tegata.evaluation.bootstrap import Interval
from tegata.evaluation.details import Details
from tegata.evaluation.protocols import AllPairs, ProbeSet, RandomEnrolment
from tegata.evaluation.results import (
    DecisionRates,
    Evaluation,
    EvaluationSettings,
    IdentificationRates,
    ScoreRates,
    Seconds,
)
from tegata.evaluation.run import evaluate
from tegata.evaluation.samples import Sample, extract_samples
from tegata.evaluation.tiles import Pairing, Tile, TileScores, collect_scores, score_tile
from tegata.images.labels import LabelledFolder, LabelledPhoto, label_photos

__all__ = [
    "AllPairs",
    "DecisionRates",
    "Details",
    "Evaluation",
    "EvaluationSettings",
    "IdentificationRates",
    "Interval",
    "LabelledFolder",
    "LabelledPhoto",
    "Pairing",
    "ProbeSet",
    "RandomEnrolment",
    "Sample",
    "ScoreRates",
    "Seconds",
    "Tile",
    "TileScores",
    "collect_scores",
    "evaluate",
    "extract_samples",
    "label_photos",
    "score_tile",
]
