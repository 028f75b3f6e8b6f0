"""Check that a person's photos match each other: they have one left palm, one right palm and one face."""

from collections import Counter
from collections.abc import Sequence

from tegata._support.sides import Side
from tegata.errors import MismatchError
from tegata.gallery.contents import Contents
from tegata.gallery.records import NewSample
from tegata.gallery.shelves import Entry
from tegata.pipeline.record import Record
from tegata.regions.palm.slant import side_by_slant

SAME_FMR = 1e-2
"""How often a stranger's photo may pass for a person's own. It is lax, so that a poor one of theirs does."""

_VOTES = 5  # Samples of a palm that are asked for its side.


def check_one_person(
    contents: Contents, person: str, known: Sequence[Entry], new: Sequence[NewSample], linked: list[list[int]]
) -> Side | None:
    """Raise for a photo that may be someone else's. Return the side of a second hand that is new.

    Args:
        linked: As in a `Survey`.
    """

    def side_of(group: list[int]) -> Side | None:
        old = contents.records([known[at] for at in group[:_VOTES] if at < len(known)])
        arriving = (
            Record.from_bytes(new[at - len(known)].record) for at in group[:_VOTES] if at >= len(known)
        )
        votes = Counter(filter(None, (_side_in(contents, record) for record in (*old, *arriving))))
        return max(votes, key=votes.__getitem__, default=None)  # Mirrored photos tie, and the first decides.

    # What is enrolled stands. Of the rest the larger group does, so that a misfiled photo is the one named.
    groups = sorted(linked, key=lambda group: (group[0] >= len(known), -len(group)))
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


def _side_in(contents: Contents, record: Record) -> Side | None:
    seen = record.detection.side if record.detection else None
    return seen or side_by_slant(contents.pipeline.framing.recut(record.surround))
