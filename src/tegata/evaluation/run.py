"""The evaluation from end to end: label, extract, pair, tally, summarise."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack
from typing import Unpack

from tegata import __version__
from tegata._support.defaults import DEFAULT_FMR
from tegata._support.files import PathLike, open_atomic
from tegata._support.parallel import Progress, no_progress
from tegata.errors import TegataError
from tegata.evaluation.cluster import Cluster
from tegata.evaluation.contenders import choose_contenders
from tegata.evaluation.differences import find_differences
from tegata.evaluation.gathering import gather_details
from tegata.evaluation.planning import Photos, folder_of, plan_run
from tegata.evaluation.preparing import prepare
from tegata.evaluation.rates import summarise
from tegata.evaluation.results import Evaluation, EvaluationSettings, Seconds
from tegata.evaluation.score_file import ScoreWriter
from tegata.evaluation.scoring import fill_ledgers, open_ledger
from tegata.evaluation.tiles import score_on_cores
from tegata.matching import MatcherLike, MatcherOptions
from tegata.pipeline.decider import check_fmr
from tegata.pipeline.own_calibration import CalibrationLike


def evaluate(
    folder: Photos,
    labels: Iterable[object] | None = None,
    *,
    probes: Photos | None = None,
    probe_labels: Iterable[object] | None = None,
    pairs: PathLike | None = None,
    enroll: int | None = None,
    seed: int = 0,
    identity: str | None = None,
    keep_labels: bool = False,
    fmr: float = DEFAULT_FMR,
    modality: str | None = None,
    cropped: bool | None = None,
    matcher: MatcherLike | Sequence[MatcherLike] | None = None,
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
        folder: Holds one subfolder for each identity. Or a list of photos or templates, with `labels`.
        labels: The identity of each photo of a list.
        probes: A second such folder or list. Each of its photos is compared with each photo of `folder`.
        probe_labels: The identity of each probe of a list.
        pairs: A file that lists the pairs to compare: LFW's, or a CSV of two paths and whether they match.
        enroll: Enrol this many random photos of each identity, and score each other photo, or each of
            the `probes`, against each identity. As in a gallery, the best counts, under a stricter threshold.
        seed: Chooses the photos to enrol.
        identity: A regular expression whose groups take the label from a photo's relative path.
        keep_labels: Do not tell the palms apart where a label holds both hands.
        fmr: The false match rate at which the `decisions` are made.
        modality: "palm" or "face". The default is palm, unless the matcher is for faces.
        cropped: The photos are regions already.
        matcher: The default is "poc" for palms, "embedding" for faces, and "eigenface" for EtC images.
            It may be your own, as in `compare`. Several are measured on the photos that all can use.
        calibration: What `calibrate` returned or wrote, for the `decisions` of the matcher that it fits.
        scores: The scores to measure, each of every matcher that has it. The default is the most accurate.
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
    plan = plan_run(
        folder,
        labels,
        probes=probes,
        probe_labels=probe_labels,
        pairs=pairs,
        enroll=enroll,
        seed=seed,
        identity=identity,
    )
    contenders = choose_contenders(
        plan.photos, matcher, scores, calibration, modality=modality, cropped=cropped, options=options
    )
    pipelines = [each.pipeline for each in contenders]
    plan = plan.suited_to([each.matcher for each in pipelines])
    plan.require_pairs(pipelines[0].matcher, plan.photos)
    check_fmr(fmr)
    plan.require_outputs(
        [output for output in (score_file, report) if output is not None], [pairs, calibration]
    )
    if thumbnails and report is None:
        raise TegataError("--thumbnails are for the report. Give --report too.")

    with ExitStack() as stack:
        scorer = score_on_cores if scheduler is None else stack.enter_context(Cluster(scheduler)).score
        started = time.perf_counter()
        prepared = prepare(plan, pipelines, progress, keep_labels=keep_labels or pairs is not None)
        contenders = [each.suited_to(prepared.samples[0]) for each in contenders]
        extracted = time.perf_counter()
        ledgers = {
            each.prefix: open_ledger(each, plan.protocol, samples, fmr)
            for each, samples in zip(contenders, prepared.samples, strict=True)
        }
        first, writer = ledgers[contenders[0].prefix], None
        if score_file is not None:
            writer = ScoreWriter(stack.enter_context(open_atomic(score_file)), first.pairing, plan.sources)
        fill_ledgers(list(ledgers.values()), scorer, writer, progress)
        seconds = Seconds(extract=extracted - started, compare=time.perf_counter() - extracted)

    measured = {
        prefix + name: each
        for prefix, ledger in ledgers.items()
        for name, each in summarise(ledger, fmr, prepared.presented).items()
    }
    evaluation = Evaluation(
        **vars(next(iter(measured.values())).rates),
        settings=EvaluationSettings(
            protocol=plan.protocol.name,
            folder=folder_of(folder),
            probes=folder_of(probes),
            pairs=None if pairs is None else os.fspath(pairs),
            enroll=enroll,
            seed=seed,
            identity=identity,
            modality=contenders[0].pipeline.modality,
            cropped=pipelines[0].cropped,
            matcher=", ".join(each.matcher.variant for each in pipelines),
            calibrated=calibration is not None,
            fmr=fmr,
            version=__version__,
        ),
        images=len(plan.photos) + len(plan.unlabelled),
        identities=first.pairing.identities,
        failed=(*plan.unlabelled, *prepared.refused),
        failure_to_acquire=len(prepared.refused) / len(plan.photos),
        genuine=first.genuine.pairs,
        impostor=first.impostor.pairs,
        scores={name: each.rates for name, each in measured.items()},
        differences=find_differences(measured),
        palms=prepared.palms,
        seconds=seconds,
        details=gather_details(
            ledgers, prepared.samples[0], plan.sources, len(plan.unlabelled), prepared.grouper
        ),
    )
    if report is not None:
        from tegata.evaluation.report import write_report  # Matplotlib is slow to load.

        write_report(report, evaluation, thumbnails=thumbnails)
    return evaluation
