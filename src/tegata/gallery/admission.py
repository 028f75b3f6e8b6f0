"""Let new samples in only under the right name: a person has one left palm, one right palm and one face."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

from tegata.errors import DuplicateError, MismatchError, TegataError
from tegata.gallery.contents import Contents, Entry
from tegata.gallery.judging import Duplicate
from tegata.gallery.records import NewSample
from tegata.gallery.results import Enrolment
from tegata.matching.protocols import Learns
from tegata.pipeline.record import Record
from tegata.regions.detection import Side
from tegata.regions.palm.slant import side_by_slant

MAX_SAMPLES = 1000
"""For one person."""

SAME_FMR = 1e-2
"""How often a stranger's photo may pass for a person's own. It is lax, so that a poor one of theirs does."""

_VOTES = 5  # Samples of a palm that are asked for its side.


def check_count(person: str, samples: int) -> None:
    if not samples:
        raise TegataError(f"There is no photo of '{person}' to enrol. Give one or more.")
    if samples > MAX_SAMPLES:
        raise TegataError(f"'{person}' would have more than {MAX_SAMPLES:,} samples. Enrol fewer photos.")


def admit(
    contents: Contents,
    person: str,
    samples: Sequence[NewSample],
    find_duplicate: Callable[[Contents, str, Sequence[NewSample]], Duplicate | None] | None,
) -> Enrolment:
    """Add the samples that the person lacks. Without `find_duplicate`, they are forced in unchecked."""
    known, other_hand = contents.samples_of(person), None
    digests = {sample.digest for sample in known}
    if new := list({sample.digest: sample for sample in samples if sample.digest not in digests}.values()):
        check_count(person, len(known) + len(new))
        if find_duplicate and (found := find_duplicate(contents, person, new)):
            raise DuplicateError(
                f"{found[0].photo}: this {contents.pipeline.modality} is enrolled already, as "
                f"'{found[1]}'. Use that name, or add --force to enrol it as '{person}' too."
            )
        if find_duplicate and not isinstance(contents.pipeline.matcher, Learns):
            aside = contents.samples_aside()
            other_hand = _check_one_person(
                contents, person, [each for each in known if each not in aside], new
            )
        contents.add({person: new})
    return Enrolment(person, len(known) + len(new), len(new), other_hand)


def _check_one_person(
    contents: Contents, person: str, known: Sequence[Entry], new: Sequence[NewSample]
) -> Side | None:
    """Raise for a photo that may be someone else's. Return the side of a second hand that is new."""

    def side_of(group: list[int]) -> Side | None:
        old = contents.records([known[at] for at in group[:_VOTES] if at < len(known)])
        arriving = (
            Record.from_bytes(new[at - len(known)].record) for at in group[:_VOTES] if at >= len(known)
        )
        votes = Counter(filter(None, (_side_in(contents, record) for record in (*old, *arriving))))
        return max(votes, key=votes.__getitem__, default=None)  # Mirrored photos tie, and the first decides.

    templates = [*contents.templates(known), *(sample.template for sample in new)]
    # What is enrolled stands. Of the rest the larger group does, so that a misfiled photo is the one named.
    groups = sorted(_group(contents, templates), key=lambda group: (group[0] >= len(known), -len(group)))
    is_palm, side = contents.pipeline.modality == "palm" and not contents.state.faces, None
    for at, group in enumerate(groups):
        if at == 0 or group[0] < len(known):
            continue
        side, *taken = map(side_of, [group, *groups[:at]]) if is_palm else [None]
        if side is None or side in taken or None in taken:
            which = f"{side} palm" if side and side in taken else "palm" if is_palm else "face"
            raise MismatchError(
                f"{new[group[0] - len(known)].photo}: this does not match the {which} in the other photos of "
                f"'{person}'. If it is someone else, give them a name of their own. "
                f"If it is '{person}', take it again, or add --force to enrol it anyway."
            )
    return side


def _group(contents: Contents, templates: Sequence[Any]) -> list[list[int]]:
    """Return the positions of the templates that are linked by matches, each group in rising order."""
    pipeline, threshold = contents.pipeline, contents.decider(SAME_FMR).threshold(len(templates) - 1)
    groups, loose = [], list(range(len(templates)))
    while loose:
        group = [loose.pop(0)]
        for member in group:  # It grows meanwhile.
            if not loose:
                break
            references = pipeline.matcher.references([templates[at] for at in loose], [""] * len(loose))
            scores = pipeline.matcher.score(
                [templates[member]], references, [pipeline.deciding_score]
            ).ravel()
            group += [at for at, score in zip(loose, scores, strict=True) if score >= threshold]
            loose = [at for at, score in zip(loose, scores, strict=True) if not score >= threshold]
        groups.append(sorted(group))
    return groups


def _side_in(contents: Contents, record: Record) -> Side | None:
    seen = record.detection.side if record.detection else None
    return seen or side_by_slant(contents.pipeline.framing.recut(record.surround))
