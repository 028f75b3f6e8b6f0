"""Search a gallery: rank everyone by their sketches, and score the best in full."""

import threading
from collections.abc import Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats
from tegata.gallery.contents import Contents, Entry
from tegata.matching.protocols import Sketches

SHORT_LIST = 128
"""How many samples a search scores at least. Twice as many find hardly a match more on the tuning sets."""

_TEMPLATES_AT_ONCE = 2048  # bounds the memory of a search that has no short list


class _Catalogue(NamedTuple):
    """All samples of one state of a gallery. It never changes, so threads read it without a lock.

    Attributes:
        shelves: Their samples and sketches, by their ids, which are new whenever their content is.
        sketches: (samples, bytes) in the order of `samples`.
    """

    shelves: dict[str, tuple[list[Entry], bytes]]
    samples: list[Entry]
    sketches: NDArray[np.uint8]


class Index:
    """What one process keeps in memory to search a gallery. Threads share it."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._catalogue = _Catalogue({}, [], np.empty((0, 0), np.uint8))

    def search(
        self, contents: Contents, probe: Any, threshold: float, *, without: str | None = None
    ) -> tuple[list[Entry], Floats]:
        """Return the samples that may match a template, and their scores.

        Args:
            threshold: The score of a match. The short list grows for as long as its end holds matches, so
                that a crowd of them cannot hide the best.
            without: A person to pass over.
        """
        catalogue, matcher = self.refresh(contents), contents.pipeline.matcher
        if len(catalogue.samples) <= SHORT_LIST or not isinstance(matcher, Sketches):
            everyone = [sample for sample in catalogue.samples if sample.person != without]
            return everyone, score_samples(contents, probe, everyone)
        order = np.argsort(-matcher.score_sketches(probe, catalogue.sketches))
        ranked = (sample for row in order if (sample := catalogue.samples[row]).person != without)
        samples, scores = [], np.empty(0, np.float32)
        while batch := list(islice(ranked, SHORT_LIST)):
            samples += batch
            scores = np.append(scores, score_samples(contents, probe, batch))
            if scores[-SHORT_LIST // 2 :].max() < threshold:
                break
        return samples, scores

    def refresh(self, contents: Contents) -> _Catalogue:
        """Read the shelves that have changed since the last search, and forget those that are gone."""
        numbers = {id: number for number, id in enumerate(contents.state.shelves) if id}
        with self._lock:
            known = self._catalogue.shelves
            if numbers.keys() != known.keys():
                shelves = {id: known.get(id) or contents.sketches(number) for id, number in numbers.items()}
                samples = list(chain.from_iterable(listed for listed, _ in shelves.values()))
                sketches = np.frombuffer(b"".join(joined for _, joined in shelves.values()), np.uint8)
                width = len(sketches) // max(len(samples), 1)
                self._catalogue = _Catalogue(shelves, samples, sketches.reshape(len(samples), width))
            return self._catalogue


def score_samples(contents: Contents, probe: Any, samples: Sequence[Entry]) -> Floats:
    """Fetch the templates of these samples, and score a probe against each."""
    matcher, scores = contents.pipeline.matcher, np.empty(len(samples), np.float32)
    for start in range(0, len(samples), _TEMPLATES_AT_ONCE):
        batch = samples[start : start + _TEMPLATES_AT_ONCE]
        templates: Any = contents.templates(batch)
        references = matcher.references(templates, [sample.person for sample in batch])
        scores[start : start + len(batch)] = matcher.score(
            [probe], references, [contents.pipeline.deciding_score]
        )
    return scores
