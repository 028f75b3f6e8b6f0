"""Find the photos that flatter or spoil an evaluation: copies, and those under a wrong label."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tegata.arrays import Floats
from tegata.evaluation.ledger import Likeness
from tegata.evaluation.results import LabelError
from tegata.evaluation.samples import Sample
from tegata.labels import LabelledPhoto


@dataclass(frozen=True)
class Suspicion:
    """When a match with another identity is too good to be chance. No limit depends on a score's scale."""

    spreads: float = 8
    """Median absolute deviations above the median of all photos' best impostor scores: over 5 sigma."""
    way: float = 1 / 3
    """It must also lie this far from that median towards the genuine one. Poor photos of a mate do."""


SUSPICION = Suspicion()


def find_label_errors(likeness: Likeness, genuine: Floats) -> tuple[LabelError, ...]:
    """Return the photos that match another identity as genuine pairs do, and their own as impostors do.

    Args:
        likeness: Of all photos.
        genuine: An even sample of the genuine scores.
    """
    rival_scores = likeness.rival_scores[np.isfinite(likeness.rival_scores)]
    usual = np.median(rival_scores)
    chance = usual + SUSPICION.spreads * np.median(abs(rival_scores - usual))
    clear = max(chance, usual + SUSPICION.way * (np.median(genuine) - usual))
    errors = []
    for member in np.flatnonzero(likeness.rival_scores > clear).tolist():
        photo, rival = likeness.members[member], likeness.members[likeness.rivals[member]]
        pairs, score = likeness.own_pairs[member], float(likeness.rival_scores[member])
        own = float(likeness.own_sums[member] / pairs) if pairs else None
        if photo.path and (own is None or own <= usual):
            errors.append(LabelError(photo.path, photo.label, own, rival.label, rival.path, score))
    return tuple(sorted(errors, key=lambda error: -error.score))


def find_duplicates(samples: Sequence[Sample]) -> tuple[tuple[LabelledPhoto, ...], ...]:
    """Group the photos whose templates are the same, whatever their names, formats and metadata."""
    groups = defaultdict(list)
    for sample in samples:
        digest = hashlib.sha256(np.asarray(sample.template).tobytes()).digest()
        groups[digest].append(LabelledPhoto(sample.path, sample.label))
    return tuple(tuple(group) for group in groups.values() if len(group) > 1)
