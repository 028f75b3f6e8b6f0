"""What an evaluation shows beside its figures: plots, and the photos that deserve a look."""

from dataclasses import dataclass
from pathlib import Path

from tegata._support.arrays import Floats, Integers
from tegata.evaluation.sources import Sources
from tegata.images.labels import LabelledPhoto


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
class SearchPlots:
    """How searches of the gallery fare by one score.

    Attributes:
        cmc: (identities,) the share of mated probes that are found at rank 1, 2 and so on, or better.
        fpir: (points,) falling from 1 to 0: the open-set curve. It is empty if no stranger searched.
        fnir: (points,) rising to 1, from the share that miss rank 1.
    """

    cmc: Floats
    fpir: Floats
    fnir: Floats


@dataclass(frozen=True, eq=False)
class FusionPlots:
    """The palm paper's two plots of count and concentration.

    Attributes:
        count: The name of the count that ran: "count" or "count-sum".
        genuine: (2, pairs) count and concentration of an even draw of a few thousand pairs. Both may be 0.
        impostor: The same.
        weights: (weights,) the count's share in the fused score, from 0 to 1.
        eers: (weights,) the EER with each. The lowest is fitted to these very pairs, so it is no result.
        exact: Whether `eers` rests on all pairs. If not, on the hardest and a weighted draw of the rest.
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
        either: Nothing tells which of the two photos is the misfiled one.
    """

    photo: Path
    label: str
    own_score: float | None
    likely_label: str
    match: Path | None
    score: float
    either: bool = False


@dataclass(frozen=True)
class Suspects:
    """The likely label errors, the likeliest first, and how many photos could not be checked for one."""

    errors: tuple[LabelError, ...]
    unchecked: int


@dataclass(frozen=True, eq=False)
class Details:
    """What the report shows beside the figures. Pairs and label errors go by the first score.

    Attributes:
        plots: For each score.
        searches: For each score, if the protocol has a gallery.
        fusion: None unless a count and the concentration both ran.
        worst_genuine: The lowest genuine pairs, the worst first.
        worst_impostor: The highest impostor pairs, the worst first.
        suspects: None for a list of pairs.
        duplicates: Groups of photos that are copies of one picture.
        unlabelled: How many of the failed photos have no label. They were never read, so none was refused.
        sources: Where the photos came from.
    """

    plots: dict[str, ScorePlots]
    searches: dict[str, SearchPlots]
    fusion: FusionPlots | None
    worst_genuine: tuple[ScoredPair, ...]
    worst_impostor: tuple[ScoredPair, ...]
    suspects: Suspects | None
    duplicates: tuple[tuple[LabelledPhoto, ...], ...]
    unlabelled: int
    sources: Sources

    @property
    def label_errors(self) -> tuple[LabelError, ...]:
        """The likeliest first."""
        return self.suspects.errors if self.suspects else ()
