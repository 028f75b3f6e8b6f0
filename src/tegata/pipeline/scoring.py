"""Ask a matcher for scores, and check its answer: it may be a user's own."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from tegata._support.arrays import Flags, Floats
from tegata.errors import TegataError
from tegata.matching.protocols import Matcher, References


def score_references(
    matcher: Matcher, probes: Sequence[Any], references: References, names: Sequence[str]
) -> Floats:
    """Return finite float32 scores of shape (names, probes, columns)."""
    scores = np.asarray(matcher.score(probes, references, names), np.float32)
    if scores.shape != (shape := (len(names), len(probes), len(references.labels))):
        raise TegataError(
            f"The matcher {matcher.name} gave scores of shape {scores.shape}. "
            f"Let it give (names, probes, references), which is {shape} here."
        )
    if not np.isfinite(scores).all():
        raise TegataError(
            f"The matcher {matcher.name} gave a score that is no finite number. "
            "Let it give such a pair a low score."
        )
    return scores


def score_templates(matcher: Matcher, probes: Sequence[Any], templates: Any, name: str) -> Floats:
    """Return one score's (probes, templates) table, for a matcher that does not learn."""
    references = matcher.references(templates, [""] * len(templates))
    table: Floats = score_references(matcher, probes, references, [name])[0]
    return table


def link_templates(
    matcher: Matcher, templates: Sequence[Any], name: str, links: Callable[[Floats], Flags]
) -> list[list[int]]:
    """Return the positions of the templates that chains of matches join, each group from its first on.

    Templates that all match cost one score each.

    Args:
        links: Tells which of some scores are matches.
    """
    groups, loose = [], list(range(len(templates)))
    while loose:
        groups.append(group := [loose.pop(0)])
        for member in group:  # It grows meanwhile.
            if loose:
                others = [templates[at] for at in loose]
                linked = links(score_templates(matcher, [templates[member]], others, name)[0])
                group += np.compress(linked, loose).tolist()
                loose = np.compress(~linked, loose).tolist()
    return groups
