"""What an evaluation found. Rates are fractions."""

from dataclasses import dataclass

from tegata.folders import Failure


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
class ScoreRates:
    """The error rates of one score.

    Attributes:
        eer: The equal error rate.
        fnmr_at_fmr: The FNMR at each of some FMRs; None where there are too few impostor pairs to tell.
        threshold: Tegata's threshold for the FMR asked, or None if the score has no calibration.
        decisions: What that threshold did, or None likewise.
    """

    eer: float
    fnmr_at_fmr: dict[float, float | None]
    threshold: float | None
    decisions: DecisionRates | None


@dataclass(frozen=True)
class Seconds:
    """Wall-clock time from photos to templates, and from templates to counted scores."""

    extract: float
    compare: float


@dataclass(frozen=True)
class Evaluation(ScoreRates):
    """The result of `evaluate`. Its own rates are those of the first score.

    Attributes:
        images: How many photos were found, the failed ones among them.
        failed: The photos that are in no pair.
        genuine: How many genuine pairs were scored.
        impostor: How many impostor pairs were scored.
        scores: The rates of each score that was named, or else of the matcher's default.
        seconds: How long it took.
    """

    images: int
    failed: tuple[Failure, ...]
    genuine: int
    impostor: int
    scores: dict[str, ScoreRates]
    seconds: Seconds
