"""The ways to choose pairs by their labels: all of them, a set of probes, and a simulated enrolment."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TypeVar

import numpy as np

from tegata.errors import TegataError
from tegata.evaluation.samples import Sample
from tegata.evaluation.tiles import Pairing
from tegata.images.labels import LabelledPhoto
from tegata.matching.protocols import Learns, Matcher

Labelled = TypeVar("Labelled", bound=LabelledPhoto)


class PairingProtocol(Protocol):
    """A rule for making pairs of labelled photos."""

    @property
    def name(self) -> str:
        """What results call it."""

    @property
    def genuine_needs(self) -> str:
        """What the user must bring for there to be a genuine pair."""

    def count_genuine(self, matcher: Matcher, photos: Sequence[LabelledPhoto]) -> int:
        """Return how many genuine pairs the photos give if all are usable."""

    def pair(self, matcher: Matcher, samples: Sequence[Sample]) -> Pairing:
        """Make the pairs."""

    def split(self, samples: Sequence[Sample]) -> tuple[Sequence[Sample], Sequence[Sample]]:
        """Return the references and the probes."""


@dataclass(frozen=True)
class AllPairs:
    """Every pair once, with the earlier photo as the reference."""

    name = "all-pairs"
    genuine_needs = "two photos of one identity"

    def count_genuine(self, matcher: Matcher, photos: Sequence[LabelledPhoto]) -> int:
        return sum(math.comb(size, 2) for size in _sizes(photos).values())

    def pair(self, matcher: Matcher, samples: Sequence[Sample]) -> Pairing:
        return Pairing.between(matcher, *self.split(samples), triangular=True)

    def split(self, samples: Sequence[Sample]) -> tuple[Sequence[Sample], Sequence[Sample]]:
        return samples, samples


@dataclass(frozen=True)
class ProbeSet:
    """Each photo at one of the paths `probes` against each of the others, or each identity if learnt.

    With an `enrolment` it meets each identity, by the photos that this picks from the others.
    """

    probes: frozenset[Path]
    enrolment: "RandomEnrolment | None" = None

    name = "probes"
    genuine_needs = "an identity with the same label in both folders"

    def count_genuine(self, matcher: Matcher, photos: Sequence[LabelledPhoto]) -> int:
        references, probes = self.split(photos)
        sizes, most = (
            _sizes(references),
            1 if self.enrolment or isinstance(matcher, Learns) else len(references),
        )
        return sum(min(sizes[probe.label], most) for probe in probes)

    def pair(self, matcher: Matcher, samples: Sequence[Sample]) -> Pairing:
        return Pairing.between(matcher, *self.split(samples), by_identity=bool(self.enrolment))

    def split(self, photos: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
        references = [photo for photo in photos if photo.path not in self.probes]
        if self.enrolment:
            references, _ = self.enrolment.split(references)
        return references, [photo for photo in photos if photo.path in self.probes]


@dataclass(frozen=True)
class RandomEnrolment:
    """Enrol `size` random usable photos of each identity, and score each other photo against each identity.

    An identity with no more photos than that enrols them all and presents none.
    """

    size: int
    seed: int = 0

    name = "enroll"

    def __post_init__(self) -> None:
        if self.size < 1:
            raise TegataError(f"--enroll {self.size} enrols nothing. Give 1 or more.")
        if self.seed < 0:
            raise TegataError(f"--seed {self.seed} is negative. Give 0 or more.")

    @property
    def genuine_needs(self) -> str:
        return f"an identity with more photos than the {self.size} of --enroll"

    def count_genuine(self, matcher: Matcher, photos: Sequence[LabelledPhoto]) -> int:
        return sum(max(0, size - self.size) for size in _sizes(photos).values())

    def pair(self, matcher: Matcher, samples: Sequence[Sample]) -> Pairing:
        return Pairing.between(matcher, *self.split(samples), by_identity=True)

    def split(self, samples: Sequence[Labelled]) -> tuple[list[Labelled], list[Labelled]]:
        """Return the samples that are enrolled, each identity's together, and the probes."""
        identities = defaultdict(list)
        for sample in samples:
            identities[sample.label].append(sample)
        random = np.random.default_rng(self.seed)
        enrolled, probes = [], []
        for own in identities.values():
            shuffled = [own[index] for index in random.permutation(len(own))]
            enrolled += shuffled[: self.size]
            probes += shuffled[self.size :]
        return enrolled, probes


def _sizes(photos: Sequence[LabelledPhoto]) -> Counter[str]:
    return Counter(photo.label for photo in photos)
