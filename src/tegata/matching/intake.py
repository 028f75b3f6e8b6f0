"""From a photo to its template, for `compare`, `evaluate` and the gallery, with the rules on EtC images."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Unpack

from tegata.defaults import DEFAULT_MATCHER, DEFAULT_MODALITY
from tegata.errors import PhotoError, TegataError
from tegata.images import Photo, Picture, read_photo
from tegata.matching import MatcherOptions, create_matcher
from tegata.matching.base import Matcher
from tegata.regions.extraction import MAX_PHOTO_SIDE, Region, extract_region, find_modality
from tegata.scrambling.header import Scrambling
from tegata.scrambling.recognition import scrambled_face

ETC_MATCHER = "eigenface"
"""The one matcher whose scores survive scrambling."""


@dataclass(frozen=True)
class Source:
    """A photo or a gallery, by its name in messages, and how it is scrambled: None if it is plain."""

    name: str
    scrambling: Scrambling | None

    def __str__(self) -> str:
        return f"{self.name} is " + (f"scrambled with {self.scrambling}" if self.scrambling else "plain")


def first_source(photos: Iterable[Photo]) -> Source | None:
    """Return the first photo that can be read, which all the others must be like."""
    for photo in photos:
        with suppress(PhotoError):
            return _source_of(read_photo(photo, max_side=MAX_PHOTO_SIDE))
    return None


def choose_matcher(name: str | None, first: Source | None, **options: Unpack[MatcherOptions]) -> Matcher:
    """Make a matcher. EtC images decide which, unless it is named, and bring their own lighting."""
    if first is None or first.scrambling is None:
        return create_matcher(name or DEFAULT_MATCHER, **options)
    if name in (None, ETC_MATCHER):
        lighting = first.scrambling.lighting
        if options.get("lighting") not in (None, lighting):
            raise TegataError(f"{first}, and its lighting cannot be changed now. Leave out --lighting.")
        options["lighting"] = lighting
    return create_matcher(name or ETC_MATCHER, **options)


@dataclass(frozen=True)
class Intake:
    """Makes the templates of one run or gallery, and refuses those that cannot be compared with the rest.

    Such a mix raises `TegataError`, which ends a run; one unusable photo raises `PhotoError`.

    Attributes:
        matcher: Whose templates they are.
        modality: What the photos show.
        cropped: The photos are regions already.
        first: What all photos must be like: plain, or scrambled in one way. None stands for plain.
    """

    matcher: Matcher
    modality: str = DEFAULT_MODALITY
    cropped: bool = False
    first: Source | None = None

    def __post_init__(self) -> None:
        find_modality(self.modality)

    def take(self, photo: Photo, name: str | None = None) -> tuple[Region, Any]:
        """Return a photo's region and template. Errors call the photo by `name`, or else by its path."""
        picture = read_photo(photo, max_side=MAX_PHOTO_SIDE, name=name)
        self._admit(_source_of(picture))  # First, lest a plain face among EtC ones pass for a failed palm.
        region = extract_region(picture, modality=self.modality, cropped=self.cropped)
        return region, self.template(region)

    def template(self, region: Region) -> Any:
        """Return a region's template. An EtC image was prepared before its scrambling, and is its own."""
        self._admit(Source(region.name, region.scrambling))
        try:
            return region.pixels if region.scrambling else self.matcher.template(region.pixels)
        except PhotoError as error:
            raise error.about(region.name) from error.__cause__

    def _admit(self, source: Source) -> None:
        if self.first and source.scrambling != self.first.scrambling:
            raise TegataError(
                f"{self.first}, but {source}, so they cannot be compared. "
                "Use plain photos only, or scramble them all with one key and the same options."
            )
        if source.scrambling and self.matcher.name != ETC_MATCHER:
            raise TegataError(
                f"{source.name}: the matcher {self.matcher.name} cannot use an EtC image. "
                f"Use the matcher {ETC_MATCHER}, which learns from several people, as in evaluate --enroll."
            )
        if source.scrambling and not self.first:
            raise TegataError(f"{source}, but plain photos are expected. Use the original.")


def _source_of(picture: Picture) -> Source:
    face = scrambled_face(picture)
    return Source(picture.name, face.header.scrambling if face else None)
