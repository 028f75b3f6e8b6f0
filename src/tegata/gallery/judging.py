"""How a gallery gets the scores that its `Decider` needs, where they come from its samples one by one."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from tegata._support.defaults import DEFAULT_FMR
from tegata._support.sides import Side
from tegata.errors import DuplicateError, TwinsError
from tegata.gallery.contents import Contents
from tegata.gallery.index import Index
from tegata.gallery.own_photos import check_one_person
from tegata.gallery.records import Applicant, NewSample
from tegata.gallery.search import OvertakenError, Search, templates_later
from tegata.gallery.surveys import Request, Survey, survey_ahead
from tegata.gallery.vault import Vault
from tegata.pipeline import Decider, Decision, Identification, Pipeline, Probe
from tegata.pipeline.scoring import score_templates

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
            pipeline, templates = contents.pipeline, _templates(contents, probes)
            contents.require_samples(person := contents.resolve(person))
            fetched, thresholds = contents.fetch(contents.usable_of(person)), contents.decider(fmr).thresholds
        taken, references = fetched()
        if not taken:
            raise contents.unsuited(person)
        scores = score_templates(pipeline.matcher, templates, references, pipeline.deciding_score).ravel()
        return lambda fmr: Decider(thresholds, fmr).verify(scores, probes[0].advice)

    def weigh_search(self, probes: Sequence[Probe], fmr: float) -> Callable[[float], Identification]:
        """Like `weigh_claim`, for this FMR and lower ones."""
        while True:
            with self._index.reading(self._vault) as (contents, catalogue):
                decider, among = contents.decider(fmr), contents.state.samples * len(probes)
            templates, threshold = _templates(contents, probes), decider.threshold(among)
            search = Search(contents.pipeline, catalogue, templates_later(self._vault, contents))
            with suppress(OvertakenError):
                searches = [search.matches(template, threshold) for template in templates]
                break
        people = [sample.person for found, _ in searches for sample in found]
        scores = np.concatenate([scores for _, scores in searches])
        return lambda fmr: Decider(decider.thresholds, fmr).identify(people, scores, among, probes[0].advice)

    def survey(self, pipeline: Pipeline, applicants: Sequence[Applicant]) -> tuple[str, dict[str, Survey]]:
        """Do most of the work of `vet` ahead. Return the stamp of the state, and the surveys by name."""
        with self._index.reading(self._vault) as (contents, catalogue):
            contents.adopt(pipeline)
            requests = []
            for applicant in applicants:
                with suppress(TwinsError):
                    person = contents.resolve(applicant.person)
                    if new := applicant.beyond(contents.samples_of(person)):
                        request = Request.of(contents, person, new)
                        requests.append((request, request.rows(contents, catalogue)))
        try:
            surveys = survey_ahead(
                Search(pipeline, catalogue, templates_later(self._vault, contents)), requests
            )
        except OvertakenError:
            surveys = []
        return contents.state.stamp, {each.request.person: each for each in surveys}

    def vet(
        self, contents: Contents, person: str, new: list[NewSample], survey: Survey | None
    ) -> Side | None:
        """Raise for a sample that matches someone else, or not the person. The caller holds the write lock.

        Args:
            survey: One made ahead, if nobody but the caller has changed the people since.

        Returns:
            The side of a second hand that is new.
        """
        request = Request.of(contents, person, new)
        threshold = contents.decider(DUPLICATE_FMR).threshold(len(new) * contents.state.samples)
        if not (survey and survey.holds(contents, request, threshold)):
            search = Search(contents.pipeline, self._index.refresh(contents), contents.templates)
            survey = Survey.of(search, request, request.rows(contents, search.catalogue))
        if match := survey.match(threshold):
            raise duplicate(contents, match.sample, person, match.other.person)
        return check_one_person(contents, person, request.known, new, survey.linked)

    def settle(self) -> None:
        """Do what a run of enrolments has put off, which is nothing."""

    def prepare(self, fmr: float) -> None:
        """Do what the next `identify` would wait for, and raise if it could not decide."""
        with self._index.reading(self._vault) as (contents, _):
            contents.decider(fmr).threshold(contents.state.samples)


def duplicate(contents: Contents, sample: NewSample, person: str, other: str) -> DuplicateError:
    return DuplicateError(
        f"{sample.photo}: this {contents.pipeline.modality} is enrolled already, as "
        f"'{other}'. Use that name, or add --force to enrol it as '{person}' too."
    )


def _templates(contents: Contents, probes: Sequence[Probe]) -> list[Any]:
    return [contents.pipeline.examine(probe).template for probe in probes]
