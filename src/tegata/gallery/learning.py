"""The judge for a matcher that `Learns` its model and its thresholds from the enrolled people."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import cast

from tegata._support.arrays import Floats
from tegata._support.defaults import HIGHEST_FMR
from tegata._support.sides import Side
from tegata.errors import StoreError, TegataError
from tegata.gallery.contents import MODEL, Contents
from tegata.gallery.index import Index
from tegata.gallery.judging import duplicate
from tegata.gallery.records import Applicant, NewSample
from tegata.gallery.surveys import Survey
from tegata.gallery.vault import Vault
from tegata.matching.protocols import Learns, References, Thresholds
from tegata.pipeline import Decider, Decision, Identification, Pipeline, Probe
from tegata.pipeline.decider import check_fmr
from tegata.pipeline.scoring import score_references


class ModelJudge:
    """Like `SampleJudge`. It fits when a decision needs it, so that a run of enrolments costs one fit.

    The result is sealed in the note `MODEL`, which any change of people deletes.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._learning = threading.Lock()  # Never asked for inside a transaction.
        self._learnt: dict[str, tuple[References, Thresholds]] = {}  # One at most, by the stamp of its state.
        self._index = Index()

    @staticmethod
    def require_thresholds(pipeline: Pipeline) -> None:
        """Any pipeline will do, since they are learnt."""

    def weigh_claim(self, person: str, probes: Sequence[Probe], fmr: float) -> Callable[[float], Decision]:
        """Only the first probe is scored, since learnt thresholds seldom reach a share of the FMR."""
        with self._vault.reading() as contents:
            person = contents.resolve(person)
        model, thresholds = self._learn(fmr, probes[0], person)
        if person not in model.labels:
            raise contents.unsuited(person)
        column = model.labels.index(person)
        scores = _score(probes[0], model[column : column + 1])
        return lambda fmr: Decider(thresholds, fmr).verify(scores, probes[0].advice)

    def weigh_search(self, probes: Sequence[Probe], fmr: float) -> Callable[[float], Identification]:
        model, thresholds = self._learn(fmr, probes[0])
        scores = _score(probes[0], model)
        return lambda fmr: Decider(thresholds, fmr).identify(
            model.labels, scores, len(scores), probes[0].advice
        )

    def survey(self, pipeline: Pipeline, applicants: Sequence[Applicant]) -> tuple[str, dict[str, Survey]]:
        """Only the index is loaded ahead."""
        with self._index.reading(self._vault) as (contents, _):
            return contents.state.stamp, {}

    def vet(
        self, contents: Contents, person: str, new: list[NewSample], survey: Survey | None
    ) -> Side | None:
        """Refuse only the very same photo. At the FMRs in reach, a likeness would turn honest people away."""
        arriving = {sample.digest: sample for sample in new}
        for known in self._index.with_digests(contents, arriving):
            raise duplicate(contents, arriving[known.digest], person, known.person)
        return None

    def settle(self) -> None:
        with suppress(TegataError):  # The enrolments stand. Whoever asks for a decision is told why.
            self.prepare(HIGHEST_FMR)

    def prepare(self, fmr: float) -> None:
        model, thresholds = self._learn(fmr)
        Decider(thresholds, fmr).threshold(len(model.labels))

    def _learn(
        self, fmr: float, probe: Probe | None = None, claimed: str | None = None
    ) -> tuple[References, Thresholds]:
        """Return what the present people teach. A question that they cannot answer starts no fit.

        Args:
            claimed: Who is to be verified, or None to identify.
        """
        check_fmr(fmr)
        with self._learning:
            with self._vault.reading(current=True) as contents:
                stamp, matcher = contents.state.stamp, contents.pipeline.matcher
                learner = cast(Learns, matcher)
                if probe:
                    contents.pipeline.examine(probe)
                if stamp not in self._learnt:
                    saved = None if contents.is_stale else contents.note(MODEL)
                    self._learnt = {stamp: learner.load_model(saved)} if saved else {}
                if (
                    claimed is not None
                    and contents.require_samples(claimed)
                    and not contents.usable_of(claimed)
                ):
                    raise contents.unsuited(claimed)
                if self._learnt:
                    return self._learnt[stamp]
                # Shelves are in an order that depends on the key, which must not show in a score.
                samples = sorted(contents.shelves.everyone(), key=lambda sample: sample.person)
                count = len({sample.person for sample in samples})
                learner.require_evidence(count, fmr, identifying=claimed is None)
                fetched = contents.fetch(samples)
            samples, stacked = fetched()
            people, templates = [sample.person for sample in samples], list(stacked)
            learnt = matcher.references(templates, people), learner.learn_thresholds(templates, people)
            self._learnt = {stamp: learnt}
            # A full disk stops no decision, and a model is stored only beside the templates that it fits.
            with suppress(StoreError), self._vault.writing() as contents:
                if contents.state.stamp == stamp and not contents.is_stale:
                    contents.set_note(MODEL, learner.save_model(*learnt))
            return learnt


def _score(probe: Probe, model: References) -> Floats:
    pipeline = probe.pipeline
    return score_references(pipeline.matcher, [probe.template], model, [pipeline.deciding_score]).ravel()
