"""How a gallery gets the scores that its `Decider` needs, where they come from its samples one by one."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tegata.gallery.contents import Contents
from tegata.gallery.records import NewSample
from tegata.gallery.search import Index, score_samples
from tegata.gallery.vault import Vault
from tegata.pipeline import Decider, Decision, Identification, Probe

DUPLICATE_FMR = 1e-5
"""How often an honest enrolment may be refused as someone else's."""

Duplicate: TypeAlias = tuple[NewSample, str]  # and whom it matches


class SampleJudge:
    """Decides for a matcher with a calibration. Threads share it. Names are in NFC."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._index = Index()

    def weigh_claim(self, person: str, probes: Sequence[Probe], fmr: float) -> Callable[[float], Decision]:
        """Score some views of one palm or face, which share the FMR. Return what decides at any FMR."""
        with self._vault.reading() as contents:
            templates, samples = (
                _templates(contents, probes),
                contents.require_usable(contents.resolve(person)),
            )
            scores = np.concatenate([score_samples(contents, each, samples) for each in templates])
            thresholds = contents.decider(fmr).thresholds
        return lambda fmr: Decider(thresholds, fmr).verify(scores, probes[0].advice)

    def weigh_search(self, probes: Sequence[Probe], fmr: float) -> Callable[[float], Identification]:
        """Like `weigh_claim`, for this FMR and lower ones."""
        with self._vault.reading(current=True) as contents:
            decider, among = contents.decider(fmr), contents.state.samples * len(probes)
            templates, threshold = _templates(contents, probes), decider.threshold(among)
            searches = [self._index.search(contents, template, threshold) for template in templates]
        people = [sample.person for found, _ in searches for sample in found]
        scores = np.concatenate([scores for _, scores in searches])
        return lambda fmr: Decider(decider.thresholds, fmr).identify(people, scores, among, probes[0].advice)

    def find_duplicate(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Duplicate | None:
        """Look for someone else whom a new sample matches. The caller holds the write lock."""
        threshold = contents.decider(DUPLICATE_FMR).threshold(len(new) * contents.state.samples)
        for sample in new:
            samples, scores = self._index.search(contents, sample.template, threshold, without=person)
            if (scores >= threshold).any():
                return sample, samples[scores.argmax()].person
        return None

    def prepare(self, fmr: float) -> None:
        """Do what the next `identify` would wait for, and raise if it could not decide."""
        with self._vault.reading(current=True) as contents:
            self._index.refresh(contents)
            contents.decider(fmr).threshold(contents.state.samples)


def _templates(contents: Contents, probes: Sequence[Probe]) -> list[Any]:
    return [contents.pipeline.examine(probe).template for probe in probes]
