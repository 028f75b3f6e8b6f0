"""The evaluation from end to end: label, extract, pair, tally, summarise."""

import time
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Unpack

from tegata.defaults import DEFAULT_FMR, DEFAULT_MODALITY
from tegata.errors import TegataError
from tegata.evaluation.protocols import AllPairs, Enrolment, PairingProtocol, ProbeSet
from tegata.evaluation.results import DecisionRates, Evaluation, ScoreRates, Seconds
from tegata.evaluation.samples import extract_samples
from tegata.evaluation.tally import Tally
from tegata.evaluation.tiles import Pairing, Tile, score_tile
from tegata.files import PathLike, file_id
from tegata.folders import Failure
from tegata.labels import LabelledFolder, LabelledPhoto, label_photos
from tegata.matching import MatcherOptions, choose_scores
from tegata.matching.base import Matcher
from tegata.matching.intake import choose_matcher, first_source
from tegata.matching.thresholds import find_threshold
from tegata.parallel import Progress, map_on_cores, no_progress

REPORTED_FMRS = (1e-3, 1e-4)
"""FNMR is given at these, and at the FMR asked."""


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
    progress: Progress = no_progress,
    **options: Unpack[MatcherOptions],
) -> Evaluation:
    """Measure error rates on labelled photos, on all cores. By default, every pair is compared once.

    Memory grows with the number of photos, not of pairs, and no result depends on the number of cores.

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

    started = time.perf_counter()
    samples, refused = extract_samples(
        found.photos, chosen, modality=modality, cropped=cropped, progress=progress
    )
    failed = (*found.unlabelled, *refused)
    _require_pairs(folder, protocol, chosen, samples, failed)
    extracted = time.perf_counter()
    tallies = _tally_pairs(protocol.pair(chosen, samples), thresholds, progress)
    seconds = Seconds(extract=extracted - started, compare=time.perf_counter() - extracted)

    presented = protocol.count_genuine(chosen, found.photos)
    rates = {name: _summarise(tallies[name], thresholds[name], fmr, presented) for name in names}
    first = tallies[names[0]].scores
    return Evaluation(
        **vars(rates[names[0]]),
        images=len(samples) + len(failed),
        failed=failed,
        genuine=first.genuine,
        impostor=first.impostor,
        scores=rates,
        seconds=seconds,
    )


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


def _tally_tile(pairing: Pairing, thresholds: Mapping[str, float | None], tile: Tile) -> dict[str, Tally]:
    scored = score_tile(pairing, tuple(thresholds), tile)
    return {
        name: Tally.of(scores[scored.genuine], scores[scored.impostor], threshold)
        for (name, threshold), scores in zip(thresholds.items(), scored.scores, strict=True)
    }


def _tally_pairs(
    pairing: Pairing, thresholds: Mapping[str, float | None], progress: Progress
) -> dict[str, Tally]:
    totals: dict[str, Tally] = {}
    progress("Pairs", 0, pairing.pairs)
    for tallies in map_on_cores(partial(_tally_tile, pairing, thresholds), pairing.tiles()):
        totals = {name: totals[name] + tallies[name] for name in totals} or tallies
        counted = next(iter(totals.values())).scores
        progress("Pairs", counted.genuine + counted.impostor, pairing.pairs)
    return totals


def _summarise(tally: Tally, threshold: float | None, fmr: float, presented: int) -> ScoreRates:
    """Turn counts into rates. `presented` is the number of genuine pairs had no photo failed."""
    genuine, impostor = tally.scores.genuine, tally.scores.impostor
    decisions = DecisionRates(
        fmr=tally.false_matches / impostor,
        fnmr=tally.false_non_matches / genuine,
        frr=(tally.false_non_matches + presented - genuine) / presented,
    )
    curve = tally.scores.curve()
    return ScoreRates(
        eer=curve.eer(),
        fnmr_at_fmr={each: curve.fnmr_at_fmr(each) for each in sorted({*REPORTED_FMRS, fmr}, reverse=True)},
        threshold=threshold,
        decisions=None if threshold is None else decisions,
    )
