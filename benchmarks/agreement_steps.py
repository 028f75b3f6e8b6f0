"""What each step of the agreement score adds, by scoring the tuning sets with the later steps left out."""

import numpy as np
from common import percent, print_table
from marks import prints
from tuning import CASIA, PHONE, SCANNED_SETS, moved, regions_of, samples_of

from tegata._support.defaults import DEFAULT_FMR
from tegata.matching import create_matcher
from tegata.matching.poc.parameters import AGREEMENT
from tegata.matching.poc.scoring import score_tried
from tegata.matching.poc.search import Places, search_widely
from tegata.matching.poc.support import find_support
from tegata.metrics import eer

PHOTOS = 600
STEPS = (
    "the paper's `fused`",
    "neighbours support each other, in the wide search alone",
    "undo a bent pose, and pool both levels",
    "weigh the signs of a mark (`agreement`, never mirrored)",
)


def score_steps(references, probes):
    """Return (steps, pairs) genuine and impostor scores of each probe against the photos before it."""
    matcher, order = create_matcher(), {sample.path: index for index, sample in enumerate(references)}
    stack = matcher.references([each.template for each in references], [each.label for each in references])
    spectra = stack.templates["coarse_spectra"].copy()
    scores, same = [], []
    for probe in (each for each in probes if order[each.path]):
        earlier = stack[: order[probe.path]]
        everyone = np.ones((1, len(earlier.labels)), bool)
        peaks = search_widely(spectra, np.flatnonzero(everyone), Places.of(probe.template["coarse_texture"]))
        pairs = [probe.template], earlier.templates, everyone
        steps = (
            matcher.score([probe.template], earlier, ["fused"]),
            find_support(peaks, AGREEMENT.search_floor, AGREEMENT.search_slack).sum(axis=1),
            score_tried(*pairs, judge=lambda found: found.scores),
            score_tried(*pairs),
        )
        scores.append([each.ravel() for each in steps])
        same += [label == probe.label for label in earlier.labels]
    return np.hstack(scores)[:, same], np.hstack(scores)[:, np.logical_not(same)]


def steps(_):
    matcher, random = create_matcher(), np.random.default_rng(0)
    sets = [samples_of(matcher, regions_of(each)[:PHOTOS]) for each in SCANNED_SETS]
    plain = [score_steps(samples, samples) for samples in sets]
    phone, _ = score_steps(*[samples_of(matcher, regions_of(PHONE))] * 2)
    copies = [
        (photo, moved(region, random, *random.uniform(0, [15, 0.15, 0.2])))
        for photo, region in regions_of(CASIA)[:PHOTOS]
    ]
    turned = score_steps(sets[0], samples_of(matcher, copies))
    marked = samples_of(matcher, regions_of(CASIA)[: PHOTOS // 4], prints(0)["three lines, 30%"])
    _, marked_impostor = score_steps(marked, marked)

    def row(step):
        highest = max(np.quantile(impostor[step], 1 - DEFAULT_FMR) for _, impostor in plain)
        rates = (
            eer(turned[0][step], turned[1][step]),
            max(np.mean(genuine[step] <= highest) for genuine, _ in plain),
            np.mean(phone[step] <= highest),
            np.mean(marked_impostor[step] > highest),
        )
        return STEPS[step], *map(percent, rates)

    print_table(
        f"Steps of agreement, {PHOTOS} photos a set, at their highest threshold for {DEFAULT_FMR:g}",
        ["step", "EER, moved", "worst FNMR", "FNMR, phone-palms", "FMR, watermarked"],
        map(row, range(len(STEPS))),
    )
