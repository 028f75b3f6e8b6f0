"""From a plan's photos to each matcher's samples, with one label for each palm."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from tegata._support.parallel import Progress
from tegata.evaluation.groups import Grouper
from tegata.evaluation.palms import choose_judge, relabel_photos, tell_palms_apart
from tegata.evaluation.planning import Plan
from tegata.evaluation.results import Palms
from tegata.evaluation.samples import Sample, extract_for_each
from tegata.images.folders import Failure
from tegata.pipeline import Pipeline


@dataclass(frozen=True, eq=False)
class Prepared:
    """What there is to pair.

    Attributes:
        samples: Of the same photos, for each pipeline.
        refused: The other labelled photos.
        presented: How many genuine pairs there would be with those too.
        palms: What was found of labels with two palms, if anything.
        grouper: What has sorted the first pipeline's samples on the way, if anything has.
    """

    samples: list[list[Sample]]
    refused: list[Failure]
    presented: int
    palms: Palms | None
    grouper: Grouper | None


def prepare(plan: Plan, pipelines: Sequence[Pipeline], progress: Progress, *, keep_labels: bool) -> Prepared:
    """Extract the templates, and raise unless they give both kinds of pair."""
    judge = None if keep_labels else choose_judge(pipelines)
    samples, refused = extract_for_each(plan.photos, pipelines, progress, spare=judge)
    photos, palms, matcher = plan.photos, None, pipelines[0].matcher
    grouper = Grouper(judge.matcher, judge.deciding_score) if judge else None
    if judge and grouper:
        labels, palms = tell_palms_apart(judge, grouper, samples.pop(), plan.sources.probes)
        if palms:
            photos = relabel_photos(photos, samples[0], labels)
            samples = [
                [replace(each, label=label) for each, label in zip(own, labels, strict=True)]
                for own in samples
            ]
    plan.require_pairs(matcher, samples[0], refused, " ".join(palms.describe()) if palms else "")
    presented = plan.protocol.count_genuine(matcher, photos)
    return Prepared(samples, refused, presented, palms, grouper if judge == pipelines[0] else None)
