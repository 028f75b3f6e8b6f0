"""What each step of the agreement score adds, by scoring the tuning sets with the later steps left out."""

import cv2
import numba
import numpy as np
from common import percent, print_table
from tuning import CASIA, TUNING_SETS, moved, regions_of, samples_of

from tegata._support.defaults import DEFAULT_FMR
from tegata.matching import create_matcher
from tegata.matching.poc import search_coarsely
from tegata.matching.poc.layout import make_layout
from tegata.matching.poc.parameters import AGREEMENT
from tegata.matching.poc.pose import fit_pose, undo_pose
from tegata.matching.poc.spectra import cross_spectra, describe, describe_surfaces, find_peaks
from tegata.matching.poc.support import find_support
from tegata.metrics import eer

PHOTOS = 720
RAW_FLOOR = 0.3  # the height of a chance peak that is not normalised
STEPS = (
    "the paper's `fused`",
    "score: neighbours support each other, coarse level only",
    "search: undo the pose, then the fine level",
    "normalisation: peaks in deviations, ridges lowered",
    "pooling: leave out the best points (`agreement`)",
)


@numba.njit
def partial_scores(search, layout):
    """Return the scores of the three middle steps."""
    scores = np.zeros((3, len(search.peaks)))
    for column, coarse in enumerate(search.peaks):
        support = find_support(coarse, AGREEMENT.coarse_floor, AGREEMENT.coarse_slack, layout)
        scores[0, column] = support.sum()
        if support.sum() >= AGREEMENT.gate:
            aligned = undo_pose(search.texture, fit_pose(coarse, support, layout.centres))
            cross = cross_spectra(
                search.spectra[column], describe(aligned, layout.fine_corners, layout.fine_basis)
            )
            peaks = find_peaks(cross, layout.bending_lags)
            scores[1, column] = find_support(peaks, RAW_FLOOR, AGREEMENT.fine_slack, layout).sum()
            deviations, roundness = describe_surfaces(cross, layout.bearings)
            peaks[0] *= roundness**AGREEMENT.ridge_discount * (deviations > 0) / (deviations + 1e-9)
            scores[2, column] = find_support(peaks, AGREEMENT.fine_floor, AGREEMENT.fine_slack, layout).sum()
    return scores


def score_steps(references, probes):
    """Return (steps, pairs) genuine and impostor scores of each probe against the photos before it."""
    matcher, order = create_matcher(), {sample.path: index for index, sample in enumerate(references)}
    stack = matcher.references([each.template for each in references], [each.label for each in references])
    scores, same = [], []
    for probe in probes:
        earlier = stack[: order[probe.path]]
        (first,), (last,) = matcher.score([probe.template], earlier, ["fused", "agreement"])
        middle = partial_scores(next(search_coarsely([probe.template], earlier.templates)), make_layout())
        scores.append(np.vstack([first, middle, last]))
        same += [label == probe.label for label in earlier.labels]
    return np.hstack(scores)[:, same], np.hstack(scores)[:, np.logical_not(same)]


def watermarked(region):
    return cv2.putText(region.copy(), "SAMPLE", (8, 95), cv2.FONT_HERSHEY_SIMPLEX, 1.25, 240, 3)


def steps(_):
    matcher, random = create_matcher(), np.random.default_rng(0)
    sets = [samples_of(matcher, regions_of(each)[:PHOTOS]) for each in TUNING_SETS if each.modality == "palm"]
    plain = [score_steps(samples, samples) for samples in sets]
    copies = [
        (photo, moved(region, random, *random.uniform(0, [15, 0.15, 0.2])))
        for photo, region in regions_of(CASIA)[:PHOTOS]
    ]
    turned = score_steps(sets[0], samples_of(matcher, copies))
    marked = samples_of(matcher, regions_of(CASIA)[: PHOTOS // 4], watermarked)
    _, marked_impostor = score_steps(marked, marked)

    def row(step):
        lowest, *_, highest = sorted(np.quantile(impostor[step], 1 - DEFAULT_FMR) for _, impostor in plain)
        worst_fmr = max(np.mean(impostor[step] > lowest) for _, impostor in plain)
        worst_fnmr = max(np.mean(genuine[step] <= highest) for genuine, _ in plain)
        rates = (
            eer(turned[0][step], turned[1][step]),
            worst_fnmr,
            worst_fmr,
            np.mean(marked_impostor[step] > highest),
        )
        return STEPS[step], *map(percent, rates)

    header = [
        "step",
        "EER, moved",
        "worst FNMR, highest threshold",
        "worst FMR, lowest threshold",
        "FMR, watermarked",
    ]
    print_table(
        f"The steps of agreement, {PHOTOS} photos of each palm tuning set",
        header,
        map(row, range(len(STEPS))),
    )
