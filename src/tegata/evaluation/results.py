"""An evaluation's figures. Rates are fractions."""

from dataclasses import asdict, dataclass, field
from typing import Any

from tegata.evaluation.bootstrap import Interval
from tegata.evaluation.details import Details
from tegata.images.folders import Failure


@dataclass(frozen=True)
class EvaluationSettings:
    """What was evaluated, and how. The names are those of `evaluate`'s arguments.

    Attributes:
        protocol: "all-pairs", "probes" or "enroll".
        matcher: Its name with the options that change the scores.
        version: Tegata's.
    """

    protocol: str
    folder: str
    probes: str | None
    enroll: int | None
    seed: int
    identity: str | None
    modality: str
    cropped: bool
    matcher: str
    fmr: float
    version: str


@dataclass(frozen=True)
class DecisionRates:
    """What Tegata's own threshold did on the data.

    Attributes:
        fmr: The share of impostor pairs that it accepted.
        fnmr: The share of genuine pairs that it rejected.
        frr: The same with the genuine pairs of failed photos added, as rejections.
    """

    fmr: float
    fnmr: float
    frr: float


@dataclass(frozen=True)
class Intervals:
    """The intervals of the figures of the same names, from resampling identities; None where those are."""

    eer: Interval
    fnmr_at_fmr: dict[float, Interval | None]


@dataclass(frozen=True)
class IdentificationRates:
    """How well a search of the gallery finds the right identity.

    Attributes:
        gallery: How many identities it holds.
        mated: How many probes show one of them.
        non_mated: How many searches the FPIR rests on: each probe with its own identity left out of the
            gallery or, for a matcher that learns, only the probes of identities that were never enrolled.
        rank: For each k, the share of mated probes whose identity is among the best k.
        fnir_at_fpir: The share of them that miss rank 1 or the threshold; None for too few searches.
        rank_intervals: The intervals of `rank`.
        fnir_intervals: Those of `fnir_at_fpir`.
    """

    gallery: int
    mated: int
    non_mated: int
    rank: dict[int, float]
    fnir_at_fpir: dict[float, float | None]
    rank_intervals: dict[int, Interval]
    fnir_intervals: dict[float, Interval | None]


@dataclass(frozen=True)
class ScoreRates:
    """The error rates of one score.

    Attributes:
        eer: The equal error rate.
        fnmr_at_fmr: The FNMR at each of some FMRs; None where there are too few impostor pairs to tell.
        intervals: How sure those are.
        d_prime: How far apart the two kinds of score lie; None if neither varies.
        threshold: Tegata's threshold for the FMR asked, or None if the score has no calibration.
        decisions: What that threshold did, or None likewise.
        identification: None where the protocol has no gallery.
    """

    eer: float
    fnmr_at_fmr: dict[float, float | None]
    intervals: Intervals
    d_prime: float | None
    threshold: float | None
    decisions: DecisionRates | None
    identification: IdentificationRates | None


@dataclass(frozen=True)
class Seconds:
    """Wall-clock time from photos to templates, and from templates to counted scores."""

    extract: float
    compare: float


@dataclass(frozen=True)
class Evaluation(ScoreRates):
    """The result of `evaluate`. Its own rates are those of the first score.

    Attributes:
        settings: The protocol and the options.
        images: How many photos were found, the failed ones among them.
        identities: How many labels the usable photos have.
        failed: The photos that are in no pair.
        failure_to_acquire: The share of the labelled photos that were refused.
        genuine: How many genuine pairs were scored.
        impostor: How many impostor pairs were scored.
        scores: The rates of each score that was named, or else of the matcher's default.
        seconds: How long it took.
        details: Curves, and the photos that deserve a look.
    """

    settings: EvaluationSettings
    images: int
    identities: int
    failed: tuple[Failure, ...]
    failure_to_acquire: float
    genuine: int
    impostor: int
    scores: dict[str, ScoreRates]
    seconds: Seconds
    details: Details = field(repr=False, compare=False)

    def summary(self) -> dict[str, Any]:
        """Return all but the `details` as plain values: what `--json` prints."""
        return {name: value for name, value in asdict(self).items() if name != "details"}
