"""Measure error rates on a labelled folder.

`evaluate` does all of it. Its steps are public, to extract templates once and to get at the raw scores:

    samples, failed = extract_samples(label_photos("palms").photos, pipeline)
    genuine, impostor = collect_scores(AllPairs().pair(pipeline.matcher, samples), ["count"])
"""

from tegata.evaluation.protocols import AllPairs
from tegata.evaluation.results import Evaluation
from tegata.evaluation.run import evaluate
from tegata.evaluation.samples import Sample, extract_samples
from tegata.evaluation.tiles import collect_scores
from tegata.images.labels import label_photos

__all__ = [
    "AllPairs",
    "Evaluation",
    "Sample",
    "collect_scores",
    "evaluate",
    "extract_samples",
    "label_photos",
]
