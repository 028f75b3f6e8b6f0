"""What every matcher offers, so that comparison, evaluation and the gallery need not know which they hold."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from tegata.arrays import Floats, Pixels


class References(Protocol):
    """What probes are scored against: one column for each template, or for each identity if learnt."""

    @property
    def labels(self) -> Sequence[str]:
        """The identity of each column."""

    def __getitem__(self, columns: slice) -> Self:
        """Return some of the columns, without copying them."""


class Matcher(Protocol):
    """Turns regions into templates, and pairs of templates into scores.

    Matchers hold no state but their options. They can be pickled, and called from many threads at once.
    One that also has `sketch` and `score_sketches`, as `PocMatcher` has, spares a gallery most of a search.
    """

    @property
    def name(self) -> str:
        """The matcher's key in `MATCHERS`."""

    @property
    def variant(self) -> str:
        """The name with the options that change the scores: what a calibration is filed under."""

    @property
    def version(self) -> int:
        """Raised whenever a region would give another template or sketch. Galleries then rebuild theirs."""

    @property
    def template_type(self) -> np.dtype[Any]:
        """The layout of a template's bytes."""

    @property
    def score_names(self) -> tuple[str, ...]:
        """The scores on offer, the most accurate first."""

    @property
    def learns(self) -> bool:
        """Whether `references` trains on its templates, and so needs several identities."""

    def template(self, region: Pixels) -> Any:
        """Derive a template from a grey region of any size, or raise `PhotoError`."""

    def references(self, templates: Sequence[Any], labels: Sequence[str]) -> References:
        """Prepare labelled templates to be scored against."""

    def score(self, probes: Sequence[Any], references: Any, names: Sequence[str]) -> Floats:
        """Return float32 scores of shape (names, probes, columns), the same in whatever batch."""


@dataclass(frozen=True)
class Stack:
    """The references of a matcher that learns nothing: its templates, which are records of one size."""

    templates: NDArray[np.void]
    labels: Sequence[str]

    def __getitem__(self, columns: slice) -> "Stack":
        return Stack(self.templates[columns], self.labels[columns])
