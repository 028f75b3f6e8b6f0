"""Turn the options of `evaluate` into photos and a protocol, and refuse early what cannot work."""

from collections.abc import Sequence
from pathlib import Path

from tegata._support.files import PathLike, check_outputs, file_id
from tegata.errors import TegataError
from tegata.evaluation.protocols import AllPairs, PairingProtocol, ProbeSet, RandomEnrolment
from tegata.images.folders import Failure
from tegata.images.labels import LabelledFolder, LabelledPhoto, label_photos
from tegata.matching.protocols import Matcher


def plan_run(
    folder: PathLike,
    probes: PathLike | None,
    enroll: int | None,
    seed: int,
    identity: str | None,
) -> tuple[LabelledFolder, PairingProtocol]:
    """Find all the photos, and the protocol that the options ask for."""
    if probes is not None and enroll is not None:
        raise TegataError("--probes and --enroll are different protocols. Give one of them.")
    found = label_photos(folder, identity)
    if probes is None:
        return found, AllPairs() if enroll is None else RandomEnrolment(enroll, seed)
    presented = label_photos(probes, identity)
    references = {file_id(photo.path) for photo in found.photos} - {None}
    for photo in presented.photos:
        if file_id(photo.path) in references:
            raise TegataError(
                f"{photo.path}: this probe is in {folder} too, and would be compared with itself. "
                "Keep the two folders apart, or leave out --probes."
            )
    both = LabelledFolder(found.photos + presented.photos, found.unlabelled + presented.unlabelled)
    return both, ProbeSet(frozenset(photo.path for photo in presented.photos))


def require_pairs(
    folder: PathLike,
    protocol: PairingProtocol,
    matcher: Matcher,
    photos: Sequence[LabelledPhoto],
    failed: Sequence[Failure],
) -> None:
    """Raise unless the photos give both kinds of pair."""
    if not protocol.count_genuine(matcher, photos):
        lack = f"there is no genuine pair. An evaluation needs {protocol.genuine_needs}."
    elif len({photo.label for photo in photos}) < 2:
        lack = (
            f"all photos are of the identity '{photos[0].label}'. An evaluation needs two or more identities."
        )
    else:
        return
    if failed:
        total = len(photos) + len(failed)
        lack += f" {len(failed)} of {total} photos failed, such as {failed[0].path}: {failed[0].reason}"
    raise TegataError(f"{folder}: {lack}")


def require_outputs(found: LabelledFolder, outputs: Sequence[PathLike]) -> None:
    """Refuse now what would otherwise lose a photo or a key, or fail when all the work is done."""
    photos: list[PathLike] = [photo.path for photo in found.photos]
    check_outputs(outputs, inputs=[*photos, *(failure.path for failure in found.unlabelled)])
    places = [Path(output).resolve() for output in outputs]
    if len(set(places)) < len(places):
        raise TegataError(f"{outputs[0]}: both --scores and --report name this file. Give each its own.")
