"""The matchers of one evaluation, each with the scores that are asked of it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from tegata._support.defaults import DEFAULT_FACE_MATCHER
from tegata.errors import UndecidedError
from tegata.evaluation.samples import Sample
from tegata.images.labels import LabelledPhoto
from tegata.matching import MatcherLike, MatcherOptions, choose_scores
from tegata.matching.catalogue import options_of
from tegata.matching.protocols import Learns
from tegata.pipeline import Decider, Pipeline
from tegata.pipeline.own_calibration import CalibrationLike, read_calibration
from tegata.pipeline.pipeline import picture_of
from tegata.pipeline.settings import agree
from tegata.regions import extract_region
from tegata.regions.face.noticing import spread


@dataclass(frozen=True)
class Contender:
    """A pipeline, its scores, and what goes before their names where there are several matchers."""

    pipeline: Pipeline
    scores: tuple[str, ...]
    prefix: str = ""

    def suited_to(self, samples: Sequence[Sample]) -> Self:
        """Give cropped faces the thresholds of faces, though nobody named the modality."""
        return (
            replace(self, pipeline=self.pipeline.for_faces()) if misjudged(self.pipeline, samples) else self
        )

    def threshold(self, score: str, fmr: float, enrolled: Sequence[Sample], samples: int) -> float | None:
        """Return what a gallery of the enrolled would ask of a person with so many samples, if it can."""
        matcher = self.pipeline.matcher
        try:
            decider = self.pipeline.decider(fmr, score)
            if isinstance(matcher, Learns) and score == matcher.deciding_score:
                templates, labels = [each.template for each in enrolled], [each.label for each in enrolled]
                matcher.require_evidence(len(set(labels)), fmr, identifying=False)
                decider = Decider(matcher.learn_thresholds(templates, labels), fmr)
            return decider.threshold(samples)
        except UndecidedError:
            return None


def misjudged(pipeline: Pipeline, samples: Sequence[Sample]) -> bool:
    """Tell whether the samples are cropped faces, which the pipeline takes for palms."""
    pictures = (picture_of(each.photo) for each in spread(samples))
    return pipeline.misjudges(extract_region(each, cropped=True).pixels for each in pictures)


def choose_contenders(
    photos: Sequence[LabelledPhoto],
    matcher: MatcherLike | Sequence[MatcherLike] | None,
    scores: str | Sequence[str],
    calibration: CalibrationLike | None,
    *,
    modality: str | None,
    cropped: bool | None,
    options: MatcherOptions,
) -> list[Contender]:
    """Give each matcher the scores and options that it has. The first gets, and refuses, what none has."""
    given: Sequence[Any] = (matcher or [None]) if isinstance(matcher, list | tuple) else [matcher]
    matchers = list({each if isinstance(each, str) else id(each): each for each in given}.values())
    scores = [scores] if isinstance(scores, str) else scores
    for_faces = any(getattr(each, "name", each) == DEFAULT_FACE_MATCHER for each in matchers)
    modality, sources = modality or ("face" if for_faces else None), [each.photo for each in photos]

    def choose(matcher: Any, scores: Sequence[str], options: Any) -> Contender:
        pipeline = Pipeline.choose(
            sources, modality=modality, cropped=cropped, matcher=matcher, scores=scores, **options
        )
        return Contender(pipeline, choose_scores(pipeline.matcher, scores))

    if len(matchers) == 1:
        return _calibrate([choose(matchers[0], scores, options)], calibration)
    plain = [choose(each, (), {}).pipeline.matcher for each in matchers]
    offers = [{*each.score_names, *options_of(each)} for each in plain]
    offers[0] |= {*scores, *options}.difference(*offers)
    contenders, seen = [], Counter[str]()
    for each, name, offer in zip(matchers, (each.name for each in plain), offers, strict=True):
        own = {option: value for option, value in options.items() if option in offer}
        seen[name] += 1
        prefix = f"{name}:" if seen[name] == 1 else f"{name}-{seen[name]}:"
        contenders.append(
            replace(choose(each, [score for score in scores if score in offer], own), prefix=prefix)
        )
    return _calibrate(contenders, calibration)


def _calibrate(contenders: list[Contender], given: CalibrationLike | None) -> list[Contender]:
    if given is None:
        return contenders
    calibration = read_calibration(given)
    fits = [
        (
            agree(calibration.settings, each.pipeline.settings),
            calibration.derivation == each.pipeline.identity,
        )
        for each in contenders
    ]
    at = fits.index(max(fits))
    contenders[at] = replace(contenders[at], pipeline=contenders[at].pipeline.calibrated(calibration))
    calibration.require_score(contenders[at].scores)
    return contenders
