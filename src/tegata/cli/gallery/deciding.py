"""The commands that ask a gallery whom a photo shows."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Exit

import tegata
from tegata._support.defaults import DEFAULT_FMR
from tegata._support.parallel import map_on_cores
from tegata.cli import options
from tegata.cli.gallery.arguments import Person, without_strays
from tegata.cli.terminal import Status, note, say, say_json, say_result
from tegata.errors import GalleryError, ModelError, PhotoError, TegataError, UndecidedError, abridged

if TYPE_CHECKING:
    from tegata.gallery import Identification, Probe
    from tegata.liveness import Evidence


def verify(
    person: Person,
    photo: Annotated[str, Argument(metavar="PHOTO", help="The photo to check.")],
    fmr: options.Fmr = DEFAULT_FMR,
    live: options.Live = False,
    location: options.Location = None,
    key: options.KeyFile = None,
    modality: options.GalleryModality = None,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    calibration: options.Calibration = None,
    as_json: options.Json = False,
) -> None:
    """Tell whether a photo shows an enrolled person.

    Exit status: 0 match, 1 no match, 2 error.
    """
    with tegata.Gallery(
        location, key, modality=modality, cropped=cropped or None, matcher=matcher, calibration=calibration
    ) as gallery:
        decision = gallery.verify(person, photo, fmr=fmr, live=live)
    say_result(decision.summary(), str(decision), as_json)
    raise Exit(Status.DONE if decision else Status.NO_MATCH)


def identify(
    photos: Annotated[list[str], Argument(metavar="PHOTO...", help="Each gets an answer.")],
    fmr: options.Fmr = DEFAULT_FMR,
    live: options.Live = False,
    location: options.Location = None,
    key: options.KeyFile = None,
    modality: options.GalleryModality = None,
    cropped: options.Cropped = False,
    matcher: options.Matcher = None,
    calibration: options.Calibration = None,
    as_json: options.Json = False,
) -> None:
    """Tell whom each photo shows, if anybody.

    Exit status, the highest over the photos: 0 someone, 1 nobody, 2 error.
    """
    answers: list[dict[str, Any]] = []
    photos = without_strays(photos)
    with tegata.Gallery(
        location, key, modality=modality, cropped=cropped or None, matcher=matcher, calibration=calibration
    ) as gallery:
        probes = map_on_cores(lambda photo: _examine(gallery, photo, live), photos)
        for photo, probe in zip(photos, probes, strict=True):
            if isinstance(probe, str):
                note(f"Failed: {photo}: {probe}")
                answers.append(
                    {"photo": photo, "person": None, "score": None, "threshold": None, "error": probe}
                )
                continue
            found = gallery.identify(probe, fmr=fmr)
            answers.append({"photo": photo, **found.summary()})
            if not as_json:
                say(f"{abridged(photo)}: {_describe_identification(found)}")
    if as_json:
        say_json(answers)
    raise Exit(max(map(_status_of, answers)))


def _examine(gallery: "tegata.Gallery", photo: str, live: bool) -> "Probe | Evidence | str":
    """Return the probe, or why this photo is of no use."""
    try:
        return gallery.examine(photo, live=live)
    except (GalleryError, ModelError, UndecidedError):  # No photo is to blame.
        raise
    except TegataError as error:
        return error.reason if isinstance(error, PhotoError) else str(error)


def _status_of(answer: dict[str, Any]) -> Status:
    if "error" in answer:
        return Status.ERROR
    return Status.NO_MATCH if answer["person"] is None else Status.DONE


def _describe_identification(found: "Identification") -> str:
    if found.live is False:
        return f"nobody, as no life was shown{found.remark()}"
    if found.score is None:
        return "nobody, as the gallery is empty"
    line = f"{found.person or 'nobody'} (score {found.score:.4g}, threshold {found.threshold:.4g})"
    return line + (f"; also matches {', '.join(found.others)}" if found.others else found.remark())
