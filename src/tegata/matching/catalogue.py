"""Find a matcher: among Tegata's own, by another package's entry point, or in what a caller passes."""

from collections.abc import Callable
from dataclasses import fields, is_dataclass
from functools import cache
from pkgutil import resolve_name
from typing import Any, TypeAlias, TypedDict, Unpack

from numpy.typing import ArrayLike

from tegata._support.arrays import Pixels
from tegata._support.defaults import DEFAULT_MATCHER
from tegata.errors import TegataError, UnknownMatcherError
from tegata.matching.embedder import Embedder
from tegata.matching.protocols import Matcher

MATCHERS = {
    "poc": "tegata.matching.poc:PocMatcher",
    "sift": "tegata.matching.sift:SiftMatcher",
    "eigenface": "tegata.matching.eigenface:EigenfaceMatcher",
    "embedding": "tegata.matching.embedding:EmbeddingMatcher",
}
"""Where each matcher is defined. One is imported only when it is asked for."""

ENTRY_POINTS = "tegata.matchers"
"""The group in which other packages offer theirs."""

MatcherLike: TypeAlias = str | Matcher | Callable[[Pixels], ArrayLike]
"""A matcher, its name, or a function that embeds a region."""

_MEMBERS = [name for name in vars(Matcher) if not name.startswith("_")]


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


def create_matcher(name: MatcherLike = DEFAULT_MATCHER, **options: Unpack[MatcherOptions]) -> Matcher:
    """Make the matcher of this name, or check a caller's own. An option that it does not have is an error."""
    check_option_names(options)
    given = {option: value for option, value in options.items() if value is not None and value is not False}
    if isinstance(name, str):
        return restore_matcher(name, given)
    if given:
        raise TegataError(f"{min(given)} does not apply to a matcher that is made already. Leave it out.")
    return _adopt(name)


def restore_matcher(name: str, options: dict[str, Any]) -> Matcher:
    """Undo `options_of`, or raise `UnknownMatcherError` if no installed package offers the name."""
    if name in MATCHERS:
        return _construct(resolve_name(MATCHERS[name]), name, options)
    return _plug_in(name, **options)


def options_of(matcher: Matcher) -> dict[str, Any]:
    """Return those fields of a dataclass that are plain values."""
    names: list[str] = [each.name for each in fields(matcher) if each.init] if is_dataclass(matcher) else []
    values = {name: getattr(matcher, name) for name in names if name not in _MEMBERS}
    return {name: value for name, value in values.items() if isinstance(value, str | int | float | None)}


def check_option_names(options: MatcherOptions) -> None:
    """Raise for a keyword that no matcher has, as Python would if the options were named one by one."""
    if unknown := options.keys() - MatcherOptions.__annotations__:
        raise TypeError(f"unexpected keyword argument {min(unknown)!r}")


def _construct(kind: Any, name: str, options: dict[str, Any]) -> Any:
    is_class = isinstance(kind, type)
    known = {option.name for option in fields(kind)} if is_dataclass(kind) else set()
    if foreign := [each for each in options if each not in known]:
        raise TegataError(
            f"--{min(foreign)} does not apply to the matcher {name}. Leave it out, or change --matcher."
        )
    return kind(**options) if is_class else kind


@cache
def _plug_in(name: str, /, **options: Any) -> Matcher:
    """It is made once, since it may load a network."""
    from importlib.metadata import entry_points  # It is slow to import.

    offered = entry_points(group=ENTRY_POINTS)
    if name not in offered.names:
        choices = ", ".join([*MATCHERS, *sorted(offered.names - MATCHERS.keys())])
        raise UnknownMatcherError(f"There is no matcher {name!r}. Choose from {choices}.")
    try:
        loaded = offered[name].load()
    except Exception as error:
        raise TegataError(
            f"The matcher {name} cannot be loaded from {offered[name].value} ({error}). Mend its package."
        ) from error
    matcher = _adopt(_construct(loaded, name, options), name)
    if matcher.name != name:
        raise TegataError(f"The entry point {name} gives a matcher called {matcher.name}. Name them alike.")
    return matcher


def _adopt(given: Any, name: str | None = None) -> Matcher:
    """Return a matcher as it is, and a function as an `Embedder`, by this name or by its own."""
    if isinstance(given, type):
        raise TegataError(f"The matcher {given.__name__} is a class. Pass {given.__name__}() instead.")
    missing = [member for member in _MEMBERS if not hasattr(given, member)]
    if "template" in missing and callable(given):
        own = name or getattr(given, "__name__", type(given).__name__)
        return Embedder(given, name=f"own-{own}" if own in MATCHERS else own)
    if missing:
        raise TegataError(
            f"A {type(given).__name__} is no matcher, as it lacks {', '.join(missing)}. "
            "Add them, or pass a function that turns a region into a vector."
        )
    # A namesake would get the other's thresholds, and be replaced by it when its gallery is opened again.
    if given.name in MATCHERS and type(given) is not resolve_name(MATCHERS[given.name]):
        raise TegataError(f"Tegata has a matcher called {given.name} already. Give yours another name.")
    return given
