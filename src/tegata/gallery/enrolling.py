"""Put people into a gallery: one at a time, or a folder's in batches, under the same checks."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from tegata._support.parallel import Progress, map_on_cores
from tegata.errors import GalleryError, ModelError, PhotoError, TegataError, UndecidedError
from tegata.gallery.contents import Contents
from tegata.gallery.events import Event, EventLog
from tegata.gallery.judges import Judge, judge_of
from tegata.gallery.names import checked_name, new_name
from tegata.gallery.records import Applicant, NewSample
from tegata.gallery.results import Enrolment, EnrolmentFailure, FolderEnrolment
from tegata.gallery.surveys import Survey
from tegata.gallery.traces import Trace, forget
from tegata.gallery.vault import Vault
from tegata.images import Photo
from tegata.images.labels import LabelledPhoto
from tegata.pipeline import Pipeline, Probe
from tegata.scrambling.recognition import first_scrambling

MAX_SAMPLES = 1000
"""For one person."""

BATCH = 256
"""Photos of a folder that are made ready before their people are stored together."""

_TURN = 1.0  # seconds after which a batch gives up the write lock
_GIVING_WAY = 0.11  # seconds between two turns at most; a writer that waits for SQLite tries every 0.1


def check_count(person: str, samples: int) -> None:
    if not samples:
        raise TegataError(f"There is no photo of '{person}' to enrol. Give one or more.")
    if samples > MAX_SAMPLES:
        raise TegataError(f"'{person}' would have more than {MAX_SAMPLES:,} samples. Enrol fewer photos.")


def choose_pipeline(vault: Vault, photos: Sequence[Photo]) -> Pipeline:
    """Return the gallery's, or while it has no sample the one that suits these photos."""
    if not vault.exists():
        pipeline = Pipeline.choose(photos, calibration=vault.brought.calibration, **vault.choices)
        judge_of(pipeline).require_thresholds(pipeline)
        return pipeline
    with vault.reading() as contents:
        if contents.state.samples:
            return contents.pipeline
    pipeline = contents.pipeline.like(*first_scrambling(photos))
    vault.check_choices(pipeline.settings)
    return pipeline


@dataclass
class Enroller:
    """One call's enrolments.

    Attributes:
        judge: Gives the gallery's, once that exists.
    """

    vault: Vault
    judge: Callable[[], Judge]
    pipeline: Pipeline
    force: bool
    terminal: str | None = None
    _next_turn: float = 0
    _surveys: dict[str, Survey] = field(default_factory=dict)
    _stamp: str = ""  # The surveys hold for as long as the gallery has this one.

    def enroll(self, person: str, photos: Iterable[Photo | Probe]) -> Enrolment:
        applicant = self._apply(person, map_on_cores(self._make_sample, photos))
        self._survey([applicant])
        with self._writing() as (contents, judge):
            return self._admit(contents, judge, applicant)

    def enroll_all(self, photos: Sequence[LabelledPhoto], progress: Progress) -> FolderEnrolment:
        """Each is checked against all who came before, whether in the same batch or not."""
        people: dict[str, list[Photo]] = defaultdict(list)
        for photo in photos:
            people[photo.label].append(photo.path)
        wanted = (photo for own in people.values() if len(own) <= MAX_SAMPLES for photo in own)
        outcomes = map_on_cores(self._make_sample, wanted)
        result, ready = FolderEnrolment([], []), 0
        waiting: deque[tuple[str, Applicant]] = deque()
        for done, (label, own) in enumerate(people.items()):
            progress("People", done, len(people))
            with _reporting(label, result):
                check_count(label, len(own))
                made = list(islice(outcomes, len(own)))
                waiting.append((label, self._apply(checked_name(label), made)))
                ready += len(own)
            if waiting and (ready >= BATCH or done == len(people) - 1):
                self._survey([applicant for _, applicant in waiting])
                while waiting:
                    self._take_turn(waiting, result)
                ready = 0
        order = {label: at for at, label in enumerate(people)}
        result.failed.sort(key=lambda failure: order[failure.person or ""])
        return result

    def _survey(self, applicants: Sequence[Applicant]) -> None:
        if self.force:
            return
        with self.vault.reading() as contents:
            is_stale = contents.is_stale
        if is_stale:
            self.vault.rebuild()
        self._stamp, self._surveys = self.judge().survey(self.pipeline, applicants)

    def _take_turn(self, waiting: deque[tuple[str, Applicant]], result: FolderEnrolment) -> None:
        """Store some of those who wait in one transaction. One who is refused has changed nothing in it."""
        time.sleep(max(self._next_turn - time.monotonic(), 0))
        with self._writing() as (contents, judge):
            start = time.monotonic()
            while waiting and time.monotonic() - start <= _TURN:
                label, applicant = waiting.popleft()
                with _reporting(label, result):
                    result.enrolled.append(self._admit(contents, judge, applicant))
        self._next_turn = (now := time.monotonic()) + min((now - start) / 2, _GIVING_WAY)

    def _make_sample(self, photo: Photo | Probe) -> NewSample | TegataError:
        try:
            if (probe := self.pipeline.examine(photo)).advice and not self.force:
                raise PhotoError(probe.advice, probe.region.name)
            return NewSample.of(probe)
        except TegataError as error:
            return error

    def _apply(self, person: str, outcomes: Iterable[NewSample | TegataError]) -> Applicant:
        samples = []
        for outcome in outcomes:
            if isinstance(outcome, TegataError):
                raise outcome
            samples.append(outcome)
        if not self.vault.exists():  # Only now, so that a refused photo fixes no settings.
            new_name(person)
            self.vault.create(self.pipeline)
        return Applicant(person, samples)

    @contextmanager
    def _writing(self) -> Iterator[tuple[Contents, Judge]]:
        judge = self.judge()
        with self.vault.writing(current=True) as contents, contents.rows.gathering():
            contents.adopt(self.pipeline)
            if contents.state.stamp != self._stamp:
                self._surveys = {}
            yield contents, judge
        self._stamp = contents.state.stamp

    def _admit(self, contents: Contents, judge: Judge, applicant: Applicant) -> Enrolment:
        """Add the samples that the person lacks."""
        person, other_hand = contents.resolve(applicant.person), None
        if not (known := contents.samples_of(person)):
            new_name(person)
        if new := applicant.beyond(known):
            check_count(person, len(known) + len(new))
            other_hand = None if self.force else judge.vet(contents, person, new, self._surveys.get(person))
            contents.add({person: new})
            if not known:  # Failures under the name are not the newcomer's.
                forget(contents, Trace("attempts", "person", person))
            EventLog(contents).append(Event(kind="enroll", person=person, terminal=self.terminal))
        return Enrolment(person, len(known) + len(new), len(new), other_hand)


@contextmanager
def _reporting(label: str, result: FolderEnrolment) -> Iterator[None]:
    """Note why a person cannot be enrolled, unless the cause would stop everyone."""
    try:
        yield
    except (GalleryError, ModelError, UndecidedError):
        raise
    except TegataError as error:
        result.failed.append(EnrolmentFailure(label, str(error)))
