"""What a gallery remembers of its first enrolment, and the matcher that follows from it."""

from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from functools import cached_property
from typing import Any, Self

from tegata.defaults import DEFAULT_FMR, DEFAULT_MODALITY
from tegata.errors import GalleryError
from tegata.matching import MatcherOptions, check_option_names, create_matcher
from tegata.matching.base import Matcher
from tegata.matching.intake import ETC_MATCHER, Intake, Source, choose_matcher
from tegata.matching.thresholds import require_threshold
from tegata.regions.extraction import find_modality
from tegata.scrambling.header import Scrambling


@dataclass(frozen=True)
class Settings:
    """How a gallery reads and matches photos. Once it has a sample, they never change.

    Attributes:
        modality: What the photos show.
        cropped: The photos are regions already.
        matcher_name: A key of `MATCHERS`.
        options: All of the matcher's options, so that a new default cannot change a gallery.
        scrambling: How the faces are scrambled, or None for plain photos.
    """

    modality: str
    cropped: bool
    matcher_name: str
    options: dict[str, Any]
    scrambling: Scrambling | None

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> Self:
        scrambling: Any = saved["scrambling"] and Scrambling(**saved["scrambling"])
        return cls(**saved | {"scrambling": scrambling})

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @cached_property
    def matcher(self) -> Matcher:
        return create_matcher(self.matcher_name, **self.options)

    @property
    def kind(self) -> dict[str, Any]:
        """What is fixed even while the gallery is empty, by the names of the options."""
        return {"modality": self.modality, "cropped": self.cropped, "matcher": self.matcher_name}

    @property
    def score_name(self) -> str:
        """The score that decides: the matcher's most accurate."""
        return self.matcher.score_names[0]

    @property
    def derivation(self) -> str:
        """Names the code that turns records into templates and sketches. They are rebuilt when it changes."""
        framing = find_modality(self.modality).framing
        sketched = "+sketch" * hasattr(self.matcher, "sketch")
        return f"{self.matcher.variant}/{self.matcher.version}{sketched}/{framing.version}"

    def intake(self, gallery_name: str) -> Intake:
        return Intake(self.matcher, self.modality, self.cropped, Source(gallery_name, self.scrambling))

    def like(self, first: Source | None) -> Self:
        """Return the settings for a gallery that is still empty, and takes its scrambling from this photo."""
        if first is None or self.matcher_name != ETC_MATCHER:
            return self
        lighting = {"lighting": first.scrambling.lighting} if first.scrambling else {}
        return replace(self, options=self.options | lighting, scrambling=first.scrambling)


@dataclass(frozen=True)
class Wishes:
    """The settings that a caller named. None leaves one to the gallery, or to the default for a new one."""

    modality: str | None = None
    cropped: bool | None = None
    matcher: str | None = None
    options: MatcherOptions = field(default_factory=MatcherOptions)

    def __post_init__(self) -> None:
        check_option_names(self.options)

    def settle(self, first: Source | None) -> Settings:
        """Return the settings of a new gallery whose first photo is this."""
        scrambling = first.scrambling if first else None
        modality = self.modality or ("face" if scrambling else DEFAULT_MODALITY)
        find_modality(modality)
        matcher = choose_matcher(self.matcher, first, **self.options)
        if not matcher.learns:  # Refuse to make a gallery that could never decide.
            require_threshold(matcher, matcher.score_names[0], modality, DEFAULT_FMR)
        assert is_dataclass(matcher)
        options = {option.name: getattr(matcher, option.name) for option in fields(matcher)}
        return Settings(modality, bool(self.cropped), matcher.name, options, scrambling)

    def check(self, settings: Settings, gallery_name: str) -> None:
        """Raise if an existing gallery was made otherwise."""
        wished = {"modality": self.modality, "cropped": self.cropped, "matcher": self.matcher, **self.options}
        for option, wish in wished.items():
            value = (settings.kind | settings.options).get(option)
            if wish is not None and wish != (value or False):
                made = (
                    f"with --{option}{'' if value is True else f' {value}'}"
                    if value
                    else f"without --{option}"
                )
                raise GalleryError(
                    f"{gallery_name}: this gallery was made {made}, and remembers that. "
                    f"Leave out --{option}, or use another gallery."
                )
