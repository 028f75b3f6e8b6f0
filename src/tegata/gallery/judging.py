"""How a gallery gets the scores that its `Decider` needs, where they come from its samples one by one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import TypeAlias

from tegata.errors import UndecidedError
from tegata.gallery.contents import Contents
from tegata.gallery.records import NewSample
from tegata.gallery.search import Index, score_samples
from tegata.gallery.vault import Vault
from tegata.pipeline import Decider, Decision, Identification, Probe

DUPLICATE_FMR = 1e-5
"""How often an honest enrolment may be refused as someone else's, as far as the calibration reaches."""

Duplicate: TypeAlias = tuple[NewSample, str]  # and whom it matches


class SampleJudge:
    """Decides for a matcher with a calibration. Threads share it. Names are in NFC."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._index = Index()

    def verify(self, person: str, probe: Probe, fmr: float) -> Decision:
        with self._vault.reading() as contents:
            template, samples = contents.template_of(probe), contents.require_usable(person)
            return contents.decider(fmr).verify(score_samples(contents, template, samples), probe.advice)

    def identify(self, probe: Probe, fmr: float) -> Identification:
        with self._vault.reading(current=True) as contents:
            decider, among = contents.decider(fmr), contents.state.samples
            found, scores = self._index.search(
                contents, contents.template_of(probe), decider.threshold(among)
            )
        return decider.identify([sample.person for sample in found], scores, among, probe.advice)

    def find_duplicate(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Duplicate | None:
        """Look for someone else whom a new sample matches. The caller holds the write lock."""
        threshold = _strictest(contents.decider(DUPLICATE_FMR), len(new) * contents.state.samples)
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


def _strictest(decider: Decider, samples: int) -> float:
    while samples > 1:
        with suppress(UndecidedError):
            return decider.threshold(samples)
        samples //= 2
    return decider.threshold()
