"""The evaluation from end to end: label, extract, pair, tally, summarise."""

import os
import time
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Unpack

from tegata import __version__
from tegata.defaults import DEFAULT_FMR, DEFAULT_MODALITY
from tegata.errors import TegataError
from tegata.evaluation.cluster import Cluster
from tegata.evaluation.details import gather_details
from tegata.evaluation.ledger import Ledger
from tegata.evaluation.protocols import AllPairs, Enrolment, PairingProtocol, ProbeSet
from tegata.evaluation.rates import summarise
from tegata.evaluation.results import Evaluation, Seconds, Settings
from tegata.evaluation.samples import extract_samples
from tegata.evaluation.score_file import ScoreWriter
from tegata.evaluation.tiles import TileScores, join_rows, score_on_cores
from tegata.files import PathLike, check_outputs, file_id, open_atomic
from tegata.folders import Failure
from tegata.labels import LabelledFolder, LabelledPhoto, label_photos
from tegata.matching import MatcherOptions, choose_scores
from tegata.matching.base import Matcher
from tegata.matching.intake import choose_matcher, first_source
from tegata.matching.thresholds import find_threshold
from tegata.parallel import Progress, no_progress


def evaluate(
    folder: PathLike,
    *,
    probes: PathLike | None = None,
    enroll: int | None = None,
    seed: int = 0,
    identity: str | None = None,
    fmr: float = DEFAULT_FMR,
    modality: str = DEFAULT_MODALITY,
    cropped: bool = False,
    matcher: str | None = None,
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
        modality: What the photos show.
        cropped: The photos are regions already.
        matcher: "poc", "sift" or "eigenface". The default is poc, or eigenface for EtC images.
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
    found, protocol = _plan(folder, probes, enroll, seed, identity)
    chosen = choose_matcher(matcher, first_source(photo.path for photo in found.photos), **options)
    if chosen.learns and isinstance(protocol, AllPairs):
        raise TegataError(
            f"The matcher {chosen.name} learns from enrolled photos. Give --enroll or --probes."
        )
    names = choose_scores(chosen, [scores] if isinstance(scores, str) else scores)
    _require_pairs(folder, protocol, chosen, found.photos, found.unlabelled)
    thresholds = {name: find_threshold(chosen, name, modality, fmr) for name in names}  # Checks `fmr` too.
    if enroll and not chosen.learns:  # An impostor has one chance for each enrolled photo.
        thresholds = {name: find_threshold(chosen, name, modality, fmr / enroll) for name in names}
    _check_outputs(found, [output for output in (score_file, report) if output is not None])
    if thumbnails and report is None:
        raise TegataError("--thumbnails are for the report. Give --report too.")

    with ExitStack() as stack:
        score_tiles = score_on_cores if scheduler is None else stack.enter_context(Cluster(scheduler)).score
        started = time.perf_counter()
        samples, refused = extract_samples(
            found.photos, chosen, modality=modality, cropped=cropped, progress=progress
        )
        failed = (*found.unlabelled, *refused)
        _require_pairs(folder, protocol, chosen, samples, failed)
        extracted = time.perf_counter()
        ledger = Ledger(protocol.pair(chosen, samples), thresholds)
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
        settings=Settings(
            protocol=protocol.name,
            folder=os.fspath(folder),
            probes=None if probes is None else os.fspath(probes),
            enroll=enroll,
            seed=seed,
            identity=identity,
            modality=modality,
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
        details=gather_details(ledger, samples),
    )
    if report is not None:
        from tegata.evaluation.report import write_report  # Matplotlib is slow to load.

        write_report(report, evaluation, thumbnails=thumbnails)
    return evaluation


def _plan(
    folder: PathLike,
    probes: PathLike | None,
    enroll: int | None,
    seed: int,
    identity: str | None,
) -> tuple[LabelledFolder, PairingProtocol]:
    """Find all the photos, and the protocol that the options ask for."""
    if probes is not None and enroll is not None:
        raise TegataError("--probes and --enroll are different protocols. Give one of them.")
    found = label_photos(folder, identity)
    if probes is None:
        return found, AllPairs() if enroll is None else Enrolment(enroll, seed)
    presented = label_photos(probes, identity)
    references = {file_id(photo.path) for photo in found.photos} - {None}
    for photo in presented.photos:
        if file_id(photo.path) in references:
            raise TegataError(
                f"{photo.path}: this probe is in {folder} too, and would be compared with itself. "
                "Keep the two folders apart, or leave out --probes."
            )
    both = LabelledFolder(found.photos + presented.photos, found.unlabelled + presented.unlabelled)
    return both, ProbeSet(frozenset(photo.path for photo in presented.photos))


def _require_pairs(
    folder: PathLike,
    protocol: PairingProtocol,
    matcher: Matcher,
    photos: Sequence[LabelledPhoto],
    failed: Sequence[Failure],
) -> None:
    """Raise unless the photos give both kinds of pair."""
    if not protocol.count_genuine(matcher, photos):
        lack = f"there is no genuine pair. An evaluation needs {protocol.genuine_needs}."
    elif len({photo.label for photo in photos}) < 2:
        lack = (
            f"all photos are of the identity '{photos[0].label}'. An evaluation needs two or more identities."
        )
    else:
        return
    if failed:
        total = len(photos) + len(failed)
        lack += f" {len(failed)} of {total} photos failed, such as {failed[0].path}: {failed[0].reason}"
    raise TegataError(f"{folder}: {lack}")


def _check_outputs(found: LabelledFolder, outputs: Sequence[PathLike]) -> None:
    """Refuse now what would otherwise lose a photo or a key, or fail when all the work is done."""
    photos: list[PathLike] = [photo.path for photo in found.photos]
    check_outputs(outputs, inputs=[*photos, *(failure.path for failure in found.unlabelled)])
    places = [Path(output).resolve() for output in outputs]
    if len(set(places)) < len(places):
        raise TegataError(f"{outputs[0]}: both --scores and --report name this file. Give each its own.")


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
