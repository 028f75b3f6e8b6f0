"""The scoring that an enrolment takes: of a person's photos against each other, and against other people.

It is done ahead, for many people at once and outside any transaction, as if all who come before each were
going to be let in. Only where that does not hold is it done again, under the write lock.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Integers
from tegata._support.parallel import map_on_cores
from tegata.gallery.contents import Contents
from tegata.gallery.index import Catalogue
from tegata.gallery.own_photos import SAME_FMR
from tegata.gallery.records import NewSample
from tegata.gallery.search import POOLED, Search
from tegata.gallery.shelves import Entry
from tegata.pipeline.scoring import link_templates


class Request(NamedTuple):
    """What is to be surveyed.

    Attributes:
        known: The person's usable samples.
        linking: The score from which two of their samples are of one palm or face.
    """

    person: str
    known: list[Entry]
    new: list[NewSample]
    linking: float

    @classmethod
    def of(cls, contents: Contents, person: str, new: list[NewSample]) -> Self:
        known = contents.usable_of(person)
        return cls(person, known, new, contents.decider(SAME_FMR).threshold(len(known) + len(new) - 1))

    def rows(self, contents: Contents, catalogue: Catalogue) -> Integers:
        """Return those of the known samples."""
        near = catalogue.shelves[contents.shelves.number_of(self.person)]
        return near[[sample.person == self.person for sample in catalogue.samples(near)]]


class Nearest(NamedTuple):
    """A new sample, and the one of someone else that is most like it."""

    sample: NewSample
    other: Entry
    score: float


@dataclass(frozen=True)
class Survey:
    """
    Attributes:
        linked: The groups that matches join, as rising positions among the known and then the new samples.
    """

    request: Request
    linked: list[list[int]]
    nearest: list[Nearest]

    @classmethod
    def of(cls, search: Search, request: Request, own: Integers) -> Self:
        pipeline, (_, known, new, linking) = search.pipeline, request
        templates = [*(search.templates(known) if known else ()), *(sample.template for sample in new)]
        groups = link_templates(
            pipeline.matcher, templates, pipeline.deciding_score, lambda row: row >= linking
        )
        linked, nearest = list(map(sorted, groups)), []
        for pool in sorted(_pools([at - len(known) for at in group if at >= len(known)] for group in linked)):
            others, scores = search.others([new[at].template for at in pool], own)
            for at, row in zip(pool, scores if others else (), strict=False):
                nearest.append(Nearest(new[at], others[row.argmax()], row.max()))
        return cls(request, linked, nearest)

    def match(self, threshold: float) -> Nearest | None:
        return next((each for each in self.nearest if each.score >= threshold), None)

    def holds(self, contents: Contents, request: Request, threshold: float) -> bool:
        """Tell whether it answers this request. A match that was not let in might have hidden another."""
        if request != self.request:
            return False
        match = self.match(threshold)
        return not match or match.other.digest in {
            each.digest for each in contents.usable_of(match.other.person)
        }


def survey_ahead(search: Search, requests: Sequence[tuple[Request, Integers]]) -> list[Survey]:
    """Survey each request, with the rows of its person, against the gallery and the requests before it."""
    coming = {
        Entry(request.person, f"{number}/{at}", sample.digest): sample
        for number, (request, _) in enumerate(requests[:-1])
        for at, sample in enumerate(request.new)
    }
    whole = search.catalogue.extended({entry: sample.sketch for entry, sample in coming.items()})
    ends = np.cumsum([len(search.catalogue.sketches), *(len(request.new) for request, _ in requests)])
    ahead = replace(search, templates=lambda samples: _templates(search, coming, samples))

    def survey(number: int) -> Survey:
        before = whole._replace(sketches=whole.sketches[: ends[number]])
        return Survey.of(replace(ahead, catalogue=before), *requests[number])

    return list((map_on_cores if coming else map)(survey, range(len(requests))))


def _templates(search: Search, coming: Mapping[Entry, NewSample], samples: Sequence[Entry]) -> NDArray[Any]:
    stored = [sample for sample in samples if sample not in coming]
    if len(stored) == len(samples):
        return search.templates(samples)
    fetched = iter(search.templates(stored) if stored else ())
    templates = (coming[sample].template if sample in coming else next(fetched) for sample in samples)
    joined = bytearray().join(template.tobytes() for template in templates)
    return np.frombuffer(joined, search.pipeline.matcher.template_type)


def _pools(groups: Iterable[list[int]]) -> Iterator[list[int]]:
    """Split each group into parts that are searched for together: single photos, or `POOLED` and a few."""
    for group in groups:
        parts = len(group) // POOLED or len(group)
        yield from (group[part::parts] for part in range(parts))
