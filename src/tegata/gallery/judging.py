"""How a gallery gets the scores that its `Decider` needs, where they come from its samples one by one."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from tegata._support.defaults import DEFAULT_FMR
from tegata.errors import DuplicateError
from tegata.gallery.contents import Contents
from tegata.gallery.index import Index
from tegata.gallery.own_photos import check_one_person, link
from tegata.gallery.records import NewSample
from tegata.gallery.search import POOLED, score_samples, search, search_others
from tegata.gallery.vault import Vault
from tegata.pipeline import Decider, Decision, Identification, Pipeline, Probe
from tegata.regions.detection import Side

DUPLICATE_FMR = 1e-5
"""How often an honest enrolment may be refused as someone else's."""


class SampleJudge:
    """Decides for a matcher with a calibration. Threads share it. Names are in NFC."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._index = Index()

    @staticmethod
    def require_thresholds(pipeline: Pipeline) -> None:
        """Refuse a pipeline with which a gallery could never decide."""
        pipeline.decider(DEFAULT_FMR).threshold()

    def weigh_claim(self, person: str, probes: Sequence[Probe], fmr: float) -> Callable[[float], Decision]:
        """Score some views of one palm or face, which share the FMR. Return what decides at any FMR."""
        with self._vault.reading() as contents:
            templates, samples = (
                _templates(contents, probes),
                contents.require_usable(contents.resolve(person)),
            )
            scores = score_samples(contents, templates, samples).ravel()
            thresholds = contents.decider(fmr).thresholds
        return lambda fmr: Decider(thresholds, fmr).verify(scores, probes[0].advice)

    def weigh_search(self, probes: Sequence[Probe], fmr: float) -> Callable[[float], Identification]:
        """Like `weigh_claim`, for this FMR and lower ones."""
        with self._vault.reading(current=True) as contents:
            decider, among = contents.decider(fmr), contents.state.samples * len(probes)
            templates, threshold = _templates(contents, probes), decider.threshold(among)
            catalogue = self._index.refresh(contents)
            searches = [search(contents, catalogue, template, threshold) for template in templates]
        people = [sample.person for found, _ in searches for sample in found]
        scores = np.concatenate([scores for _, scores in searches])
        return lambda fmr: Decider(decider.thresholds, fmr).identify(people, scores, among, probes[0].advice)

    def vet(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Side | None:
        """Raise for a sample that matches someone else, or not the person. The caller holds the write lock.

        Returns:
            The side of a second hand that is new.
        """
        aside = contents.samples_aside()
        known = [sample for sample in contents.samples_of(person) if sample not in aside]
        linked = link(contents, [*contents.templates(known), *(sample.template for sample in new)])
        threshold = contents.decider(DUPLICATE_FMR).threshold(len(new) * contents.state.samples)
        catalogue = self._index.refresh(contents)
        for pool in sorted(_pools([at - len(known) for at in group if at >= len(known)] for group in linked)):
            others, scores = search_others(contents, catalogue, [new[at].template for at in pool], person)
            for at, row in zip(pool, scores, strict=True):
                if (row >= threshold).any():
                    raise duplicate(contents, new[at], person, others[row.argmax()].person)
        return check_one_person(contents, person, known, new, linked)

    def settle(self) -> None:
        """Do what a run of enrolments has put off, which is nothing."""

    def prepare(self, fmr: float) -> None:
        """Do what the next `identify` would wait for, and raise if it could not decide."""
        with self._vault.reading(current=True) as contents:
            self._index.refresh(contents)
            contents.decider(fmr).threshold(contents.state.samples)


def duplicate(contents: Contents, sample: NewSample, person: str, other: str) -> DuplicateError:
    return DuplicateError(
        f"{sample.photo}: this {contents.pipeline.modality} is enrolled already, as "
        f"'{other}'. Use that name, or add --force to enrol it as '{person}' too."
    )


def _pools(groups: Iterable[list[int]]) -> Iterator[list[int]]:
    """Split each group into parts that are searched for together: single photos, or `POOLED` and a few."""
    for group in groups:
        parts = len(group) // POOLED or len(group)
        yield from (group[part::parts] for part in range(parts))


def _templates(contents: Contents, probes: Sequence[Probe]) -> list[Any]:
    return [contents.pipeline.examine(probe).template for probe in probes]
