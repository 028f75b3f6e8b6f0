"""Sort the photos of each label into groups that match among themselves, whatever pairs a protocol makes."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TypeAlias

import numpy as np

from tegata._support.arrays import Flags, Floats
from tegata._support.parallel import map_on_cores
from tegata.evaluation.samples import Sample
from tegata.matching.protocols import Matcher
from tegata.pipeline.scoring import link_templates, score_templates

Group: TypeAlias = list[int]
"""Positions among the samples."""

_Members: TypeAlias = tuple[int, ...]

_PHOTOS_AT_ONCE = 48  # A call to a matcher costs as much as some hundred pairs of strangers.


@dataclass(frozen=True)
class _Sorting:
    """One label's groups. They are the same at any level from `highest_miss` to below `lowest_link`."""

    groups: list[Group]
    highest_miss: np.float32
    lowest_link: np.float32


class Grouper:
    """Sorts one list of templates, however they are labelled, and scores again only where that may matter."""

    def __init__(self, matcher: Matcher, score: str) -> None:
        self.matcher, self.score = matcher, score
        self._known: dict[_Members, _Sorting] = {}

    def find_groups(self, samples: Sequence[Sample], level: Callable[[int], float]) -> dict[str, list[Group]]:
        """Return each label's groups, the largest first. A sample without a template is in none.

        Two photos are linked by a score above `level(photos of their label)`.
        """
        members = defaultdict(list)
        for at, sample in enumerate(samples):
            if sample.template is not None:
                members[sample.label].append(at)
        levels = {tuple(own): level(len(own)) for own in members.values() if len(own) > 1}
        new = [own for own, least in levels.items() if not self._knows(own, least)]
        batches = map_on_cores(lambda batch: list(self._sort_many(samples, batch, levels)), _batches(new))
        self._known |= zip(new, chain.from_iterable(batches), strict=True)
        return {
            label: self._known[tuple(own)].groups if len(own) > 1 else [own] for label, own in members.items()
        }

    def _knows(self, own: _Members, least: float) -> bool:
        known = self._known.get(own)
        return known is not None and bool(known.highest_miss <= least < known.lowest_link)

    def _sort_many(
        self, samples: Sequence[Sample], batch: list[_Members], levels: dict[_Members, float]
    ) -> Iterator[_Sorting]:
        """Most labels are one group, as their first photo shows. One call asks that of several labels."""
        firsts, others = [own[0] for own in batch], [at for own in batch for at in own[1:]]
        table = score_among(self.matcher, self.score, samples, firsts, others)
        ends = np.cumsum([len(own) - 1 for own in batch])
        for own, row, end in zip(batch, table, ends, strict=True):
            if (lowest := row[end - len(own) + 1 : end].min()) > levels[own]:
                yield _Sorting([list(own)], np.float32(-np.inf), lowest)
            else:
                yield self._sort(samples, own, levels[own])

    def _sort(self, samples: Sequence[Sample], own: _Members, least: float) -> _Sorting:
        miss, link = np.float32(-np.inf), np.float32(np.inf)

        def links(scores: Floats) -> Flags:
            nonlocal miss, link
            linked = scores > least
            miss, link = scores.max(where=~linked, initial=miss), scores.min(where=linked, initial=link)
            return linked

        found = link_templates(self.matcher, [samples[at].template for at in own], self.score, links)
        groups = sorted(([own[at] for at in group] for group in found), key=len, reverse=True)
        return _Sorting(groups, miss, link)


def _batches(labels: Iterable[_Members]) -> Iterator[list[_Members]]:
    batch: list[_Members] = []
    for own in labels:
        if batch and sum(map(len, [*batch, own])) > _PHOTOS_AT_ONCE:
            yield batch
            batch = []
        batch.append(own)
    if batch:
        yield batch


def score_among(
    matcher: Matcher, score: str, samples: Sequence[Sample], probes: Iterable[int], references: Group
) -> Floats:
    """Return the (probes, references) scores of some samples."""
    rows, columns = ([samples[at].template for at in side] for side in (probes, references))
    return score_templates(matcher, rows, columns, score)
