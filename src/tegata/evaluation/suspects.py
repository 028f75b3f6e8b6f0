"""Find the photos that are likely under a wrong label."""

from dataclasses import dataclass

import numpy as np

from tegata._support.arrays import Floats
from tegata.evaluation.details import LabelError
from tegata.evaluation.ledger import Likeness


@dataclass(frozen=True)
class Suspicion:
    """When a match with another identity is too good to be chance. No limit depends on a score's scale."""

    spreads: float = 8
    """Median absolute deviations above the median of all photos' best impostor scores: over 5 sigma."""
    way: float = 1 / 3
    """It must also lie this far from that median towards the genuine one, as poor photos of a mate do,
    and the photo's mean score against its own label must not."""


SUSPICION = Suspicion()


def find_label_errors(likeness: Likeness, genuine: Floats) -> tuple[LabelError, ...]:
    """Return the photos that match another identity as genuine pairs do, and their own as impostors do.

    Args:
        likeness: Of all photos.
        genuine: An even draw of the genuine scores.
    """
    rival_scores = likeness.rival_scores[np.isfinite(likeness.rival_scores)]
    usual = np.median(rival_scores)
    chance = usual + SUSPICION.spreads * np.median(abs(rival_scores - usual))
    mated = usual + SUSPICION.way * max(0, np.median(genuine) - usual)
    errors = []
    for member in np.flatnonzero(likeness.rival_scores > max(chance, mated)).tolist():
        photo, rival = likeness.members[member], likeness.members[likeness.rivals[member]]
        pairs, score = likeness.own_pairs[member], float(likeness.rival_scores[member])
        own = float(likeness.own_sums[member] / pairs) if pairs else None
        if photo.path and (own is None or own <= mated):
            errors.append(LabelError(photo.path, photo.label, own, rival.label, rival.path, score))
    return tuple(sorted(errors, key=lambda error: -error.score))
