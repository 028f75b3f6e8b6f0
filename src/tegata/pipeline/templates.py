"""Make templates, and score many against many, for programs that keep their own."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any, Unpack

import numpy as np

from tegata._support.arrays import Floats, slices
from tegata._support.parallel import map_on_cores
from tegata.errors import TegataError
from tegata.images import file_of, is_several
from tegata.matching import MatcherLike, MatcherOptions, check_option_names, choose_scores
from tegata.matching.protocols import Learns
from tegata.pipeline.pipeline import Comparable, Pipeline
from tegata.pipeline.record import Record
from tegata.pipeline.scoring import score_references
from tegata.pipeline.stored import Template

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
    sides = {"references": _listed(references)}
    sides["probes"] = sides["references"] if probes is references else _listed(probes)
    named: dict[int, tuple[Any, str]] = {}  # Each is read once: two threads cannot share an open file.
    for role, side in sides.items():
        for at, each in enumerate(side):
            named.setdefault(id(each), (each, file_of(each) or f"{role}[{at}]"))
    given = [each for each, _ in named.values()]
    pipeline, score = choose_for(given, modality, cropped, matcher, score, options)
    engine = pipeline.matcher

    ready = {key: pipeline.unpack(*each) for key, each in named.items() if pipeline.is_current(each[0])}
    others = [key for key in named if key not in ready]
    ready |= zip(
        others, map_on_cores(lambda key: pipeline.examine(*named[key]).template, others), strict=True
    )
    columns, rows = ([ready[id(each)] for each in side] for side in sides.values())
    table = np.empty((len(rows), len(columns)), np.float32)
    if not table.size:
        return table
    prepared = engine.references(columns, [""] * len(columns))

    def fill(tile: tuple[slice, slice]) -> None:
        table[tile] = score_references(engine, rows[tile[0]], prepared[tile[1]], [score])[0]

    list(map_on_cores(fill, product(slices(len(rows), _PROBES), slices(len(columns), _COLUMNS))))
    return table


def choose_for(
    given: Sequence[Comparable],
    modality: str | None,
    cropped: bool | None,
    matcher: MatcherLike | None,
    score: str | None,
    options: MatcherOptions,
) -> tuple[Pipeline, str]:
    """Return the pipeline and the score for single pairs."""
    check_option_names(options)
    asked = [] if score is None else [score]
    templates = [each for each in given if isinstance(each, Template)]  # No photo is read yet.
    pipeline = Pipeline.choose(
        templates, modality=modality, cropped=cropped, matcher=matcher, scores=asked, **options
    )
    if isinstance(engine := pipeline.matcher, Learns):
        raise TegataError(
            f"The {engine.name} matcher learns from several people, so it cannot decide on two photos. "
            "Choose another matcher, or evaluate a folder with --enroll."
        )
    return pipeline, choose_scores(engine, asked)[0]


def _listed(given: Any) -> list[Any]:
    return list(given) if is_several(given) else [given]
