"""The commands that work on a gallery."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit, Option

import tegata
from tegata.cli import options
from tegata.cli.terminal import Status, note, progress_bars, say, say_json, say_table
from tegata.defaults import DEFAULT_FMR
from tegata.errors import GalleryError, PhotoError, TegataError
from tegata.parallel import map_on_cores

if TYPE_CHECKING:
    from tegata.gallery import Enrolment, FolderEnrolment, Identification, Probe

_STRAYS = frozenset({"thumbs.db", "ehthumbs.db", "desktop.ini", ".ds_store"})

Location = Annotated[
    str | None,
    Option(
        "--gallery",
        metavar="PATH_OR_URL",
        help="A file or a postgresql:// URL. The default is $TEGATA_GALLERY, or a file in your data folder.",
    ),
]
KeyFile = Annotated[
    Path | None,
    Option(
        "--key",
        metavar="FILE",
        help="The gallery's key. The default is $TEGATA_KEY_FILE, or a file in your config folder.",
    ),
]
Modality = Annotated[
    str | None,
    Option("--modality", metavar="NAME", help="palm (the default) or face. A gallery remembers it."),
]
Person = Annotated[str, Argument(metavar="PERSON", help="The name, as enrolled.")]


def enroll(
    person: Annotated[str | None, Argument(metavar="PERSON", help="Any name, new or known.")] = None,
    photos: Annotated[list[str] | None, Argument(metavar="PHOTO...", help="Of either hand.")] = None,
    folder: Annotated[
        Path | None, Option("--from", metavar="FOLDER", help="Enrol each subfolder as one person instead.")
    ] = None,
    identity: Annotated[
        str | None, Option(metavar="REGEX", help="With --from: name people by this expression's groups.")
    ] = None,
    force: Annotated[bool, Option("--force", help="Enrol even a photo that matches someone else.")] = False,
    location: Location = None,
    key: KeyFile = None,
    modality: Modality = None,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    kernel: options.Kernel = None,
    components: options.Components = None,
    lighting: options.Lighting = None,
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
        modality=modality,
        cropped=cropped or None,
        matcher=matcher,
        kernel=kernel,
        components=components,
        lighting=lighting,
    ) as gallery:
        if folder is None:
            enrolment = gallery.enroll(person or "", _without_strays(photos or []), force=force)
            _report(enrolment, _describe_enrolment(enrolment), as_json)
            return
        with progress_bars() as progress:
            result = gallery.enroll_folder(folder, identity=identity, force=force, progress=progress)
    _report_folder(result, as_json)


def verify(
    person: Person,
    photo: Annotated[Path, Argument(metavar="PHOTO", help="The photo to check.")],
    fmr: options.Fmr = DEFAULT_FMR,
    location: Location = None,
    key: KeyFile = None,
    modality: Modality = None,
    cropped: options.Cropped = False,
    as_json: options.Json = False,
) -> None:
    """Tell whether a photo shows an enrolled person.

    Exit status: 0 match, 1 no match, 2 error.
    """
    with tegata.Gallery(location, key, modality=modality, cropped=cropped or None) as gallery:
        decision = gallery.verify(person, photo, fmr=fmr)
    _report(decision, str(decision), as_json)
    raise Exit(Status.DONE if decision else Status.NO_MATCH)


def identify(
    photos: Annotated[list[str], Argument(metavar="PHOTO...", help="Each gets an answer.")],
    fmr: options.Fmr = DEFAULT_FMR,
    location: Location = None,
    key: KeyFile = None,
    modality: Modality = None,
    cropped: options.Cropped = False,
    as_json: options.Json = False,
) -> None:
    """Tell whom each photo shows, if anybody.

    Exit status, the highest over the photos: 0 someone, 1 nobody, 2 error.
    """
    answers: list[dict[str, Any]] = []
    photos = _without_strays(photos)
    with tegata.Gallery(location, key, modality=modality, cropped=cropped or None) as gallery:
        probes = map_on_cores(lambda photo: _examine(gallery, photo), photos)
        for photo, probe in zip(photos, probes, strict=True):
            if isinstance(probe, str):
                note(f"Failed: {photo}: {probe}")
                answers.append(
                    {"photo": photo, "person": None, "score": None, "threshold": None, "error": probe}
                )
                continue
            found = gallery.identify(probe, fmr=fmr)
            answers.append({"photo": photo, **asdict(found)})
            if not as_json:
                say(f"{photo}: {_describe_identification(found)}")
    if as_json:
        say_json(answers)
    raise Exit(max(map(_status_of, answers)))


def list_people(location: Location = None, key: KeyFile = None, as_json: options.Json = False) -> None:
    """Show who is enrolled."""
    with tegata.Gallery(location, key) as gallery:
        people = gallery.people()
    if as_json:
        say_json(people)
    elif people:
        say_table([("Person", "Samples"), *((each.person, f"{each.samples:,}") for each in people)])
    else:
        say("Nobody is enrolled.")


def remove(
    person: Person, location: Location = None, key: KeyFile = None, as_json: options.Json = False
) -> None:
    """Erase a person from a gallery."""
    with tegata.Gallery(location, key) as gallery:
        removed = gallery.remove(person)
    _report(removed, f"Removed {removed.person} and their {_samples(removed.samples)}", as_json)


def rekey(
    new_key_file: Annotated[Path, Argument(metavar="NEW_KEY_FILE", help="A file that does not exist yet.")],
    location: Location = None,
    key: KeyFile = None,
    as_json: options.Json = False,
) -> None:
    """Make a new key, and seal the whole gallery under it."""
    with tegata.Gallery(location, key) as gallery:
        gallery.rekey(new_key_file)
    _report({"key": str(new_key_file)}, f"The gallery is now sealed under {new_key_file}", as_json)
    note("Back up the new key. The old one opens only the backups made before now.")


COMMANDS: dict[str, Callable[..., None]] = {
    "enroll": enroll,
    "verify": verify,
    "identify": identify,
    "list": list_people,
    "remove": remove,
    "rekey": rekey,
}


def _check_arguments(person: str, photos: Sequence[str]) -> None:
    """Catch a forgotten name, which would enrol someone under a photo's path, and a folder for a photo."""
    from tegata.images import SUFFIXES

    if Path(person).suffix.lower() in SUFFIXES and os.path.isfile(person) and person not in photos:  # noqa: PTH113
        raise TegataError(f"{person}: this is a photo, not a name. Give the person's name before the photos.")
    for folder in filter(os.path.isdir, photos):
        raise TegataError(f"{folder}: a folder. Name its photos, or use --from for a folder of people.")


def _without_strays(paths: Sequence[str]) -> list[str]:
    """Drop the files that `folder/*` brings along and nobody takes for photos, unless there is no other."""
    from tegata.scrambling.recognition import HEADER_SUFFIX

    def is_stray(name: str) -> bool:
        return name in _STRAYS or name.endswith(HEADER_SUFFIX)

    return [path for path in paths if not is_stray(Path(path).name.lower())] or list(paths)


def _report(result: object, line: str, as_json: bool) -> None:
    if as_json:
        say_json(result)
    else:
        say(line)


def _report_folder(result: "FolderEnrolment", as_json: bool) -> None:
    for refusal in result.failed:
        note(f"Failed: {refusal.person}: {refusal.reason}" if refusal.person else f"Failed: {refusal.reason}")
    people, added = len(result.enrolled), sum(enrolment.added for enrolment in result.enrolled)
    line = f"Enrolled {people:,} {'person' if people == 1 else 'people'}, adding {_samples(added)}"
    _report(result, line + (f"; {len(result.failed):,} failed" if result.failed else ""), as_json)
    if result.failed:
        raise Exit(Status.ERROR)


def _examine(gallery: "tegata.Gallery", photo: str) -> "Probe | str":
    """Return the probe, or why this photo is of no use."""
    try:
        return gallery.examine(photo)
    except GalleryError:
        raise
    except TegataError as error:
        return error.reason if isinstance(error, PhotoError) else str(error)


def _status_of(answer: dict[str, Any]) -> Status:
    if "error" in answer:
        return Status.ERROR
    return Status.NO_MATCH if answer["person"] is None else Status.DONE


def _describe_enrolment(enrolment: "Enrolment") -> str:
    if not enrolment.added:
        return f"Nothing new: {enrolment.person} has these photos already"
    return f"Enrolled {enrolment.person}: {_samples(enrolment.added)} added, {enrolment.samples:,} in all"


def _describe_identification(found: "Identification") -> str:
    if found.score is None:
        return "nobody, as the gallery is empty"
    line = f"{found.person or 'nobody'} (score {found.score:.4g}, threshold {found.threshold:.4g})"
    return line + (f"; also matches {', '.join(found.others)}" if found.others else "")


def _samples(count: int) -> str:
    return f"{count:,} sample{'s' * (count != 1)}"
