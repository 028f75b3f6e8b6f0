"""How a gallery gets the scores that its `Decider` needs, where they come from its samples one by one."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple, Protocol

from tegata.errors import UndecidedError
from tegata.gallery.contents import Contents
from tegata.gallery.records import NewSample
from tegata.gallery.search import Index, score_samples
from tegata.gallery.vault import Vault
from tegata.pipeline import Decider, Decision, Identification, Probe

DUPLICATE_FMR = 1e-5
"""How often an honest enrolment may be refused as someone else's, as far as the calibration reaches."""


class Duplicate(NamedTuple):
    """Which of the new templates matches whom."""

    position: int
    person: str


class Judge(Protocol):
    """Decides on probes. It is made from a `Vault`, and shared between threads. Names are in NFC."""

    def verify(self, person: str, probe: Probe, fmr: float) -> Decision: ...

    def identify(self, probe: Probe, fmr: float) -> Identification: ...

    def find_duplicate(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Duplicate | None:
        """Look for someone else whom a new template matches. The caller holds the write lock."""

    def prepare(self, fmr: float) -> None:
        """Do what the next `identify` would wait for, and raise if it could not decide."""


class SampleJudge:
    """The `Judge` for a matcher with a calibration."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._index = Index()

    def verify(self, person: str, probe: Probe, fmr: float) -> Decision:
        with self._vault.reading() as contents:
            template, samples = contents.template_of(probe), contents.require_usable(person)
            return contents.pipeline.decider(fmr).verify(score_samples(contents, template, samples))

    def identify(self, probe: Probe, fmr: float) -> Identification:
        with self._vault.reading(current=True) as contents:
            decider, among = contents.pipeline.decider(fmr), contents.state.samples
            found, scores = self._index.search(
                contents, contents.template_of(probe), decider.threshold(among)
            )
        return decider.identify([sample.person for sample in found], scores, among)

    def find_duplicate(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Duplicate | None:
        threshold = _strictest(contents.pipeline.decider(DUPLICATE_FMR), len(new) * contents.state.samples)
        for position, sample in enumerate(new):
            samples, scores = self._index.search(contents, sample.template, threshold, without=person)
            if (scores >= threshold).any():
                return Duplicate(position, samples[scores.argmax()].person)
        return None

    def prepare(self, fmr: float) -> None:
        with self._vault.reading(current=True) as contents:
            self._index.refresh(contents)
            contents.pipeline.decider(fmr).threshold(contents.state.samples)


def _strictest(decider: Decider, samples: int) -> float:
    while samples > 1:
        with suppress(UndecidedError):
            return decider.threshold(samples)
        samples //= 2
    return decider.threshold()
