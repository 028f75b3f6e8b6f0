"""An evaluation's figures. Rates are fractions."""

from collections.abc import Iterator
from copy import copy
from dataclasses import asdict, dataclass, field
from typing import Any

from tegata._support.text import percent
from tegata.evaluation.bootstrap import Interval
from tegata.evaluation.details import Details
from tegata.images.folders import Failure


@dataclass(frozen=True)
class EvaluationSettings:
    """What was evaluated, and how. The names are those of `evaluate`'s arguments.

    Attributes:
        protocol: "all-pairs", "probes", "enroll" or "pairs". With both probes and an enrolment, "probes".
        folder: None for a list of photos, as `probes` is.
        matcher: Its name with the options that change the scores. Commas part several.
        calibrated: Whether the user brought a calibration.
        version: Tegata's.
    """

    protocol: str
    folder: str | None
    probes: str | None
    pairs: str | None
    enroll: int | None
    seed: int
    identity: str | None
    modality: str
    cropped: bool
    matcher: str
    calibrated: bool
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
    accuracy: Interval | None


@dataclass(frozen=True)
class Folds:
    """What lies behind the accuracy on a list of pairs.

    Attributes:
        accuracies: That of each fold.
        standard_error: Of their mean, as LFW asks for it.
        listed: Whether the list stated the folds.
        unscored: How many pairs have a refused photo. They count as errors.
    """

    accuracies: tuple[float, ...]
    standard_error: float
    listed: bool
    unscored: int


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
        accuracy: The share of a list's pairs that are decided rightly, fold by fold; None without a list.
        folds: None likewise.
    """

    eer: float
    fnmr_at_fmr: dict[float, float | None]
    intervals: Intervals
    d_prime: float | None
    threshold: float | None
    decisions: DecisionRates | None
    identification: IdentificationRates | None
    accuracy: float | None
    folds: Folds | None


@dataclass(frozen=True)
class Gap:
    """One score's figure less another's, with the interval from resampling the identities for both."""

    value: float
    interval: Interval

    @property
    def clear(self) -> bool:
        """Whether the interval leaves out 0."""
        return not self.interval.low <= 0 <= self.interval.high


@dataclass(frozen=True)
class Differences:
    """How a score's figures differ from those of the score `against`; None where there is no such figure."""

    against: str
    eer: Gap | None
    fnmr_at_fmr: dict[float, Gap | None]
    rank_1: Gap | None
    accuracy: Gap | None

    def named(self) -> dict[str, Gap]:
        """Return those that were measured, under the names that people know."""
        gaps = {"Accuracy": self.accuracy, "EER": self.eer}
        gaps |= {f"FNMR at FMR {percent(fmr)}": gap for fmr, gap in self.fnmr_at_fmr.items()}
        return {name: gap for name, gap in (gaps | {"Rank 1": self.rank_1}).items() if gap}


@dataclass(frozen=True)
class Palms:
    """The labels that hold more than one palm.

    Attributes:
        split: Those whose two palms were given a label each, such as "ann/left" and "ann/right".
        by_scores: Those of them in which the hands' sides did not confirm it.
        doubtful: Those that may hold two palms, and were left as they are.
    """

    split: tuple[str, ...]
    by_scores: tuple[str, ...]
    doubtful: tuple[str, ...]

    def describe(self) -> Iterator[str]:
        """Yield a sentence for each finding."""
        if self.split:
            yield (
                f"Both hands lie under {_some(self.split)}, so the palms were told apart and each counts as "
                "an identity. --keep-labels turns that off."
            )
        if self.by_scores:
            yield (
                f"For {_some(self.by_scores)}, only the scores show it, not the sides of the hands. "
                "If those are two visits of one palm, the figures flatter."
            )
        if self.doubtful:
            yield (
                f"Under {_some(self.doubtful)}, some photos do not match the rest, and count as rejections. "
                "If they show the other hand, give each palm its own folder."
            )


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
        scores: The rates of each score that was named, or else of the matcher's default. With several
            matchers the keys are such as "poc:agreement".
        differences: For each of them but the first.
        palms: None unless a label holds both hands, or may.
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
    differences: dict[str, Differences]
    palms: Palms | None
    seconds: Seconds
    details: Details = field(repr=False, compare=False)

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints: plain values, without the `details` and keys that do not apply."""
        unused = {"details", *(name for name in ("differences", "palms") if not getattr(self, name))}
        if self.settings.pairs is None:
            unused |= {"pairs", "accuracy", "folds"}
        if not self.settings.calibrated:
            unused.add("calibrated")
        shallow = copy(self)
        vars(shallow)["details"] = None  # `asdict` would copy every photo that they hold.
        return asdict(
            shallow, dict_factory=lambda items: {key: each for key, each in items if key not in unused}
        )


def _some(labels: tuple[str, ...]) -> str:
    if len(labels) > 2:
        return f"{len(labels):,} labels, such as '{labels[0]}'"
    return " and ".join(f"'{label}'" for label in labels)
