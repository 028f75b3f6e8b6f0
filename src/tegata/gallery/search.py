"""Search a gallery: rank everyone by their sketches, and score the best in full."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata.gallery.contents import Contents
from tegata.gallery.index import Catalogue
from tegata.gallery.shelves import Entry
from tegata.matching.protocols import Sketches
from tegata.pipeline.scoring import score_templates

SHORT_LIST = 128
"""How many samples a search scores at least. Twice as many find hardly a match more on the tuning sets."""

POOLED = 5
"""From so many photos of one palm or face, their ranking together needs a shorter list than each alone."""

_POOLED_SHARE = 0.02  # of the samples, within an eighth and a half of the short list

_TEMPLATES_AT_ONCE = 2048  # bounds the memory of a search that has no short list


def search(
    contents: Contents, catalogue: Catalogue, probe: Any, threshold: float
) -> tuple[list[Entry], Floats]:
    """Return the samples that may match a template, and their scores.

    Args:
        threshold: The score of a match. The short list grows for as long as its end holds matches, so
            that a crowd of them cannot hide the best.
    """
    if (rough := _score_sketches(contents, catalogue, [probe], catalogue.gone)) is None:
        everyone = catalogue.samples(catalogue.rows)
        return everyone, score_samples(contents, [probe], everyone)[0]
    samples, scores = [], np.empty(0, np.float32)
    while batch := catalogue.samples(_take_best(rough[0], SHORT_LIST)):
        samples += batch
        scores = np.append(scores, score_samples(contents, [probe], batch))
        if scores[-SHORT_LIST // 2 :].max() < threshold:
            break
    return samples, scores


def search_others(
    contents: Contents, catalogue: Catalogue, probes: Sequence[Any], person: str
) -> tuple[list[Entry], Floats]:
    """Return other people's samples that may match, and their (probes, samples) scores.

    Args:
        probes: One template, or at least `POOLED` of one palm or face.
    """
    near = catalogue.shelves[contents.shelves.number_of(person)]
    own = near[[sample.person == person for sample in catalogue.samples(near)]]
    if (rough := _score_sketches(contents, catalogue, probes, np.append(catalogue.gone, own))) is None:
        rows = np.setdiff1d(catalogue.rows, own)
    elif len(probes) == 1:
        rows = _take_best(rough[0], SHORT_LIST)
    else:  # Together they raise a faint match, but would drown one that only a single photo has.
        alone, together = rough.max(axis=0), rough.sum(axis=0)
        count = math.ceil(np.clip(_POOLED_SHARE * len(alone), SHORT_LIST / 8, SHORT_LIST / 2))
        rows = _take_best(alone, math.ceil(count / 8))
        together[rows] = -np.inf
        rows = np.append(rows, _take_best(together, count - len(rows)))
    samples = catalogue.samples(rows)
    return samples, score_samples(contents, probes, samples)


def score_samples(contents: Contents, probes: Sequence[Any], samples: Sequence[Entry]) -> Floats:
    """Fetch the templates of these samples, and give (probes, samples) scores."""
    pipeline, scores = contents.pipeline, np.empty((len(probes), len(samples)), np.float32)
    for start in range(0, len(samples), _TEMPLATES_AT_ONCE):
        batch = samples[columns := slice(start, start + _TEMPLATES_AT_ONCE)]
        templates = contents.templates(batch)
        scores[:, columns] = score_templates(pipeline.matcher, probes, templates, pipeline.deciding_score)
    return scores


def _score_sketches(
    contents: Contents, catalogue: Catalogue, probes: Sequence[Any], passed_over: Integers
) -> Floats | None:
    """Give (probes, rows), with -inf just for those passed over, or None if everyone is to be scored."""
    matcher = contents.pipeline.matcher
    if len(catalogue.sketches) - len(catalogue.gone) <= SHORT_LIST or not isinstance(matcher, Sketches):
        return None
    rough = np.fmax([matcher.score_sketches(probe, catalogue.sketches) for probe in probes], -1e30)
    rough[:, passed_over] = -np.inf
    return np.asarray(rough)


def _take_best(rough: Floats, count: int) -> Integers:
    """Give the best rows, from the top down, and pass them over from now on."""
    rows = np.argpartition(-rough, min(count, len(rough) - 1))[:count]
    rows = rows[np.argsort(-rough[rows])]
    rows, rough[rows] = rows[rough[rows] > -np.inf], -np.inf
    return rows
