"""The gallery as its users see it."""

import io
import os
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from itertools import islice
from typing import Any, Self, TypeAlias, TypeVar, Unpack

import numpy as np
import platformdirs

from tegata._support.defaults import DEFAULT_FMR, HIGHEST_FMR
from tegata._support.files import PathLike
from tegata._support.parallel import Progress, map_on_cores, no_progress
from tegata.errors import DuplicateError, GalleryError, ModelError, PhotoError, TegataError
from tegata.gallery.contents import Contents
from tegata.gallery.events import Event, EventLog, parse_time
from tegata.gallery.judging import SampleJudge
from tegata.gallery.learning import ModelJudge
from tegata.gallery.names import checked_name
from tegata.gallery.records import NewSample
from tegata.gallery.results import Enrolment, EnrolmentFailure, FolderEnrolment, Member
from tegata.gallery.traces import Trace, forget
from tegata.gallery.vault import Vault
from tegata.images import Photo
from tegata.images.labels import label_photos
from tegata.keys import KeyLike
from tegata.liveness import Evidence, watch_frames
from tegata.matching import MatcherOptions, check_option_names
from tegata.matching.protocols import Learns
from tegata.pipeline import Decision, Identification, Pipeline, Probe
from tegata.scrambling.recognition import first_scrambling

GALLERY_VARIABLE = "TEGATA_GALLERY"
MAX_SAMPLES = 1000
"""For one person."""

Shown: TypeAlias = Photo | Probe | Evidence
"""What a decision is made on: a photo, or what was made of one or of a stream of frames."""

Answer = TypeVar("Answer", Decision, Identification)
Judge = SampleJudge | ModelJudge
_SINGLE = str | bytes | bytearray | memoryview | io.IOBase | np.ndarray  # iterable, but not over photos


class Gallery:
    """The enrolled people of one modality and one matcher, sealed in SQLite or PostgreSQL.

    Threads may share one `Gallery`, and processes one database. Each call sees all that was acknowledged
    before it. The first enrolment makes the gallery and its key, and fixes the settings below. Later they
    can be left out, and to contradict one is an error.

    Args:
        location: A file or a postgresql:// URL. The default is $TEGATA_GALLERY, or else a file in the
            user's data folder.
        key: The key file. The default is $TEGATA_KEY_FILE, or else one in the user's config folder.
        modality: What the photos show.
        cropped: The photos are regions already.
        matcher: "poc", "sift", "embedding" or "eigenface". The default is that of `evaluate`.
        options: The matcher's own: see `MatcherOptions`.

    Raises:
        GalleryError: From any method, if the gallery or its key cannot be used. Its kinds are `StoreError`,
            which may pass, and `TamperingError`.
    """

    def __init__(
        self,
        location: PathLike | None = None,
        key: KeyLike | None = None,
        *,
        modality: str | None = None,
        cropped: bool | None = None,
        matcher: str | None = None,
        **options: Unpack[MatcherOptions],
    ) -> None:
        if location is None:
            default = platformdirs.user_data_path("tegata", appauthor=False) / "gallery.db"
            location = os.environ.get(GALLERY_VARIABLE) or default
        check_option_names(options)
        self.vault = Vault(location, key, dict(options, modality=modality, cropped=cropped, matcher=matcher))
        self.name = self.vault.name
        try:
            if self.vault.exists():
                with self.vault.reading():
                    pass
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        """Drop the connections. Nothing is left to be saved."""
        self.vault.close()

    def create(self) -> None:
        """Make the gallery now, with nobody in it, unless it exists."""
        if not self.vault.exists():
            pipeline = self._pipeline_for([])
            pipeline.warm()  # A model that cannot be had must fix no settings.
            self.vault.create(pipeline)

    def pipeline(self) -> Pipeline:
        """Return how the gallery reads and matches photos. Once it has a sample, that never changes."""
        with self.vault.reading() as contents:
            return contents.pipeline

    def warm(self, fmr: float = DEFAULT_FMR) -> None:
        """Do now what the first decision would wait for. It raises if `identify` could not decide."""
        self.pipeline().warm()
        self._judge.prepare(fmr)

    def enroll(
        self,
        person: str,
        photos: Photo | Iterable[Photo | Probe],
        *,
        force: bool = False,
        terminal: str | None = None,
    ) -> Enrolment:
        """Add photos to a person, new or known: all of them or none. One they have already adds nothing.

        Args:
            person: Any text. Names are compared in Unicode's NFC.
            photos: One photo or several, of either hand.
            force: Enrol even a photo that matches someone else, or whose quality is doubtful.
            terminal: Who asks, for the event.

        Raises:
            PhotoError: One of the photos cannot be used, or is too poor to enrol.
            DuplicateError: One of them matches someone else.
        """
        several = isinstance(photos, Iterable) and not isinstance(photos, _SINGLE)
        listed: Any = photos if several else [photos]
        person, listed = checked_name(person), list(islice(listed, MAX_SAMPLES + 1))
        _check_count(person, len(listed))
        pipeline = self._pipeline_for([each for each in listed if not isinstance(each, Probe)])
        return self._enroll(person, pipeline, self._make_samples(listed, pipeline, force), force, terminal)

    def enroll_folder(
        self,
        folder: PathLike,
        *,
        identity: str | None = None,
        force: bool = False,
        progress: Progress = no_progress,
    ) -> FolderEnrolment:
        """Enrol each person of a labelled folder. One who cannot be enrolled does not stop the rest.

        Args:
            identity: A regular expression that labels the photos, as in `evaluate`.
        """
        labelled = label_photos(folder, identity)
        people: dict[str, list[Photo]] = defaultdict(list)
        for photo in labelled.photos:
            people[photo.label].append(photo.path)
        pipeline = self._pipeline_for([photo.path for photo in labelled.photos])
        failed = [EnrolmentFailure(None, f"{each.path}: {each.reason}") for each in labelled.unlabelled]
        result = FolderEnrolment([], failed)
        wanted = (photo for photos in people.values() if len(photos) <= MAX_SAMPLES for photo in photos)
        outcomes = self._make_samples(wanted, pipeline, force)  # Runs ahead, while a person is stored.
        for done, (person, photos) in enumerate(people.items()):
            progress("People", done, len(people))
            try:
                _check_count(person, len(photos))
                own = list(islice(outcomes, len(photos)))
                result.enrolled.append(self._enroll(checked_name(person), pipeline, own, force))
            except (GalleryError, ModelError):
                raise
            except TegataError as error:
                result.failed.append(EnrolmentFailure(person, str(error)))
        if result.enrolled and isinstance(self._judge, ModelJudge):
            with suppress(
                TegataError
            ):  # The enrolment stands. Whoever asks for a decision is told the cause.
                self._judge.prepare(HIGHEST_FMR)
        return result

    def examine(self, photo: Shown | Iterable[Photo], *, live: bool = False) -> Probe | Evidence:
        """Find a photo's region, or with `live` look for life in frames. A `PhotoError` gives advice."""
        given: Any = photo
        if not isinstance(given, Evidence if live else Probe | Evidence):
            given = watch_frames(self.pipeline(), given) if live else self.pipeline().examine(given)
        if isinstance(given, Evidence) and not given.probes:
            raise PhotoError(given.advice, os.fspath(photo) if isinstance(photo, str | os.PathLike) else None)
        return given

    def verify(
        self, person: str, photo: Shown | Iterable[Photo], *, fmr: float = DEFAULT_FMR, live: bool = False
    ) -> Decision:
        """Decide whether a photo shows this person.

        Args:
            fmr: The chance that one attempt by a stranger succeeds, however many samples the person has.
            live: Take frames in place of the photo: a video file, a folder, or a sequence of photos. They
                match only if they show life too, and share the FMR.

        Raises:
            PhotoError: The photo cannot be used, or none of the frames.
            UnknownPersonError: Nobody has this name.
        """
        return self.weigh_claim(person, self.examine(photo, live=live), fmr)(fmr)

    def identify(
        self, photo: Shown | Iterable[Photo], *, fmr: float = DEFAULT_FMR, live: bool = False
    ) -> Identification:
        """Tell whom a photo shows, if anybody.

        Args:
            fmr: The chance that a stranger is taken for anyone, however large the gallery is.
            live: As in `verify`.
        """
        return self.weigh_search(self.examine(photo, live=live), fmr)(fmr)

    def weigh_claim(self, person: str, shown: Probe | Evidence, fmr: float) -> Callable[[float], Decision]:
        """Do the work of `verify`, and return what then decides, at this FMR or a lower one."""
        return _heeding(shown, self._judge.weigh_claim(checked_name(person), _probes(shown), fmr), fmr)

    def weigh_search(self, shown: Probe | Evidence, fmr: float) -> Callable[[float], Identification]:
        """The same for `identify`."""
        return _heeding(shown, self._judge.weigh_search(_probes(shown), fmr), fmr)

    def events(
        self, *, since: datetime | str | None = None, person: str | None = None, limit: int | None = None
    ) -> list[Event]:
        """Return the server's decisions, and all enrolments and removals, oldest first.

        Args:
            since: The earliest time. Text is in ISO 8601, and a time without an offset is local.
            person: Only this person's.
            limit: Only the newest so many.
        """
        if limit is not None and limit < 1:
            raise TegataError(f"A limit of {limit} shows nothing. Give 1 or more.")
        earliest = None if since is None else parse_time(str(since))
        with self.vault.reading() as contents:
            return EventLog(contents).read(earliest, None if person is None else checked_name(person), limit)

    def keep_events(self, days: int) -> None:
        """Set how long events are kept, and delete those that are older."""
        with self.vault.writing() as contents:
            EventLog(contents).keep_for(days)

    def people(self) -> list[Member]:
        """Return who is enrolled, sorted by name."""
        with self.vault.reading() as contents:
            counts = Counter(sample.person for sample in contents.all_samples() + contents.samples_aside())
        return [Member(*each) for each in sorted(counts.items())]

    def remove(self, person: str, *, terminal: str | None = None) -> Member:
        """Erase a person's samples, events and part in any model, or raise `UnknownPersonError`."""
        person = checked_name(person)
        with self.vault.writing() as contents:
            removed, log = Member(person, contents.remove(person)), EventLog(contents)
            forget(contents, Trace("attempts", "person", person), Trace("streams", "person", person))
            log.erase(person)
            log.append(Event(kind="remove", terminal=terminal))
            return removed

    def rekey(self, new_key_file: PathLike) -> None:
        """Make a new key in a file that does not exist yet, and seal everything under it in one step."""
        self.vault.rekey(new_key_file)

    @cached_property
    def _judge(self) -> Judge:
        return (ModelJudge if isinstance(self.pipeline().matcher, Learns) else SampleJudge)(self.vault)

    def _make_samples(
        self, photos: Iterable[Photo | Probe], pipeline: Pipeline, force: bool
    ) -> Iterator[NewSample | TegataError]:
        """Yield each photo's sample, or the reason why it has none, in order and on all cores."""

        def attempt(photo: Photo | Probe) -> NewSample | TegataError:
            try:
                if (probe := pipeline.examine(photo)).advice and not force:
                    raise PhotoError(probe.advice, probe.region.name)
                return NewSample.of(probe)
            except TegataError as error:
                return error

        return map_on_cores(attempt, photos)

    def _enroll(
        self,
        person: str,
        pipeline: Pipeline,
        outcomes: Iterable[NewSample | TegataError],
        force: bool,
        terminal: str | None = None,
    ) -> Enrolment:
        samples = []
        for outcome in outcomes:
            if isinstance(outcome, TegataError):
                raise outcome
            samples.append(outcome)
        if not self.vault.exists():  # Only now, so that a refused photo fixes no settings.
            self.vault.create(pipeline)
        judge = self._judge
        with self.vault.writing(current=True) as contents:
            contents.adopt(pipeline)
            enrolment = _admit(contents, person, samples, None if force else judge)
            if enrolment.added == enrolment.samples:  # Failures under the name are not the newcomer's.
                forget(contents, Trace("attempts", "person", person))
            if enrolment.added:
                EventLog(contents).append(Event(kind="enroll", person=person, terminal=terminal))
            return enrolment

    def _pipeline_for(self, photos: Sequence[Photo]) -> Pipeline:
        if not self.vault.exists():
            pipeline = Pipeline.choose(photos, **self.vault.choices)
            if not isinstance(pipeline.matcher, Learns):  # Refuse to make a gallery that could never decide.
                pipeline.decider(DEFAULT_FMR).threshold()
            return pipeline
        with self.vault.reading() as contents:
            if contents.state.samples:
                return contents.pipeline
        pipeline = contents.pipeline.like(*first_scrambling(photos))
        self.vault.check_choices(pipeline.settings)
        return pipeline


def _probes(shown: Probe | Evidence) -> Sequence[Probe]:
    return shown.probes if isinstance(shown, Evidence) else [shown]


def _heeding(
    shown: Probe | Evidence, decide: Callable[[float], Answer], fmr: float
) -> Callable[[float], Answer]:
    """Make decisions say whether life was shown, and accept nobody where it was not."""
    decide(fmr)  # It raises now if it cannot.
    if not isinstance(shown, Evidence):
        return decide
    if shown.live:
        return lambda fmr: replace(decide(fmr), live=True)
    return lambda fmr: decide(fmr).refused(live=False, advice=shown.advice)


def _admit(contents: Contents, person: str, samples: Sequence[NewSample], judge: Judge | None) -> Enrolment:
    """Add the samples that the person lacks, unless the judge knows one of them as someone else's."""
    known = {sample.digest for sample in contents.samples_of(person)}
    new = list({sample.digest: sample for sample in samples if sample.digest not in known}.values())
    if new:
        _check_count(person, len(known) + len(new))
        if judge and (found := judge.find_duplicate(contents, person, new)):
            raise DuplicateError(
                f"{found[0].photo}: this {contents.pipeline.modality} is enrolled already, as "
                f"'{found[1]}'. Use that name, or add --force to enrol it as '{person}' too."
            )
        contents.add({person: new})
    return Enrolment(person, len(known) + len(new), len(new))


def _check_count(person: str, samples: int) -> None:
    if not samples:
        raise TegataError(f"There is no photo of '{person}' to enrol. Give one or more.")
    if samples > MAX_SAMPLES:
        raise TegataError(f"'{person}' would have more than {MAX_SAMPLES:,} samples. Enrol fewer photos.")
