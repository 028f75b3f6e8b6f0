"""The one place that tells a matcher which learns from one which does not."""

from typing import TypeAlias

from tegata.gallery.judging import SampleJudge
from tegata.gallery.learning import ModelJudge
from tegata.matching.protocols import Learns
from tegata.pipeline import Pipeline

Judge: TypeAlias = SampleJudge | ModelJudge


def judge_of(pipeline: Pipeline) -> type[Judge]:
    return ModelJudge if isinstance(pipeline.matcher, Learns) else SampleJudge
