"""From a photo to its template and its decider, alike for `compare`, `evaluate` and the gallery."""

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any, Self, TypeAlias, Unpack

import numpy as np

from tegata._support.arrays import Pixels
from tegata._support.defaults import (
    DEFAULT_FACE_MATCHER,
    DEFAULT_MATCHER,
    DEFAULT_MODALITY,
    DEFAULT_SCRAMBLED_MATCHER,
)
from tegata.errors import PhotoError, TegataError, TemplateError, UnknownMatcherError
from tegata.images import Photo, Picture, read_photo
from tegata.matching import MatcherLike, MatcherOptions, create_matcher
from tegata.matching.catalogue import options_of, restore_matcher
from tegata.matching.protocols import (
    Bounded,
    Calibrated,
    Learns,
    Matcher,
    Sketches,
    TakesColour,
    TakesPlace,
    TakesScrambled,
    Warms,
)
from tegata.pipeline.calibration import Calibration, shipped_curve
from tegata.pipeline.decider import Decider
from tegata.pipeline.own_calibration import CalibrationLike, OwnCalibration, read_calibration
from tegata.pipeline.settings import Settings, agree, in_words
from tegata.pipeline.stored import MARK, Template
from tegata.regions import MODALITIES, Framing, Region, Surround
from tegata.regions.extraction import MAX_PHOTO_SIDE, region_in
from tegata.regions.face.noticing import are_faces
from tegata.regions.modalities import find_modality
from tegata.scrambling.header import Scrambling
from tegata.scrambling.recognition import first_scrambling, scrambled_face

Comparable: TypeAlias = Photo | Template


@dataclass(frozen=True, eq=False)
class Probe:
    """A photo as a pipeline has examined it, which `verify` and `identify` take in the photo's place."""

    region: Region
    template: Any = field(repr=False)
    pipeline: "Pipeline" = field(repr=False)

    @property
    def advice(self) -> str:
        """How to take a better photo, if this one is doubtful."""
        return self.region.detection.advice if self.region.detection else ""


@dataclass(frozen=True, eq=False)
class Pipeline:
    """One way to make templates. Only those of equal pipelines can be compared.

    One unusable photo raises `PhotoError`; a mix of scramblings raises `TegataError`, which ends a run.

    Attributes:
        matcher: Derives the templates, and scores them.
        modality: What the photos show, which picks the finder and the framing.
        cropped: The photos are regions already.
        scrambling: How all the photos are scrambled, or None if they are plain.
        origin: The photo or gallery that settled the scrambling, for messages.
        calibration: A user's own thresholds, in place of the shipped ones. It changes no template.
    """

    matcher: Matcher
    modality: str = DEFAULT_MODALITY
    cropped: bool = False
    scrambling: Scrambling | None = None
    origin: str = ""
    calibration: OwnCalibration | None = None

    def __post_init__(self) -> None:
        find_modality(self.modality)

    def __eq__(self, other: object) -> bool:
        """A user's matcher need not be equal to another of its kind."""
        return isinstance(other, Pipeline) and (self.settings, self.identity) == (
            other.settings,
            other.identity,
        )

    def __hash__(self) -> int:
        return hash(self.identity)

    @classmethod
    def choose(
        cls,
        photos: Sequence[Comparable] = (),
        *,
        modality: str | None = None,
        cropped: bool | None = None,
        matcher: MatcherLike | None = None,
        scores: Sequence[str] = (),
        calibration: CalibrationLike | None = None,
        **options: Unpack[MatcherOptions],
    ) -> Self:
        """Fill in what a user left open, to suit the first template, or else the first readable photo."""
        if saved := next((each.settings for each in photos if isinstance(each, Template)), None):
            modality, cropped = (
                modality or saved["modality"],
                saved["cropped"] if cropped is None else cropped,
            )
            if matcher is None or matcher == saved["matcher_name"]:
                matcher, options = _matcher_of(saved, options), {}
        origin, scrambling = first_scrambling(each for each in photos if not isinstance(each, Template))
        for_faces = getattr(matcher, "name", matcher) == DEFAULT_FACE_MATCHER
        modality = modality or ("face" if scrambling or for_faces else DEFAULT_MODALITY)
        if for_faces and modality != "face" and not scrambling:
            raise TegataError(f"The matcher {DEFAULT_FACE_MATCHER} is for faces. Give --modality face.")
        if matcher is None:
            matcher = DEFAULT_SCRAMBLED_MATCHER if scrambling else _default(modality, scores, options)
        chosen = cls(create_matcher(matcher, **options), modality, bool(cropped)).like(origin, scrambling)
        for option, wish in options.items():
            if wish and wish != getattr(chosen.matcher, option):
                cause = _describe(origin, scrambling)
                raise TegataError(f"{cause}, and its {option} cannot be changed now. Leave out --{option}.")
        return chosen.calibrated(calibration)

    def calibrated(self, given: CalibrationLike | None) -> Self:
        """Return the pipeline that decides by this calibration, if any, or raise if it is for another."""
        if given is None:
            return self
        calibration = read_calibration(given)
        calibration.require_fit(self.settings, self.identity)
        return replace(self, calibration=calibration)

    def like(self, origin: str, scrambling: Scrambling | None) -> Self:
        """Return the pipeline for photos that are scrambled as this one is, if the matcher takes such."""
        if not scrambling:
            return replace(self, scrambling=None, origin=origin) if origin else self
        if not isinstance(self.matcher, TakesScrambled):
            return self
        return replace(self, matcher=self.matcher.suited_to(scrambling), scrambling=scrambling, origin=origin)

    @classmethod
    def from_settings(cls, saved: Settings, origin: str, matcher: Matcher | None = None) -> Self:
        """Undo `settings`. A matcher that cannot be found by its name must be given."""
        if matcher is None:
            matcher = restore_matcher(saved["matcher_name"], saved["options"])
        scrambling = Scrambling(**saved["scrambling"]) if saved["scrambling"] else None
        return cls(matcher, saved["modality"], saved["cropped"], scrambling, origin)

    @cached_property
    def settings(self) -> Settings:
        """The choices as plain values, with all of the matcher's, so that a new default changes nothing."""
        return {
            "matcher_name": self.matcher.name,
            "options": options_of(self.matcher),
            "modality": self.modality,
            "cropped": self.cropped,
            "scrambling": self.scrambling and asdict(self.scrambling),
        }

    @property
    def framing(self) -> Framing:
        """How the matcher's regions are cut."""
        if isinstance(self.matcher, TakesColour):
            return self.matcher.colour_framing
        return MODALITIES[self.modality].framing

    @property
    def identity(self) -> str:
        """Names the code from a surround to a score. Stored templates and calibrations are filed under it."""
        sketched = "+sketch" * isinstance(self.matcher, Sketches)
        own = f"+{self.framing.version}" * isinstance(self.matcher, TakesColour)
        framing = f"{MODALITIES[self.modality].framing.version}{own}"
        return f"{self.matcher.variant}/{self.matcher.version}{sketched}/{framing}"

    @property
    def deciding_score(self) -> str:
        """The score that decides unless another is named."""
        return (
            self.matcher.deciding_score if isinstance(self.matcher, Learns) else self.matcher.score_names[0]
        )

    @property
    def best_score(self) -> float | None:
        """Where the matcher's scores end, if they do."""
        return self.matcher.best_score if isinstance(self.matcher, Bounded) else None

    def examine(self, photo: Comparable | Probe, name: str | None = None) -> Probe:
        """Find a photo's region and derive its template. Errors call it by `name`, or else by its path."""
        if isinstance(photo, Probe):
            if photo.pipeline is not self and photo.pipeline != self:
                raise PhotoError(
                    "it was examined under other settings. Pass the photo itself.", photo.region.name
                )
            return photo
        if isinstance(photo, Template):
            region = self._region_kept(photo, name or "the template")
            if self.is_current(photo):
                return Probe(region, self.unpack(photo, region.name), self)
        else:
            picture = picture_of(photo, name)
            scrambled = scrambled_face(picture)
            # First, lest a plain face among EtC ones pass for a failed palm.
            self._admit(picture.name, scrambled.header.scrambling if scrambled else None)
            region = region_in(picture, scrambled, self.modality, self.cropped)
        try:
            return Probe(region, self.template(region.surround), self)
        except PhotoError as error:
            raise error.about(region.name) from error.__cause__

    def is_current(self, given: object) -> bool:
        """Tell whether this is a `Template` that today's code would derive in just the same way."""
        return (
            isinstance(given, Template)
            and given.derivation == self.identity
            and agree(given.settings, self.settings)
        )

    def pack(self, template: Any) -> bytes:
        """Return the bytes of what the matcher has derived."""
        array, layout = np.asarray(template), self.matcher.template_type
        if (array.dtype, array.shape) != (layout.base, layout.shape):
            raise TegataError(
                f"The matcher {self.matcher.name} made a template of {array.dtype} and shape {array.shape}, "
                f"but its template_type is {layout}. Make them agree."
            )
        return array.tobytes()

    def unpack(self, stored: Template, name: str) -> Any:
        """Undo `pack` for a template that `is_current`, without decoding its region."""
        if len(stored.derived) != self.matcher.template_type.itemsize:
            raise TemplateError(
                f"{name}: the template has another size than those of the matcher {self.matcher.name}. "
                "If that has changed, raise its version."
            )
        return np.frombuffer(bytearray(stored.derived), self.matcher.template_type)[0, ...]

    def template(self, surround: Surround) -> Any:
        """Derive a template from what a gallery keeps of a photo."""
        pixels = self.framing.recut(surround, in_colour=isinstance(self.matcher, TakesColour))
        if self.scrambling and isinstance(self.matcher, TakesScrambled):
            return self.matcher.scrambled_template(pixels)
        template = self.matcher.template(pixels)
        if isinstance(self.matcher, TakesPlace) and surround.placement and not self.cropped:
            return self.matcher.placed(template, *self.framing.locate(surround.placement))
        return template

    def sketch(self, template: Any) -> bytes:
        """Return what a search ranks a sample by, which is nothing unless the matcher sketches."""
        return bytes(self.matcher.sketch(template)) if isinstance(self.matcher, Sketches) else b""

    def decider(self, fmr: float, score: str | None = None) -> Decider:
        """Return the decider that goes by a score's calibration. A matcher that learns has none."""
        matcher, score = self.matcher, score or self.deciding_score
        subject = f"The score {score} of {matcher.variant} on a {self.modality}"
        if own := self.calibration:
            # Only one that a gallery has kept can have stopped fitting.
            remedy = ", and give its file to tegata thresholds --keep. Or decide by the shipped ones: --drop"
            own.require_fit(self.settings, self.identity, remedy)
            own.require_score([score])
            curve: dict[int, float] | None = dict(zip(own.exponents, own.thresholds, strict=True))
        elif isinstance(matcher, Calibrated):
            curve = matcher.calibration(self.modality, score)
        else:
            curve = shipped_curve(matcher.name, self.modality, self.identity, score)
        return Decider(Calibration(subject, curve, self.best_score), fmr)

    def misjudges(self, regions: Iterable[Pixels]) -> bool:
        """Tell whether these are cropped faces that would get the far lower thresholds of palms."""
        takes_palms = self.cropped and self.modality == "palm" and not isinstance(self.matcher, Learns)
        return takes_palms and are_faces(list(regions))

    def for_faces(self) -> Self:
        """Return the pipeline that decides rightly where this one `misjudges`. Its templates are the same."""
        return self if self.calibration else replace(self, modality="face")

    def warm(self) -> None:
        """Do now what the first photo would wait for. The advice on a failed search needs every finder."""
        for modality in () if self.cropped else MODALITIES.values():
            modality.warm()
        if isinstance(self.matcher, Warms):
            self.matcher.warm()

    def _region_kept(self, stored: Template, name: str) -> Region:
        if not agree(stored.settings, self.settings):
            raise TemplateError(
                f"{name}: this template is of another pipeline, made with {in_words(stored.settings)}, "
                f"not with {in_words(self.settings)}. Make all templates with the same options."
            )
        record = stored.record()
        return Region(
            MODALITIES[self.modality].framing.recut(record.surround), name, record.surround, record.detection
        )

    def _admit(self, photo: str, scrambling: Scrambling | None) -> None:
        if scrambling == self.scrambling:
            return
        if not (self.origin or isinstance(self.matcher, TakesScrambled)):
            raise TegataError(
                f"{photo}: the matcher {self.matcher.name} cannot use an EtC image. Use the matcher "
                f"{DEFAULT_SCRAMBLED_MATCHER}, which learns from several people, as in evaluate --enroll."
            )
        raise TegataError(
            f"{_describe(self.origin or 'the first photo', self.scrambling)}, but "
            f"{_describe(photo, scrambling)}, so they cannot be compared. "
            "Use plain photos only, or scramble them all with one key and the same options."
        )


def picture_of(photo: Comparable, name: str | None = None) -> Picture:
    """Decode a photo, or the picture that a template holds.

    Bytes are always a photo. Otherwise whoever uploads one could send a template, and so choose the matcher.
    """
    if isinstance(photo, Template):
        return Picture(photo.record().surround.pixels, name or "the template")
    if isinstance(photo, bytes | bytearray | memoryview) and photo[: len(MARK)] == MARK:
        raise PhotoError(
            "these bytes are a template, and no photo. If you trust them, use Template.from_bytes.", name
        )
    return read_photo(photo, max_side=MAX_PHOTO_SIDE, name=name)


def _matcher_of(saved: Settings, options: MatcherOptions) -> Matcher:
    wishes = {option: wish for option, wish in options.items() if wish}
    try:
        return restore_matcher(saved["matcher_name"], saved["options"] | wishes)
    except UnknownMatcherError:
        raise TemplateError(
            f"The template was made with the matcher {saved['matcher_name']}, which no installed package "
            "offers. Pass it as matcher=."
        ) from None


def _default(modality: str, scores: Sequence[str], options: MatcherOptions) -> str:
    """Name the best matcher for plain photos. To ask for RANSAC or a score of poc's is to ask for poc."""
    if modality != "face" or options.get("ransac"):
        return DEFAULT_MATCHER
    asks_for_poc = scores and set(scores) <= set(create_matcher(DEFAULT_MATCHER).score_names)
    return DEFAULT_MATCHER if asks_for_poc else DEFAULT_FACE_MATCHER


def _describe(name: str, scrambling: Scrambling | None) -> str:
    return f"{name} is " + (f"scrambled with {scrambling}" if scrambling else "plain")
