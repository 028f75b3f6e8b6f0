"""The way from photos to a decision, and `compare`, which takes it for two."""

from tegata.pipeline.comparison import compare
from tegata.pipeline.decider import Decider
from tegata.pipeline.decision import Decision, Identification
from tegata.pipeline.pipeline import Pipeline, Probe
from tegata.pipeline.stored import Template
from tegata.pipeline.templates import scores, template

__all__ = [
    "Decider",
    "Decision",
    "Identification",
    "Pipeline",
    "Probe",
    "Template",
    "compare",
    "scores",
    "template",
]
