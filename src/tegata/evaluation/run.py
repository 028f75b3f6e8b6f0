"""The evaluation from end to end: label, extract, pair, tally, summarise."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from typing import Unpack

import numpy as np

from tegata import __version__
from tegata._support.defaults import DEFAULT_FACE_MATCHER, DEFAULT_FMR, DEFAULT_MODALITY
from tegata._support.files import PathLike, open_atomic
from tegata._support.parallel import Progress, no_progress
from tegata.errors import TegataError, UndecidedError
from tegata.evaluation.cluster import Cluster
from tegata.evaluation.gathering import gather_details
from tegata.evaluation.ledger import Ledger
from tegata.evaluation.planning import plan_run, require_outputs, require_pairs
from tegata.evaluation.protocols import AllPairs
from tegata.evaluation.rates import summarise
from tegata.evaluation.results import Evaluation, EvaluationSettings, Seconds
from tegata.evaluation.samples import Sample, extract_samples
from tegata.evaluation.score_file import ScoreWriter
from tegata.evaluation.tiles import TileScores, join_rows, score_on_cores
from tegata.matching import MatcherLike, MatcherOptions, choose_scores
from tegata.matching.protocols import Learns
from tegata.pipeline import Decider, Pipeline
from tegata.pipeline.decider import check_fmr
from tegata.pipeline.own_calibration import CalibrationLike
from tegata.regions import extract_region
from tegata.regions.face.noticing import spread


def evaluate(
    folder: PathLike,
    *,
    probes: PathLike | None = None,
    enroll: int | None = None,
    seed: int = 0,
    identity: str | None = None,
    fmr: float = DEFAULT_FMR,
    modality: str | None = None,
    cropped: bool = False,
    matcher: MatcherLike | None = None,
    calibration: CalibrationLike | None = None,
    scores: str | Sequence[str] = (),
    score_file: PathLike | None = None,
    report: PathLike | None = None,
    thumbnails: bool = False,
    scheduler: str | None = None,
    progress: Progress = no_progress,
    **options: Unpack[MatcherOptions],
) -> Evaluation:
    """Measure error rates on labelled photos, on all cores. By default, every pair is compared once.

    Memory grows with the number of photos, not of pairs, and no result depends on the cores or workers.

    Args:
        folder: Holds one subfolder for each identity.
        probes: A second such folder. Each of its photos is compared with each photo of `folder`.
        enroll: Enrol this many random photos of each identity, and score each other photo against each
            identity. As in a gallery, the best photo counts, and the threshold allows for that.
        seed: Chooses the photos to enrol.
        identity: A regular expression whose groups take the label from a photo's relative path.
        fmr: The false match rate at which the `decisions` are made.
        modality: "palm" or "face". The default is palm, unless the matcher is for faces.
        cropped: The photos are regions already.
        matcher: The default is "poc" for palms, "embedding" for faces, and "eigenface" for EtC images.
            It may be your own, as in `compare`.
        calibration: What `calibrate` returned or wrote, for the `decisions`.
        scores: The scores to measure. The default is the matcher's most accurate.
        score_file: Write every pair, with the first of `scores`, to this CSV file.
        report: Write an HTML report to this file.
        thumbnails: Show the listed photos in the report, and not only their names.
        scheduler: The address of a Dask scheduler, whose workers then score the pairs.
        progress: Is told how far the run is.
        options: The matcher's own: see `MatcherOptions`.

    Raises:
        TegataError: An option is wrong, the usable photos give no genuine or no impostor pair, or EtC
            images are mixed with plain ones or with those of another key or preparation.
    """
    found, protocol = plan_run(folder, probes, enroll, seed, identity)
    paths = (photo.path for photo in found.photos)
    scores = [scores] if isinstance(scores, str) else scores
    modality = modality or ("face" if matcher == DEFAULT_FACE_MATCHER else DEFAULT_MODALITY)
    pipeline = Pipeline.choose(
        paths, modality=modality, cropped=cropped, matcher=matcher, scores=scores, **options
    ).calibrated(calibration)
    if isinstance(chosen := pipeline.matcher, Learns) and isinstance(protocol, AllPairs):
        raise TegataError(
            f"The matcher {chosen.name} learns from enrolled photos. Give --enroll or --probes."
        )
    names = choose_scores(chosen, scores)
    require_pairs(folder, protocol, chosen, found.photos, found.unlabelled)
    check_fmr(fmr)
    require_outputs(found, [output for output in (score_file, report) if output is not None])
    if thumbnails and report is None:
        raise TegataError("--thumbnails are for the report. Give --report too.")

    with ExitStack() as stack:
        score_tiles = score_on_cores if scheduler is None else stack.enter_context(Cluster(scheduler)).score
        started = time.perf_counter()
        samples, refused = extract_samples(found.photos, pipeline, progress)
        failed = (*found.unlabelled, *refused)
        require_pairs(folder, protocol, chosen, samples, failed)
        if pipeline.misjudges(extract_region(each.path, cropped=True).pixels for each in spread(samples)):
            pipeline = pipeline.for_faces()
        extracted = time.perf_counter()
        pairing, (enrolled, _) = protocol.pair(chosen, samples), protocol.split(samples)
        widest = int(np.diff(pairing.bounds).max())
        ledger = Ledger(pairing, {name: _threshold(pipeline, name, fmr, enrolled, widest) for name in names})
        writer = None
        if score_file is not None:
            file = stack.enter_context(open_atomic(score_file))
            writer = ScoreWriter(file, ledger.pairing, folder, folder if probes is None else probes)
        tiles = stack.enter_context(closing(score_tiles(ledger.pairing, names)))
        _enter_rows(ledger, tiles, writer, progress)
        seconds = Seconds(extract=extracted - started, compare=time.perf_counter() - extracted)

    rates = summarise(ledger, fmr, presented=protocol.count_genuine(chosen, found.photos))
    evaluation = Evaluation(
        **vars(rates[names[0]]),
        settings=EvaluationSettings(
            protocol=protocol.name,
            folder=os.fspath(folder),
            probes=None if probes is None else os.fspath(probes),
            enroll=enroll,
            seed=seed,
            identity=identity,
            modality=pipeline.modality,
            cropped=cropped,
            matcher=chosen.variant,
            fmr=fmr,
            version=__version__,
        ),
        images=len(samples) + len(failed),
        identities=ledger.pairing.identities,
        failed=failed,
        failure_to_acquire=len(refused) / len(found.photos),
        genuine=ledger.genuine.pairs,
        impostor=ledger.impostor.pairs,
        scores=rates,
        seconds=seconds,
        details=gather_details(ledger, samples, len(found.unlabelled)),
    )
    if report is not None:
        from tegata.evaluation.report import write_report  # Matplotlib is slow to load.

        write_report(report, evaluation, thumbnails=thumbnails)
    return evaluation


def _threshold(
    pipeline: Pipeline, score: str, fmr: float, enrolled: Sequence[Sample], samples: int
) -> float | None:
    """Return what a gallery of the enrolled would ask of a person with so many samples, if it can decide."""
    decider, matcher = pipeline.decider(fmr, score), pipeline.matcher
    try:
        if isinstance(matcher, Learns) and score == matcher.deciding_score:
            templates, labels = [each.template for each in enrolled], [each.label for each in enrolled]
            matcher.require_evidence(len(set(labels)), fmr, identifying=False)
            decider = Decider(matcher.learn_thresholds(templates, labels), fmr)
        return decider.threshold(samples)
    except UndecidedError:
        return None


def _enter_rows(
    ledger: Ledger, tiles: Iterable[TileScores], writer: ScoreWriter | None, progress: Progress
) -> None:
    progress("Pairs", 0, ledger.pairing.pairs)
    for rows in join_rows(tiles):
        ledger.enter(rows)
        if writer:
            writer.write(rows)
        progress("Pairs", ledger.entered, ledger.pairing.pairs)
    ledger.settle()
