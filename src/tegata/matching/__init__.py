"""Matchers turn regions into templates, and pairs of templates into scores."""

from collections.abc import Sequence

import lazy_loader

from tegata.errors import TegataError
from tegata.matching.catalogue import (
    MATCHERS,
    MatcherLike,
    MatcherOptions,
    check_option_names,
    create_matcher,
)
from tegata.matching.protocols import Matcher

__all__ = [
    "MATCHERS",
    "Matcher",
    "MatcherLike",
    "MatcherOptions",
    "check_option_names",
    "choose_scores",
    "create_matcher",
]
__getattr__, *_ = lazy_loader.attach(__name__, ["fusion", "mixture", "scores"])  # They bring Numba.


def choose_scores(matcher: Matcher, names: Sequence[str] = ()) -> tuple[str, ...]:
    """Check the names of scores and drop repeats. No name stands for the matcher's most accurate score."""
    for name in names:
        if name not in matcher.score_names:
            offer = ", ".join(matcher.score_names)
            raise TegataError(f"The matcher {matcher.name} has no score {name!r}. Choose from {offer}.")
    return tuple(dict.fromkeys(names)) or matcher.score_names[:1]
