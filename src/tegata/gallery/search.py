"""Search a gallery: rank everyone by their sketches, and score the best in full."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Integers
from tegata.gallery.contents import Contents
from tegata.gallery.index import Catalogue
from tegata.gallery.shelves import Entry
from tegata.gallery.vault import Vault
from tegata.matching.protocols import Sketches
from tegata.pipeline import Pipeline
from tegata.pipeline.scoring import score_templates

SHORT_LIST = 128
"""How many samples a search scores at least. Twice as many find hardly a match more on the tuning sets."""

POOLED = 5
"""From so many photos of one palm or face, their ranking together needs a shorter list than each alone."""

_POOLED_SHARE = 0.02  # of the samples, within an eighth and a half of the short list

_TEMPLATES_AT_ONCE = 2048  # bounds the memory of a search that has no short list

Templates: TypeAlias = Callable[[Sequence[Entry]], NDArray[Any]]
"""Gives what `Contents.templates` gives."""


class OvertakenError(Exception):
    """A sample has been removed or renamed since its catalogue was made."""


def templates_later(vault: Vault, seen: Contents) -> Templates:
    """Return what fetches samples of this state after its transaction, each time in a short one of its own.

    Threads may share it. It raises `OvertakenError` for a sample that is no longer there.
    """

    def templates(samples: Sequence[Entry]) -> NDArray[Any]:
        with vault.reading() as contents:
            changed = contents.state.stamp != seen.state.stamp
            if changed and any(sample not in contents.usable_of(sample.person) for sample in samples):
                raise OvertakenError
            fetched = contents.fetch(samples)
        return fetched()[1]

    return templates


@dataclass(frozen=True)
class Search:
    """The samples of a catalogue, and the way to their templates."""

    pipeline: Pipeline
    catalogue: Catalogue
    templates: Templates

    def matches(self, probe: Any, threshold: float) -> tuple[list[Entry], Floats]:
        """Return the samples that may match a template, and their scores.

        Args:
            threshold: The score of a match. The short list grows for as long as its end holds matches, so
                that a crowd of them cannot hide the best.
        """
        catalogue = self.catalogue
        if (rough := self._score_sketches([probe], catalogue.gone)) is None:
            everyone = catalogue.samples(catalogue.rows)
            return everyone, self.score([probe], everyone)[0]
        samples, scores = [], np.empty(0, np.float32)
        while batch := catalogue.samples(_take_best(rough[0], SHORT_LIST)):
            samples += batch
            scores = np.append(scores, self.score([probe], batch))
            if scores[-SHORT_LIST // 2 :].max() < threshold:
                break
        return samples, scores

    def others(self, probes: Sequence[Any], own: Integers) -> tuple[list[Entry], Floats]:
        """Return other people's samples that may match, and their (probes, samples) scores.

        Args:
            probes: One template, or at least `POOLED` of one palm or face.
            own: The rows of their person.
        """
        if (rough := self._score_sketches(probes, np.append(self.catalogue.gone, own))) is None:
            rows = np.setdiff1d(self.catalogue.rows, own)
        elif len(probes) == 1:
            rows = _take_best(rough[0], SHORT_LIST)
        else:  # Together they raise a faint match, but would drown one that only a single photo has.
            alone, together = rough.max(axis=0), rough.sum(axis=0)
            count = math.ceil(np.clip(_POOLED_SHARE * len(alone), SHORT_LIST / 8, SHORT_LIST / 2))
            rows = _take_best(alone, math.ceil(count / 8))
            together[rows] = -np.inf
            rows = np.append(rows, _take_best(together, count - len(rows)))
        samples = self.catalogue.samples(rows)
        return samples, self.score(probes, samples)

    def score(self, probes: Sequence[Any], samples: Sequence[Entry]) -> Floats:
        """Fetch the templates of these samples, and give (probes, samples) scores."""
        matcher, name = self.pipeline.matcher, self.pipeline.deciding_score
        scores = np.empty((len(probes), len(samples)), np.float32)
        for start in range(0, len(samples), _TEMPLATES_AT_ONCE):
            batch = samples[columns := slice(start, start + _TEMPLATES_AT_ONCE)]
            scores[:, columns] = score_templates(matcher, probes, self.templates(batch), name)
        return scores

    def _score_sketches(self, probes: Sequence[Any], passed_over: Integers) -> Floats | None:
        """Give (probes, rows), with -inf just for those passed over, or None if everyone is to be scored."""
        matcher, sketches = self.pipeline.matcher, self.catalogue.sketches
        if len(sketches) - len(self.catalogue.gone) <= SHORT_LIST or not isinstance(matcher, Sketches):
            return None
        rough = np.fmax([matcher.score_sketches(probe, sketches) for probe in probes], -1e30)
        rough[:, passed_over] = -np.inf
        return np.asarray(rough)


def _take_best(rough: Floats, count: int) -> Integers:
    """Give the best rows, from the top down, and pass them over from now on."""
    rows = np.argpartition(-rough, min(count, len(rough) - 1))[:count]
    rows = rows[np.argsort(-rough[rows])]
    rows, rough[rows] = rows[rough[rows] > -np.inf], -np.inf
    return rows
