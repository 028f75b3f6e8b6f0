"""Sort the photos of each label into groups that match among themselves, whatever pairs a protocol makes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

import numpy as np

from tegata._support.arrays import Floats
from tegata._support.parallel import map_on_cores
from tegata.evaluation.samples import Sample
from tegata.matching.protocols import Matcher
from tegata.pipeline.scoring import score_templates

Group: TypeAlias = list[int]
"""Positions among the samples."""


def find_groups(
    matcher: Matcher, score: str, samples: Sequence[Sample], level: Callable[[int], float]
) -> dict[str, list[Group]]:
    """Return each label's groups, the largest first. A sample without a template is in none.

    Two photos are linked by a score above `level(photos of their label)`. A label whose photos all match
    costs one score for each.
    """
    members = defaultdict(list)
    for at, sample in enumerate(samples):
        if sample.template is not None:
            members[sample.label].append(at)

    def sort(left: Group) -> list[Group]:
        least, groups = level(len(left)), []
        while left:
            groups.append(group := [left[0]])
            left = left[1:]
            for member in group:  # It grows on the way.
                if left:
                    linked = score_among(matcher, score, samples, [member], left)[0] > least
                    group += np.compress(linked, left).tolist()
                    left = np.compress(~linked, left).tolist()
        return sorted(groups, key=len, reverse=True)

    return dict(zip(members, map_on_cores(sort, members.values()), strict=True))


def score_among(
    matcher: Matcher, score: str, samples: Sequence[Sample], probes: Iterable[int], references: Group
) -> Floats:
    """Return the (probes, references) scores of some samples."""
    rows, columns = ([samples[at].template for at in side] for side in (probes, references))
    return score_templates(matcher, rows, columns, score)
