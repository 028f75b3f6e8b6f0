"""The gallery as its users see it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import replace
from datetime import datetime
from functools import cached_property, partial
from itertools import islice, starmap
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, Unpack

from tegata._support.defaults import DEFAULT_FMR
from tegata._support.files import PathLike, check_outputs
from tegata._support.memory import collector_paused
from tegata._support.parallel import Progress, no_progress
from tegata.errors import TegataError
from tegata.gallery import backup, people
from tegata.gallery.brought import Brought, kept_calibration
from tegata.gallery.events import Event, EventLog, parse_time
from tegata.gallery.names import checked_name
from tegata.gallery.results import (
    Backup,
    Dossier,
    Enrolment,
    EnrolmentFailure,
    FolderEnrolment,
    Member,
    Restoration,
)
from tegata.gallery.vault import Vault
from tegata.keys import KeyLike

if TYPE_CHECKING:
    from tegata.gallery.judges import Judge
    from tegata.gallery.shown import Shown
    from tegata.images import Photo
    from tegata.liveness import Evidence
    from tegata.matching import MatcherLike, MatcherOptions
    from tegata.pipeline import Decision, Identification, Pipeline, Probe, Template
    from tegata.pipeline.own_calibration import CalibrationLike, OwnCalibration


class Gallery:
    """The enrolled people of one modality and one matcher, sealed in SQLite or PostgreSQL.

    Threads may share one `Gallery`, and processes one database. Each call sees all that was acknowledged
    before it. The first enrolment makes the gallery and its key, and fixes the settings below. Later they
    can be left out, and to contradict one is an error.

    Args:
        location: A file or a postgresql:// URL. The default is $TEGATA_GALLERY, or else a file in the
            user's data folder.
        key: The key file. The default is $TEGATA_KEY_FILE, or else one in the user's config folder.
        create: Let the first enrolment make a new gallery even though the key that is named exists already.
            Otherwise that is taken for a wrong location.
        modality: What the photos show.
        cropped: The photos are regions already.
        matcher: "poc", "sift", "embedding", "eigenface", or your own, as in `compare`. One that is no
            entry point must be passed whenever photos are to be matched.
        calibration: What `calibrate` returned or wrote. The gallery keeps it at the next enrolment.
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
        create: bool = False,
        modality: str | None = None,
        cropped: bool | None = None,
        matcher: MatcherLike | None = None,
        calibration: CalibrationLike | None = None,
        **options: Unpack[MatcherOptions],
    ) -> None:
        if options:
            from tegata.matching import check_option_names

            check_option_names(options)
        self.vault = Vault(
            location,
            key,
            dict(options, modality=modality, cropped=cropped, matcher=matcher),
            create,
            calibration,
        )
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

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle where the gallery and its key file are, so that another process opens them for itself."""
        return partial(type(self), **self.vault.arguments()), ()

    @property
    def whereabouts(self) -> tuple[str, KeyLike | None]:
        """The location as it holds in any folder, and the key if one was named."""
        return self.vault.store.address, self.vault.keyring.named

    def close(self) -> None:
        """Drop the connections. Nothing is left to be saved."""
        self.vault.close()

    def create(self) -> None:
        """Make the gallery now, with nobody in it, unless it exists. It keeps any calibration given."""
        from tegata.gallery.enrolling import choose_pipeline

        if not self.vault.exists():
            pipeline = choose_pipeline(self.vault, [])
            pipeline.warm()  # A model that cannot be had must fix no settings.
            self.vault.create(pipeline)
        self._keep_given_calibration()

    def calibration(self) -> OwnCalibration | None:
        """Return the calibration that the gallery keeps, if any."""
        with self.vault.reading() as contents:
            return kept_calibration(contents.state, self.name)

    def keep_calibration(self, calibration: CalibrationLike | None) -> None:
        """From now on decide by this calibration in every process, or with None by the matcher's own."""
        from tegata.gallery.judges import judge_of

        brought = Brought.of(self.vault.brought.matcher, calibration)
        with self.vault.writing() as contents:
            contents.state.calibration = brought.calibration.document() if brought.calibration else None
            pipeline = brought.pipeline(contents.state, self.name)
            judge_of(pipeline).require_thresholds(pipeline)
        self.vault.brought = replace(brought, calibration=None)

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
        photos: Photo | Template | Iterable[Photo | Template | Probe],
        *,
        force: bool = False,
        terminal: str | None = None,
    ) -> Enrolment:
        """Add photos to a person, new or known: all of them or none. One they have already adds nothing.

        Args:
            person: Any text. Names that read alike, such as Ann and ann, are one person.
            photos: One photo or `Template`, or several, of either hand.
            force: Enrol even a photo that matches someone else or not the person's others, or is poor.
            terminal: Who asks, for the event.

        Raises:
            PhotoError: One of the photos cannot be used, or is too poor to enrol.
            DuplicateError: One of them matches someone else.
            MismatchError: One of them would be a second face, or a second palm of one side.
        """
        from tegata.gallery.enrolling import MAX_SAMPLES, Enroller, check_count, choose_pipeline
        from tegata.images import is_several
        from tegata.pipeline import Probe

        listed: Any = photos if is_several(photos) else [photos]
        person, listed = checked_name(person), list(islice(listed, MAX_SAMPLES + 1))
        check_count(person, len(listed))
        pipeline = choose_pipeline(self.vault, [each for each in listed if not isinstance(each, Probe)])
        enrolment = Enroller(self.vault, lambda: self._judge, pipeline, force, terminal).enroll(
            person, listed
        )
        self._keep_given_calibration()
        return enrolment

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
        from tegata.gallery.enrolling import Enroller, choose_pipeline
        from tegata.images.labels import label_photos

        labelled = label_photos(folder, identity)
        pipeline = choose_pipeline(self.vault, [photo.path for photo in labelled.photos])
        result = Enroller(self.vault, lambda: self._judge, pipeline, force).enroll_all(
            labelled.photos, progress
        )
        result.failed[:0] = (
            EnrolmentFailure(None, f"{each.path}: {each.reason}") for each in labelled.unlabelled
        )
        if result.enrolled:
            self._keep_given_calibration()
            self._judge.settle()
        return result

    def examine(self, photo: Shown | Iterable[Photo], *, live: bool = False) -> Probe | Evidence:
        """Find a photo's region, or with `live` look for life in frames. A `PhotoError` gives advice."""
        from tegata.gallery.shown import examine

        return examine(self.pipeline, photo, live)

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
        from tegata.gallery.shown import weigh

        return weigh(partial(self._judge.weigh_claim, checked_name(person)), shown, fmr)

    def weigh_search(self, shown: Probe | Evidence, fmr: float) -> Callable[[float], Identification]:
        """The same for `identify`."""
        from tegata.gallery.shown import weigh

        return weigh(self._judge.weigh_search, shown, fmr)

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
            name = None if person is None else contents.resolve(checked_name(person))
            return EventLog(contents).read(earliest, name, limit)

    def keep_events(self, days: int) -> None:
        """Set how long events are kept, and delete those that are older."""
        with self.vault.writing() as contents:
            EventLog(contents).keep_for(days)

    def people(self) -> list[Member]:
        """Return who is enrolled, sorted by name."""
        with collector_paused():
            with self.vault.reading() as contents:
                owners = contents.owners()
            return list(starmap(Member, Counter(sorted(owners)).items()))

    def knows(self, person: str) -> bool:
        """Tell whether someone of this name is enrolled."""
        with self.vault.reading() as contents:
            return bool(contents.spellings(checked_name(person)))

    def show(self, person: str, *, out: PathLike | None = None) -> Dossier:
        """Return all that is held on a person. With `out`, write each sample's crop there, as ID.png."""
        from tegata.images import write_image

        with self.vault.reading() as contents:
            held = people.show(contents, contents.resolve(checked_name(person)))
        crops = {Path(out, f"{each.id}.png"): each.crop for each in held.samples} if out is not None else {}
        check_outputs(crops)
        for path, crop in crops.items():
            write_image(path, crop)
        return held

    def rename(self, person: str, name: str, *, terminal: str | None = None) -> Member:
        """Give a person a name that nobody else has, in their events too."""
        with self.vault.writing() as contents:
            return people.rename(
                contents, contents.resolve(checked_name(person)), checked_name(name), terminal
            )

    def remove(self, person: str, *, sample: str | None = None, terminal: str | None = None) -> Member:
        """Erase the sample with this id, or all, and tell how many that were.

        With their last sample go a person's events and their part in any model.
        """
        with self.vault.writing() as contents:
            return people.remove(contents, contents.resolve(checked_name(person)), sample, terminal)

    def backup(self, file: PathLike) -> Backup:
        """Copy the sealed gallery into a new file, or over an earlier backup, and read it back."""
        return backup.back_up(self.vault, file)

    @staticmethod
    def restore(
        file: PathLike, location: PathLike | None = None, key: KeyLike | None = None, *, force: bool = False
    ) -> Restoration:
        """Make the gallery at `location` from a backup. With `force` it replaces one, even a broken one."""
        with closing(Vault(location, key, {})) as vault:
            return backup.restore(vault, file, force)

    def rekey(self, new_key_file: PathLike) -> None:
        """Make a new key in a file that does not exist yet, and seal everything under it in one step."""
        self.vault.rekey(new_key_file)

    @cached_property
    def _judge(self) -> Judge:
        from tegata.gallery.judges import judge_of

        return judge_of(self.pipeline())(self.vault)

    def _keep_given_calibration(self) -> None:
        if given := self.vault.brought.calibration:
            self.keep_calibration(given)
