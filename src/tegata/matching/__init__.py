"""Matchers turn regions into templates, and pairs of templates into scores."""

from collections.abc import Sequence
from importlib import import_module

from tegata.errors import TegataError
from tegata.matching.base import Matcher

MATCHERS = {
    "poc": ("tegata.matching.poc", "PocMatcher"),
    "sift": ("tegata.matching.sift", "SiftMatcher"),
}
"""Where each matcher is defined. One is imported only when it is asked for."""


def create_matcher(name: str = "poc", *, ransac: bool = False) -> Matcher:
    """Make the matcher of this name."""
    if name not in MATCHERS:
        raise TegataError(f"there is no matcher {name!r}; choose from {', '.join(MATCHERS)}")
    module, kind = MATCHERS[name]
    matcher: Matcher = getattr(import_module(module), kind)(ransac=ransac)
    return matcher


def choose_scores(matcher: Matcher, names: Sequence[str] = ()) -> tuple[str, ...]:
    """Check the names of scores and drop repeats. No name stands for the matcher's most accurate score."""
    for name in names:
        if name not in matcher.score_names:
            offer = ", ".join(matcher.score_names)
            raise TegataError(f"the matcher {matcher.name} has no score {name!r}; choose from {offer}")
    return tuple(dict.fromkeys(names)) or matcher.score_names[:1]
