"""Matchers turn regions into templates, and pairs of templates into scores."""

from collections.abc import Sequence
from dataclasses import fields
from pkgutil import resolve_name
from typing import TypedDict, Unpack

import lazy_loader

from tegata._support.defaults import DEFAULT_MATCHER
from tegata.errors import TegataError
from tegata.matching.protocols import Matcher

__getattr__, *_ = lazy_loader.attach(__name__, ["fusion", "mixture", "scores"])  # They bring Numba.

MATCHERS = {
    "poc": "tegata.matching.poc:PocMatcher",
    "sift": "tegata.matching.sift:SiftMatcher",
    "eigenface": "tegata.matching.eigenface:EigenfaceMatcher",
    "embedding": "tegata.matching.embedding:EmbeddingMatcher",
}
"""Where each matcher is defined. One is imported only when it is asked for."""


class MatcherOptions(TypedDict, total=False):
    """What `compare` and `evaluate` pass on to the matcher. None, or False, is the same as not given.

    Attributes:
        ransac: For poc and sift: drop the correspondences that fit no common deformation.
        kernel: For eigenface: "linear", "poly" or "rbf".
        components: For eigenface: how many are kept, the face paper's M.
        lighting: For eigenface: "corrected", or "none" for the paper's plain pixels.
    """

    ransac: bool
    kernel: str | None
    components: int | None
    lighting: str | None


def create_matcher(name: str = DEFAULT_MATCHER, **options: Unpack[MatcherOptions]) -> Matcher:
    """Make the matcher of this name. An option that it does not have is an error."""
    if name not in MATCHERS:
        raise TegataError(f"There is no matcher {name!r}. Choose from {', '.join(MATCHERS)}.")
    check_option_names(options)
    kind = resolve_name(MATCHERS[name])
    given = {option: value for option, value in options.items() if value is not None and value is not False}
    if foreign := given.keys() - {option.name for option in fields(kind)}:
        raise TegataError(
            f"--{min(foreign)} does not apply to the matcher {name}. Leave it out, or change --matcher."
        )
    matcher: Matcher = kind(**given)
    return matcher


def check_option_names(options: MatcherOptions) -> None:
    """Raise for a keyword that no matcher has, as Python would if the options were named one by one."""
    if unknown := options.keys() - MatcherOptions.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def choose_scores(matcher: Matcher, names: Sequence[str] = ()) -> tuple[str, ...]:
    """Check the names of scores and drop repeats. No name stands for the matcher's most accurate score."""
    for name in names:
        if name not in matcher.score_names:
            offer = ", ".join(matcher.score_names)
            raise TegataError(f"The matcher {matcher.name} has no score {name!r}. Choose from {offer}.")
    return tuple(dict.fromkeys(names)) or matcher.score_names[:1]
