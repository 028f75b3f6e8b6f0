"""How a gallery decides: what it asks of a judge, and the judge for matchers with a calibration."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

from tegata.comparison.decision import Decision
from tegata.gallery.contents import Contents
from tegata.gallery.records import NewSample
from tegata.gallery.results import Identification
from tegata.gallery.search import Index, score_samples
from tegata.gallery.settings import Settings
from tegata.gallery.vault import Vault
from tegata.matching.thresholds import find_threshold, require_threshold

DUPLICATE_FMR = 1e-5
"""How often an honest enrolment may be refused as someone else's, as far as the calibration reaches."""


class Duplicate(NamedTuple):
    """Which of the new templates matches whom."""

    position: int
    person: str


class Judge(Protocol):
    """Decides on templates. It is made from a `Vault`, and shared between threads. Names are in NFC."""

    def verify(self, person: str, probe: Any, fmr: float) -> Decision:
        """Decide, or raise `UnknownPersonError`."""

    def identify(self, probe: Any, fmr: float) -> Identification: ...

    def find_duplicate(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Duplicate | None:
        """Look for someone else whom a new template matches. The caller holds the write lock."""

    def prepare(self) -> None:
        """Do what the next decision would have to. It is called after a folder, outside any transaction."""


class CalibratedJudge:
    """Takes the best score over samples. They share the FMR, so that more of them give a stranger no help."""

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._index = Index()

    def verify(self, person: str, probe: Any, fmr: float) -> Decision:
        with self._vault.reading() as contents:
            samples = contents.require_usable(person)
            threshold = _threshold(contents.settings, fmr, len(samples))
            return Decision.from_score(score_samples(contents, probe, samples).max(), threshold, fmr)

    def identify(self, probe: Any, fmr: float) -> Identification:
        with self._vault.reading(current=True) as contents:
            threshold = _threshold(contents.settings, fmr, max(contents.state.samples, 1))
            samples, scores = self._index.search(contents, probe, threshold)
        if not samples:
            return Identification(None, None, threshold)
        return Identification.from_scores([sample.person for sample in samples], scores, threshold)

    def find_duplicate(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Duplicate | None:
        threshold = _duplicate_threshold(contents.settings, len(new) * contents.state.samples)
        for position, sample in enumerate(new):
            samples, scores = self._index.search(contents, sample.template, threshold, without=person)
            if (scores >= threshold).any():
                return Duplicate(position, samples[scores.argmax()].person)
        return None

    def prepare(self) -> None:
        """Nothing is learnt."""


def _threshold(settings: Settings, fmr: float, attempts: int) -> float:
    return require_threshold(settings.matcher, settings.score_name, settings.modality, fmr, attempts)


def _duplicate_threshold(settings: Settings, attempts: int) -> float:
    while attempts > 1:
        found = find_threshold(
            settings.matcher, settings.score_name, settings.modality, DUPLICATE_FMR, attempts
        )
        if found is not None:
            return found
        attempts //= 2
    return _threshold(settings, DUPLICATE_FMR, 1)
