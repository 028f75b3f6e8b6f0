"""The gallery as its users see it."""

import io
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any, Self, Unpack

import numpy as np
import platformdirs

from tegata._support.defaults import DEFAULT_FMR, HIGHEST_FMR
from tegata._support.files import PathLike
from tegata._support.parallel import Progress, map_on_cores, no_progress
from tegata.errors import DuplicateError, GalleryError, ModelError, PhotoError, TegataError
from tegata.gallery import attempts
from tegata.gallery.contents import Contents
from tegata.gallery.judging import SampleJudge
from tegata.gallery.learning import ModelJudge
from tegata.gallery.names import checked_name
from tegata.gallery.records import NewSample
from tegata.gallery.results import Enrolment, EnrolmentFailure, FolderEnrolment, Member
from tegata.gallery.vault import Vault
from tegata.images import Photo
from tegata.images.labels import label_photos
from tegata.keys import KeyLike
from tegata.matching import MatcherOptions, check_option_names
from tegata.matching.protocols import Learns
from tegata.pipeline import Decision, Identification, Pipeline, Probe
from tegata.scrambling.recognition import first_scrambling

GALLERY_VARIABLE = "TEGATA_GALLERY"
MAX_SAMPLES = 1000
"""For one person."""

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

    def enroll(self, person: str, photos: Photo | Iterable[Photo], *, force: bool = False) -> Enrolment:
        """Add photos to a person, new or known: all of them or none. One they have already adds nothing.

        Args:
            person: Any text. Names are compared in Unicode's NFC.
            photos: One photo or several, of either hand.
            force: Enrol even a photo that matches someone else, or whose quality is doubtful.

        Raises:
            PhotoError: One of the photos cannot be used, or is too poor to enrol.
            DuplicateError: One of them matches someone else.
        """
        several = isinstance(photos, Iterable) and not isinstance(photos, _SINGLE)
        listed: Any = photos if several else [photos]
        person, listed = checked_name(person), list(islice(listed, MAX_SAMPLES + 1))
        _check_count(person, len(listed))
        pipeline = self._pipeline_for(listed)
        return self._enroll(person, pipeline, self._make_samples(listed, pipeline, force), force)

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

    def examine(self, photo: Photo | Probe) -> Probe:
        """Find a photo's region, or raise a `PhotoError` with advice."""
        return photo if isinstance(photo, Probe) else self.pipeline().examine(photo)

    def verify(self, person: str, photo: Photo | Probe, *, fmr: float = DEFAULT_FMR) -> Decision:
        """Decide whether a photo shows this person.

        Args:
            fmr: The chance that one attempt by a stranger succeeds, however many samples the person has.

        Raises:
            PhotoError: The photo cannot be used.
            UnknownPersonError: Nobody has this name.
        """
        return self._judge.verify(checked_name(person), self.examine(photo), fmr)

    def identify(self, photo: Photo | Probe, *, fmr: float = DEFAULT_FMR) -> Identification:
        """Tell whom a photo shows, if anybody.

        Args:
            fmr: The chance that a stranger is taken for anyone, however large the gallery is.
        """
        return self._judge.identify(self.examine(photo), fmr)

    def people(self) -> list[Member]:
        """Return who is enrolled, sorted by name."""
        with self.vault.reading() as contents:
            counts = Counter(sample.person for sample in contents.all_samples() + contents.samples_aside())
        return [Member(*each) for each in sorted(counts.items())]

    def remove(self, person: str) -> Member:
        """Erase a person's samples and their part in any model, or raise `UnknownPersonError`."""
        person = checked_name(person)
        with self.vault.writing() as contents:
            attempts.clear(contents, attempts.Subject("person", person))
            return Member(person, contents.remove(person))

    def rekey(self, new_key_file: PathLike) -> None:
        """Make a new key in a file that does not exist yet, and seal everything under it in one step."""
        self.vault.rekey(new_key_file)

    @cached_property
    def _judge(self) -> Judge:
        return (ModelJudge if isinstance(self.pipeline().matcher, Learns) else SampleJudge)(self.vault)

    def _make_samples(
        self, photos: Iterable[Photo], pipeline: Pipeline, force: bool
    ) -> Iterator[NewSample | TegataError]:
        """Yield each photo's sample, or the reason why it has none, in order and on all cores."""

        def attempt(photo: Photo) -> NewSample | TegataError:
            try:
                if (probe := pipeline.examine(photo)).advice and not force:
                    raise PhotoError(probe.advice, probe.region.name)
                return NewSample.of(probe)
            except TegataError as error:
                return error

        return map_on_cores(attempt, photos)

    def _enroll(
        self, person: str, pipeline: Pipeline, outcomes: Iterable[NewSample | TegataError], force: bool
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
            return _admit(contents, person, samples, None if force else judge)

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
