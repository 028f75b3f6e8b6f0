"""What every matcher offers, and the abilities that one declares by having their methods."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Pixels
from tegata.matching.points.correspondences import Correspondences
from tegata.regions import Framing
from tegata.scrambling.header import Scrambling


class References(Protocol):
    """What probes are scored against: one column for each template, or for each identity if learnt."""

    @property
    def labels(self) -> Sequence[str]:
        """The identity of each column."""

    def __getitem__(self, columns: slice) -> Self:
        """Return some of the columns, without copying them."""


@dataclass(frozen=True)
class Stack:
    """The references of a matcher that learns nothing: its templates, which are records of one size."""

    templates: NDArray[Any]
    labels: Sequence[str]

    def __getitem__(self, columns: slice) -> "Stack":
        return Stack(self.templates[columns], self.labels[columns])


class Thresholds(Protocol):
    """What is known of the scores of strangers."""

    def at(self, fmr: float, attempts: int) -> float:
        """Return what a stranger's best of so many scores reaches at this rate, or raise `UndecidedError`."""


class Matcher(Protocol):
    """Turns regions into templates, and pairs of templates into scores.

    If it has options, it is a frozen dataclass of them. It can be pickled, and called from many threads.
    """

    @property
    def name(self) -> str:
        """The matcher's key in `MATCHERS`, or the name of its entry point if it has one."""

    @property
    def variant(self) -> str:
        """The name with the options that change the scores."""

    @property
    def version(self) -> int | str:
        """Changes whenever a template, a sketch or a score would. A network's hash belongs in it."""

    @property
    def template_type(self) -> np.dtype[Any]:
        """The layout of a template's bytes."""

    @property
    def score_names(self) -> tuple[str, ...]:
        """The scores on offer, the most accurate first."""

    def template(self, region: Pixels) -> Any:
        """Derive a template from a grey region of any size, or raise `PhotoError`."""

    def references(self, templates: Sequence[Any], labels: Sequence[str]) -> References:
        """Prepare labelled templates to be scored against."""

    def score(self, probes: Sequence[Any], references: Any, names: Sequence[str]) -> Floats:
        """Return float32 scores of shape (names, probes, columns), the same in whatever batch."""


@runtime_checkable
class Sketches(Protocol):
    """Spares a gallery most of a search."""

    def sketch(self, template: Any) -> NDArray[np.uint8]:
        """Cut a template down to a few bytes, always as many."""

    def score_sketches(self, probe: Any, sketches: NDArray[np.uint8]) -> Floats:
        """Score each row of `sketches` roughly: well enough to rank them, but not to decide.

        Of some thousands or more, those that are far from the best may all get the same low score.
        """


@runtime_checkable
class Explains(Protocol):
    """Has something for `--explain` to draw."""

    def correspond(self, reference: Any, probe: Any) -> Correspondences:
        """Find the corresponding points of two templates."""


@runtime_checkable
class Aligns(Protocol):
    """Has no points for `--explain` to draw, but can show what it looked at."""

    def aligned(self, region: Pixels) -> Pixels:
        """Return the pixels that a region's template is derived from."""


@runtime_checkable
class Unmirrors(Protocol):
    """Matches a mirrored photo too, so that `--explain` has to turn it round."""

    def lies_mirrored(self, reference: Any, probe: Any) -> bool:
        """Tell whether the probe's mirror image is more like the reference than the probe is."""


@runtime_checkable
class Learns(Protocol):
    """Trains its references, one for each identity, and so has to learn its thresholds as well."""

    @property
    def deciding_score(self) -> str:
        """The score that the thresholds are for."""

    def require_evidence(self, people: int, fmr: float, *, identifying: bool) -> None:
        """Raise `UndecidedError` if so few people cannot support the FMR, before any time is spent."""

    def learn_thresholds(self, templates: Sequence[Any], labels: Sequence[str]) -> Thresholds:
        """Find out how strangers score against the references of these templates."""

    def save_model(self, references: Any, thresholds: Any) -> bytes:
        """Return what was learnt, for a gallery to keep."""

    def load_model(self, saved: bytes) -> tuple[References, Thresholds]:
        """Undo `save_model`."""


@runtime_checkable
class Calibrated(Protocol):
    """Brings its own calibration, in place of one that is shipped with Tegata."""

    def calibration(self, modality: str, score: str) -> dict[int, float] | None:
        """Give a score's threshold at some values of log10 FMR, if it has any."""


@runtime_checkable
class Bounded(Protocol):
    """Has scores that end somewhere, which extrapolated thresholds approach and do not pass."""

    @property
    def best_score(self) -> float:
        """What a photo scores against itself."""


@runtime_checkable
class TakesScrambled(Protocol):
    """Gives EtC faces the scores of plain ones."""

    def suited_to(self, scrambling: Scrambling) -> Matcher:
        """Return the matcher with the options that these faces were prepared with."""

    def scrambled_template(self, face: Pixels) -> Any:
        """Derive a template from a face that was prepared and scrambled."""


@runtime_checkable
class TakesColour(Protocol):
    """Wants regions cut in its own way, and passed to `template` in RGB where the sample has colour."""

    @property
    def colour_framing(self) -> Framing:
        """Places them, by the anchors of the modality."""


@runtime_checkable
class TakesPlace(Protocol):
    """Wants to know where a region lay in its photo, where that is known."""

    def placed(self, template: Any, centre: complex, edge: complex) -> Any:
        """Return the template with the region's centre and top edge: x + iy in diagonals from the middle."""


@runtime_checkable
class Warms(Protocol):
    """Has work to do on first use, which a server does before it opens."""

    def warm(self) -> None:
        """Load and compile all that a gallery will call."""
