"""Make templates, and score many against many, for programs that keep their own."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, TypeAlias, Unpack

import numpy as np

from tegata._support.arrays import Floats
from tegata._support.parallel import map_on_cores
from tegata.errors import TegataError, TemplateError, UnknownMatcherError
from tegata.images import Photo, file_of, is_several
from tegata.matching import MatcherLike, MatcherOptions, check_option_names, choose_scores
from tegata.matching.catalogue import restore_matcher
from tegata.matching.protocols import Learns
from tegata.pipeline.pipeline import Pipeline
from tegata.pipeline.record import Record
from tegata.pipeline.stored import MARK, Template

Comparable: TypeAlias = Photo | Template

# A tile of pairs is about a second's work. Both its sides are prepared anew, so neither is short.
_PROBES, _COLUMNS = 32, 2048


def template(
    photo: Comparable,
    *,
    modality: str | None = None,
    cropped: bool | None = None,
    matcher: MatcherLike | None = None,
    score: str | None = None,
    **options: Unpack[MatcherOptions],
) -> Template:
    """Do once the slow part of a comparison, for one photo. The options are those of `compare`.

    Given a template of an earlier release, it returns today's, which is quicker to use.

    Raises:
        PhotoError: The photo cannot be read or shows no usable region.
    """
    photo = opened(photo)
    pipeline, _ = choose_for([photo], modality, cropped, matcher, score, options)
    probe = pipeline.examine(photo, file_of(photo) or None)
    record = Record(probe.region.surround, probe.region.detection, None)
    return Template.of(pipeline.settings, pipeline.identity, record, pipeline.pack(probe.template))


def scores(
    references: Iterable[Comparable],
    probes: Iterable[Comparable],
    *,
    modality: str | None = None,
    cropped: bool | None = None,
    matcher: MatcherLike | None = None,
    score: str | None = None,
    **options: Unpack[MatcherOptions],
) -> Floats:
    """Score each probe against each reference, on all cores. The options are those of `compare`.

    Returns:
        (probes, references) float32, each exactly the score that `compare` gives the pair.

    Raises:
        PhotoError: One of the photos cannot be used.
        TemplateError: The templates were made with other options than these, or than each other.
    """
    named = _named(references, "references")
    split = len(named)
    named += _named(probes, "probes") if probes is not references else []
    pipeline, score = choose_for([each for each, _ in named], modality, cropped, matcher, score, options)
    engine = pipeline.matcher

    ready = {at: pipeline.unpack(*each) for at, each in enumerate(named) if pipeline.is_current(each[0])}
    others = (each for at, each in enumerate(named) if at not in ready)
    examined = map_on_cores(lambda each: pipeline.examine(*each).template, others)
    templates = [ready[at] if at in ready else next(examined) for at in range(len(named))]
    columns, rows = templates[:split], templates if probes is references else templates[split:]
    table = np.empty((len(rows), len(columns)), np.float32)
    if not table.size:
        return table
    prepared = engine.references(columns, [""] * len(columns))

    def fill(tile: tuple[slice, slice]) -> None:
        table[tile] = engine.score(rows[tile[0]], prepared[tile[1]], [score]).reshape(table[tile].shape)

    list(map_on_cores(fill, product(_cut(len(rows), _PROBES), _cut(len(columns), _COLUMNS))))
    return table


def choose_for(
    given: Sequence[Comparable],
    modality: str | None,
    cropped: bool | None,
    matcher: MatcherLike | None,
    score: str | None,
    options: MatcherOptions,
) -> tuple[Pipeline, str]:
    """Return the pipeline and the score for single pairs. What is left open is as in the first template."""
    check_option_names(options)
    asked = [] if score is None else [score]
    if saved := next((each.settings for each in given if isinstance(each, Template)), None):
        modality, cropped = modality or saved["modality"], saved["cropped"] if cropped is None else cropped
        if matcher is None or matcher == saved["matcher_name"]:
            wishes = {option: wish for option, wish in options.items() if wish}
            matcher, options = _restored(saved["matcher_name"], saved["options"] | wishes), {}
    pipeline = Pipeline.choose(modality=modality, cropped=cropped, matcher=matcher, scores=asked, **options)
    if isinstance(engine := pipeline.matcher, Learns):
        raise TegataError(
            f"The {engine.name} matcher learns from several people, so it cannot decide on two photos. "
            "Choose another matcher, or evaluate a folder with --enroll."
        )
    return pipeline, choose_scores(engine, asked)[0]


def opened(given: Comparable) -> Comparable:
    """Take a template's bytes for the template, where any other bytes are a photo."""
    if isinstance(given, bytes | bytearray | memoryview) and given[: len(MARK)] == MARK:
        return Template.from_bytes(given)
    return given


def _restored(name: str, options: dict[str, Any]) -> MatcherLike:
    try:
        return restore_matcher(name, options)
    except UnknownMatcherError:
        raise TemplateError(
            f"The template was made with the matcher {name}, which no installed package offers. "
            "Pass it as matcher=."
        ) from None


def _named(given: Any, role: str) -> list[tuple[Any, str]]:
    listed = given if is_several(given) else [given]
    return [(opened(each), file_of(each) or f"{role}[{at}]") for at, each in enumerate(listed)]


def _cut(length: int, step: int) -> list[slice]:
    return [slice(start, start + step) for start in range(0, length, step)]
