"""What an evaluation found. Rates are fractions."""

from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from tegata.arrays import Floats, Integers
from tegata.folders import Failure
from tegata.labels import LabelledPhoto


class Interval(NamedTuple):
    """A 95% confidence interval."""

    low: float
    high: float


@dataclass(frozen=True)
class Settings:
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
class Identification:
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
    identification: Identification | None


@dataclass(frozen=True)
class Seconds:
    """Wall-clock time from photos to templates, and from templates to counted scores."""

    extract: float
    compare: float


@dataclass(frozen=True, eq=False)
class ScorePlots:
    """What the plots of one score show.

    Attributes:
        fmr: (points,) falling from 1 to 0: at most a few thousand points of the DET curve.
        fnmr: (points,) rising from 0 to 1. The ROC curve is `1 - fnmr` against `fmr`.
        edges: (bins + 1,) evenly spaced from the lowest score to the highest.
        genuine: (bins,) how many genuine pairs fall in each bin.
        impostor: (bins,) the same for impostor pairs.
    """

    fmr: Floats
    fnmr: Floats
    edges: Floats
    genuine: Integers
    impostor: Integers


@dataclass(frozen=True, eq=False)
class FusionPlots:
    """The palm paper's two plots of count and concentration.

    Attributes:
        count: The name of the count that ran: "count" or "count-sum".
        genuine: (2, pairs) count and concentration of an even sample of a few thousand pairs. Both may be 0.
        impostor: The same.
        weights: (weights,) the count's share in the fused score, from 0 to 1.
        eers: (weights,) the EER with each. The lowest is fitted to these very pairs, so it is no result.
        exact: Whether `eers` rests on all pairs. If not, on the hardest and a weighted sample of the rest.
    """

    count: str
    genuine: Floats
    impostor: Floats
    weights: Floats
    eers: Floats
    exact: bool


@dataclass(frozen=True)
class ScoredPair:
    """One pair. `reference` is None where the probe was scored against a whole enrolled identity."""

    reference: Path | None
    reference_label: str
    probe: Path
    probe_label: str
    score: float


@dataclass(frozen=True)
class LabelError:
    """A photo that is unlike the others of its label, and clearly like another identity.

    Attributes:
        photo: Its path.
        label: The label that it has.
        own_score: Its mean score against that label, or None if it is in no genuine pair.
        likely_label: The label of its best match among other identities.
        match: That photo, or None if it is a whole enrolled identity.
        score: The score of that match.
    """

    photo: Path
    label: str
    own_score: float | None
    likely_label: str
    match: Path | None
    score: float


@dataclass(frozen=True, eq=False)
class Details:
    """What the report shows beside the figures. Pairs and label errors go by the first score.

    Attributes:
        plots: For each score.
        fusion: None unless a count and the concentration both ran.
        worst_genuine: The lowest genuine pairs, the worst first.
        worst_impostor: The highest impostor pairs, the worst first.
        label_errors: The likeliest first.
        duplicates: Groups of photos that are copies of one picture.
    """

    plots: dict[str, ScorePlots]
    fusion: FusionPlots | None
    worst_genuine: tuple[ScoredPair, ...]
    worst_impostor: tuple[ScoredPair, ...]
    label_errors: tuple[LabelError, ...]
    duplicates: tuple[tuple[LabelledPhoto, ...], ...]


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

    settings: Settings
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
