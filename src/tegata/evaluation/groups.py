"""Sort the photos of each label into groups that match among themselves, whatever pairs a protocol makes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from tegata._support.arrays import Floats
from tegata._support.parallel import map_on_cores
from tegata.evaluation.samples import Sample
from tegata.matching.protocols import Matcher
from tegata.pipeline.scoring import link_templates, score_templates

Group: TypeAlias = list[int]
"""Positions among the samples."""


def find_groups(
    matcher: Matcher, score: str, samples: Sequence[Sample], level: Callable[[int], float]
) -> dict[str, list[Group]]:
    """Return each label's groups, the largest first. A sample without a template is in none.

    Two photos are linked by a score above `level(photos of their label)`.
    """
    members = defaultdict(list)
    for at, sample in enumerate(samples):
        if sample.template is not None:
            members[sample.label].append(at)

    def sort(own: Group) -> list[Group]:
        least, templates = level(len(own)), [samples[at].template for at in own]
        groups = link_templates(matcher, templates, score, lambda scores: scores > least)
        return sorted(([own[at] for at in group] for group in groups), key=len, reverse=True)

    return dict(zip(members, map_on_cores(sort, members.values()), strict=True))


def score_among(
    matcher: Matcher, score: str, samples: Sequence[Sample], probes: Iterable[int], references: Group
) -> Floats:
    """Return the (probes, references) scores of some samples."""
    rows, columns = ([samples[at].template for at in side] for side in (probes, references))
    return score_templates(matcher, rows, columns, score)
