"""Turn the options of `evaluate` into photos and a protocol, and refuse early what cannot work."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self, TypeAlias

from tegata._support.files import PathLike, check_outputs, file_id
from tegata.errors import TegataError
from tegata.evaluation.listed import ListedPairs
from tegata.evaluation.pair_list import read_pair_list
from tegata.evaluation.protocols import AllPairs, PairingProtocol, ProbeSet, RandomEnrolment
from tegata.evaluation.sources import Sources, common_folder
from tegata.images import file_of
from tegata.images.folders import Failure
from tegata.images.labels import LabelledFolder, LabelledPhoto, label_list, label_photos
from tegata.matching.protocols import Learns, Matcher
from tegata.pipeline.pipeline import Comparable

Photos: TypeAlias = PathLike | Iterable[Comparable]
"""A folder, or the photos themselves, or their templates."""


@dataclass(frozen=True, eq=False)
class Plan:
    """All the photos, and how they are to be paired. `title` is what messages call them."""

    title: str
    photos: list[LabelledPhoto]
    unlabelled: list[Failure]
    protocol: PairingProtocol
    sources: Sources

    def suited_to(self, matchers: Sequence[Matcher]) -> Self:
        """A matcher that learns scores whole identities. So must those beside it, to have the same pairs."""
        protocol, learners = self.protocol, [each for each in matchers if isinstance(each, Learns)]
        if learners and isinstance(protocol, AllPairs | ListedPairs):
            raise TegataError(
                f"The matcher {learners[0].name} learns from enrolled photos. Give --enroll or --probes."
            )
        if 0 < len(learners) < len(matchers) and isinstance(protocol, ProbeSet) and not protocol.enrolment:
            return replace(self, protocol=replace(protocol, enrolment=RandomEnrolment(len(self.photos))))
        return self

    def require_pairs(
        self,
        matcher: Matcher,
        photos: Sequence[LabelledPhoto],
        refused: Sequence[Failure] = (),
        hint: str = "",
    ) -> None:
        """Raise unless these of the photos give both kinds of pair."""
        if not self.protocol.count_genuine(matcher, photos):
            lack = f"there is no genuine pair. An evaluation needs {self.protocol.genuine_needs}."
        elif len({photo.label for photo in photos}) < 2:
            lack = (
                f"all photos are of the identity '{photos[0].label}'. "
                "An evaluation needs two or more identities."
            )
        else:
            return
        if failed := [*self.unlabelled, *refused]:
            total = len(photos) + len(failed)
            lack += f" {len(failed)} of {total} photos failed, such as {failed[0].path}: {failed[0].reason}"
        raise TegataError(f"{self.title}: {lack} {hint}".strip())

    def require_outputs(self, outputs: Sequence[PathLike], others: Sequence[object]) -> None:
        """Refuse now what would otherwise lose an input or a key, or fail when all the work is done."""
        inputs = [*(each.photo for each in self.photos), *(each.path for each in self.unlabelled), *others]
        check_outputs(outputs, inputs=filter(None, map(file_of, inputs)))
        places = [Path(output).resolve() for output in outputs]
        if len(set(places)) < len(places):
            raise TegataError(f"{outputs[0]}: both --scores and --report name this file. Give each its own.")


def folder_of(photos: Photos | None) -> str | None:
    """Return the folder, if that is what was given."""
    return os.fspath(photos) if isinstance(photos, str | os.PathLike) else None


def plan_run(
    photos: Photos,
    labels: Iterable[object] | None,
    *,
    probes: Photos | None,
    probe_labels: Iterable[object] | None,
    pairs: PathLike | None,
    enroll: int | None,
    seed: int,
    identity: str | None,
) -> Plan:
    """Find all the photos, and the protocol that the options ask for."""
    if pairs is not None:
        return _plan_list(photos, pairs, [labels, probes, probe_labels, enroll, identity])
    if identity is not None and folder_of(photos) is None and folder_of(probes) is None:
        raise TegataError("A list of photos has its labels beside it. Leave out identity.")
    enrolment = None if enroll is None else RandomEnrolment(enroll, seed)
    title = folder_of(photos) or "The list of photos"
    found, folder = _find(photos, labels, identity, "photos", "labels")
    if probes is None:
        if probe_labels is not None:
            raise TegataError("probe_labels are for a list of probes. Give probes too.")
        sources = Sources(folder, contents=_contents(found.photos))
        return Plan(title, found.photos, found.unlabelled, enrolment or AllPairs(), sources)
    presented, probe_folder = _find(probes, probe_labels, identity, "probes", "probe_labels")
    references = {file_id(photo.path) for photo in found.photos} - {None}
    for photo in presented.photos:
        if file_id(photo.path) in references:
            raise TegataError(
                f"{photo.path}: this probe is in {folder} too, and would be compared with itself. "
                "Keep the two folders apart, or leave out --probes."
            )
    both, paths = found.photos + presented.photos, frozenset(photo.path for photo in presented.photos)
    sources = Sources(
        folder, probe_folder, paths | {Path(each.path) for each in presented.unlabelled}, _contents(both)
    )
    return Plan(title, both, found.unlabelled + presented.unlabelled, ProbeSet(paths, enrolment), sources)


def _plan_list(photos: Photos, pairs: PathLike, others: Sequence[object]) -> Plan:
    if (folder := folder_of(photos)) is None:
        raise TegataError("A list of pairs names files. Give their folder in place of a list of photos.")
    if any(each is not None for each in others):
        raise TegataError(
            "--pairs says which photos are compared, and which match. "
            "Leave out --probes, --enroll, --identity and any labels."
        )
    listed = read_pair_list(pairs, folder)
    return Plan(os.fspath(pairs), listed.photos, [], ListedPairs(listed), Sources(folder))


def _find(
    photos: Photos, labels: Iterable[object] | None, identity: str | None, name: str, labels_name: str
) -> tuple[LabelledFolder, PathLike]:
    if isinstance(photos, str | os.PathLike):
        if labels is not None:
            raise TegataError(
                f"{photos}: a folder's photos are labelled by their paths. Leave out {labels_name}."
            )
        return label_photos(photos, identity), photos
    if labels is None or isinstance(labels, str):
        raise TegataError(f"A list of {name} needs {labels_name}: a list with the identity of each.")
    listed = label_list(list(photos), list(labels), name)
    return LabelledFolder(listed, []), common_folder(listed)


def _contents(photos: Sequence[LabelledPhoto]) -> dict[Path, Comparable]:
    return {each.path: each.content for each in photos if each.content is not None}
