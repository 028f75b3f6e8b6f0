"""The command that puts people into a gallery."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

import tegata
from tegata.cli import options
from tegata.cli.gallery.arguments import without_strays
from tegata.cli.terminal import Status, counted, note, progress_bars, say_result
from tegata.errors import TegataError

if TYPE_CHECKING:
    from tegata.gallery import Enrolment, FolderEnrolment


def enroll(
    person: Annotated[str | None, Argument(metavar="PERSON", help="Any name, new or known.")] = None,
    photos: Annotated[list[str] | None, Argument(metavar="PHOTO...", help="Of either hand.")] = None,
    folder: Annotated[
        Path | None, Option("--from", metavar="FOLDER", help="Enrol each subfolder as one person instead.")
    ] = None,
    identity: Annotated[
        str | None, Option(metavar="REGEX", help="With --from: name people by this expression's groups.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Enrol even a poor photo, or someone else's.")] = False,
    location: options.Location = None,
    key: options.KeyFile = None,
    create: options.Create = False,
    modality: options.GalleryModality = None,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    kernel: options.Kernel = None,
    components: options.Components = None,
    lighting: options.Lighting = None,
    calibration: options.KeptCalibration = None,
    as_json: options.Json = False,
) -> None:
    """Add a person's photos to a gallery, all or none.

    The first enrolment makes the gallery and its key, and fixes --modality, --cropped and the matcher.
    """
    if (folder is None and (not photos or identity)) or (folder is not None and person is not None):
        raise TegataError("Give either PERSON and one or more photos, or --from FOLDER with any --identity.")
    if person and photos:
        _check_arguments(person, photos)
    with tegata.Gallery(
        location,
        key,
        create=create,
        modality=modality,
        cropped=cropped or None,
        matcher=matcher,
        kernel=kernel,
        components=components,
        lighting=lighting,
        calibration=calibration,
    ) as gallery:
        if folder is None:
            enrolment = gallery.enroll(person or "", without_strays(photos or []), force=force)
            say_result(enrolment.summary(), _describe_enrolment(enrolment), as_json)
            return
        with progress_bars() as progress:
            result = gallery.enroll_folder(folder, identity=identity, force=force, progress=progress)
    _report_folder(result, as_json)


def _check_arguments(person: str, photos: Sequence[str]) -> None:
    """Catch a forgotten name, which would enrol someone under a photo's path, and a folder for a photo."""
    from tegata.images import SUFFIXES

    if Path(person).suffix.lower() in SUFFIXES and os.path.isfile(person) and person not in photos:  # noqa: PTH113
        raise TegataError(f"{person}: this is a photo, not a name. Give the person's name before the photos.")
    for folder in filter(os.path.isdir, photos):
        raise TegataError(f"{folder}: a folder. Name its photos, or use --from for a folder of people.")


def _report_folder(result: "FolderEnrolment", as_json: bool) -> None:
    for failure in result.failed:
        note(f"Failed: {failure.person}: {failure.reason}" if failure.person else f"Failed: {failure.reason}")
    for enrolment in result.enrolled:
        if enrolment.other_hand:
            note(f"{enrolment.person}{_second_hand(enrolment)}")
    people, added = len(result.enrolled), sum(enrolment.added for enrolment in result.enrolled)
    line = f"Enrolled {counted(people, 'person', 'people')}, adding {counted(added, 'sample')}"
    say_result(result, line + (f"; {len(result.failed):,} failed" if result.failed else ""), as_json)
    if result.failed:
        raise Exit(Status.ERROR)


def _second_hand(enrolment: "Enrolment") -> str:
    side = enrolment.other_hand
    return f": a first photo of the {side} hand is among them, so check that it is theirs" if side else ""


def _describe_enrolment(enrolment: "Enrolment") -> str:
    if not enrolment.added:
        return f"Nothing new: {enrolment.person} has these photos already"
    added = counted(enrolment.added, "sample")
    return (
        f"Enrolled {enrolment.person}: {added} added, {enrolment.samples:,} in all{_second_hand(enrolment)}"
    )
