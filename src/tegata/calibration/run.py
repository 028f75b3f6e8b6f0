"""A calibration from end to end: label, extract, score, leave out what is misfiled, fit."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack

import numpy as np

from tegata._support.arrays import Floats, Integers
from tegata._support.defaults import HIGHEST_FMR
from tegata._support.files import PathLike, check_outputs
from tegata._support.parallel import Progress, no_progress
from tegata.calibration.fitting import EXPONENTS, fit_own_thresholds, measured_fmr
from tegata.calibration.strays import best_of_own, find_strays, of_strangers, sure_score
from tegata.errors import TegataError, UndecidedError
from tegata.evaluation import AllPairs, Sample, label_photos
from tegata.evaluation.contenders import misjudged
from tegata.evaluation.palms import choose_judge
from tegata.evaluation.samples import extract_for_each
from tegata.evaluation.tiles import score_on_cores
from tegata.images.folders import Failure
from tegata.images.labels import LabelledPhoto
from tegata.matching import Matcher, MatcherLike, MatcherOptions, choose_scores
from tegata.matching.protocols import Learns
from tegata.pipeline import Pipeline
from tegata.pipeline.calibration import Calibration
from tegata.pipeline.own_calibration import OwnCalibration

MAX_PHOTOS = 10_000
"""All their scores are held at once. So many can show an FMR of under one in a million."""

_NAMED = 10  # pairs of identities that are alike


@dataclass(frozen=True)
class Rate:
    """What a calibration does at one FMR.

    Attributes:
        measured: Whether the photos could show this FMR. If not, the threshold is extrapolated.
        fnmr: The share of photos that a gallery of the rest of their folder would refuse. It is None if no
            folder has two.
    """

    fmr: float
    threshold: float
    measured: bool
    fnmr: float | None


@dataclass(frozen=True)
class FolderCalibration(OwnCalibration):
    """The result of `calibrate`: a calibration, and what was seen on the way, which its file leaves out.

    Attributes:
        images: How many photos were found.
        failed: Those that could not be used.
        misfiled: Those that were left out, since they match another identity and not their own.
        alike: Some pairs of identities that match as if they were one. They count as strangers.
    """

    images: int
    failed: tuple[Failure, ...]
    misfiled: tuple[Failure, ...]
    alike: tuple[tuple[str, str], ...]
    rates: tuple[Rate, ...]

    def summary(self) -> dict[str, Any]:
        """Return what `--json` prints."""
        return {key: value for key, value in asdict(self).items() if key != "name"}


def calibrate(
    folder: PathLike,
    out: PathLike | None = None,
    *,
    identity: str | None = None,
    modality: str | None = None,
    cropped: bool = False,
    matcher: MatcherLike | None = None,
    score: str | None = None,
    progress: Progress = no_progress,
    **options: Unpack[MatcherOptions],
) -> FolderCalibration:
    """Fit thresholds for your own camera or matcher. Pass the result, or its file, as `calibration=`.

    Args:
        folder: Holds one subfolder for each identity, which may be a person with both hands.
        out: Where to write the file.
        identity: A regular expression that labels the photos, as in `evaluate`.
        options: These and the others are as in `compare`. The calibration is for just these.

    Raises:
        TegataError: The usable photos are too few to show any FMR.
    """
    found, asked = label_photos(folder, identity), [] if score is None else [score]
    paths = [photo.path for photo in found.photos]
    pipeline = Pipeline.choose(
        paths, modality=modality, cropped=cropped, matcher=matcher, scores=asked, **options
    )
    if isinstance(engine := pipeline.matcher, Learns):
        raise TegataError(
            f"The matcher {engine.name} learns its thresholds from the enrolled, and needs none."
        )
    (score,) = choose_scores(engine, asked)
    if len(paths) > MAX_PHOTOS:
        raise TegataError(f"{folder}: {len(paths):,} photos are too many. Calibrate on up to {MAX_PHOTOS:,}.")
    _weigh_evidence(folder, found.photos, found.unlabelled)
    check_outputs([] if out is None else [out], inputs=[*paths, *(each.path for each in found.unlabelled)])

    judge = choose_judge([pipeline])
    (samples, *judged), refused = extract_for_each(found.photos, [pipeline], progress, spare=judge)
    failed = (*found.unlabelled, *refused)
    _weigh_evidence(folder, samples, failed)
    table = _score_all(engine, samples, score, progress)
    names, labels = np.unique(np.array([sample.label for sample in samples], object), return_inverse=True)

    best = pipeline.best_score
    sure = sure_score(table, labels, best)
    strays = find_strays(table, labels, sure)
    if judge and (judge, judge.deciding_score) != (pipeline, score):  # A weak matcher is sure of little.
        strays |= _strays_by(judge, judged[0], labels, progress)
    misfiled = tuple(
        Failure(str(samples[row].path), f"it matches '{names[other]}', and not '{samples[row].label}'.")
        for row, other in sorted(strays.items())
    )
    kept = [row for row in range(len(samples)) if row not in strays]
    identities, measured = _weigh_evidence(folder, [samples[row] for row in kept], (*failed, *misfiled))
    table, labels = table[np.ix_(kept, kept)], labels[kept]

    impostor = of_strangers(table, labels)
    known = _known_thresholds(pipeline.for_faces() if misjudged(pipeline, samples) else pipeline, score)
    thresholds = fit_own_thresholds(impostor, measured, known, best).tolist()
    curve = Calibration("", dict(zip(EXPONENTS.tolist(), thresholds, strict=True)), best)
    result = FolderCalibration(
        settings=pipeline.settings,
        derivation=pipeline.identity,
        score=score,
        exponents=EXPONENTS.tolist(),
        thresholds=thresholds,
        measured_fmr=measured,
        identities=identities,
        impostor=len(impostor),
        images=len(samples) + len(failed),
        failed=failed,
        misfiled=misfiled,
        alike=tuple((names[one], names[other]) for one, other in _alike(table, labels, sure)),
        rates=_rates(curve, measured, table, labels),
    )
    if out is not None:
        result.save(out)
    return result


def _weigh_evidence(
    folder: PathLike, photos: Sequence[LabelledPhoto], lost: Sequence[Failure]
) -> tuple[int, float]:
    """Return the number of identities and the lowest FMR that they can show, or raise if there is none."""
    sizes = Counter(photo.label for photo in photos).values()
    pairs = math.comb(len(photos), 2) - sum(math.comb(size, 2) for size in sizes)
    if (lowest := measured_fmr(len(sizes), pairs)) <= HIGHEST_FMR:
        return len(sizes), lowest
    cause = f" {len(lost):,} could not be used, such as {lost[0].path}: {lost[0].reason}" if lost else ""
    raise TegataError(
        f"{folder}: too few photos to support any FMR. It has {len(photos):,}, and the number of identities "
        f"is {len(sizes):,}. Bring at least 9 identities with 3 photos each, and better 100.{cause}"
    )


def _known_thresholds(pipeline: Pipeline, score: str) -> Floats | None:
    try:
        return np.array(
            [pipeline.decider(10.0**exponent, score).threshold() for exponent in EXPONENTS.tolist()]
        )
    except UndecidedError:
        return None


def _score_all(matcher: Matcher, samples: Sequence[Sample], score: str, progress: Progress) -> Floats:
    """Return (photos, photos) scores with -inf on the diagonal. Each pair is scored one way round."""
    pairing, done = AllPairs().pair(matcher, samples), 0
    table = np.full((len(samples),) * 2, -np.inf, np.float32)
    for scored in score_on_cores(pairing, [score]):
        paired, tile = scored.genuine | scored.impostor, scored.tile
        values = scored.scores[0][paired]
        table[tile.probes, tile.targets][paired] = table.T[tile.probes, tile.targets][paired] = values
        progress("Pairs", done := done + len(values), pairing.pairs)
    return table


def _strays_by(
    judge: Pipeline, samples: Sequence[Sample], labels: Integers, progress: Progress
) -> dict[int, int]:
    rows = [row for row, sample in enumerate(samples) if sample.template is not None]
    if len(set(labels[rows].tolist())) < 2:
        return {}
    table = _score_all(judge.matcher, [samples[row] for row in rows], judge.deciding_score, progress)
    found = find_strays(table, labels[rows], sure_score(table, labels[rows], None))
    return {rows[at]: other for at, other in found.items()}


def _alike(table: Floats, labels: Integers, sure: float) -> list[tuple[int, int]]:
    rows, columns = np.nonzero((table >= sure) & (labels[:, None] < labels))
    pairs = Counter(zip(labels[rows].tolist(), labels[columns].tolist(), strict=True))
    return [pair for pair, _ in pairs.most_common(_NAMED)]


def _rates(curve: Calibration, measured: float, table: Floats, labels: Integers) -> tuple[Rate, ...]:
    others = np.bincount(labels)[labels] - 1
    own, others = best_of_own(table, labels)[others > 0], others[others > 0].tolist()

    def rate(fmr: float) -> Rate:
        asked = {count: curve.at(fmr, count) for count in set(others)}
        fnmr = float(np.mean(own < [asked[count] for count in others])) if others else None
        return Rate(fmr, curve.at(fmr, 1), fmr >= measured, fnmr)

    return tuple(rate(float(f"1e{exponent}")) for exponent in EXPONENTS.tolist())
