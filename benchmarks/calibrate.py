"""Fit the fusion weights and the thresholds on the tuning sets, and write them into the package.

    python benchmarks/calibrate.py [--modality palm] [--variant poc] [--dry-run]

It also prints the proof: the FMR that each tuning set gets from thresholds fitted without it.
"""

import argparse
import json
import re
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from common import photos_of, print_table

import tegata.matching
from tegata.defaults import DEFAULT_FMR
from tegata.evaluation import AllPairs, collect_scores, extract_samples
from tegata.matching.fusion import Fusion, fit_fusion

CONSTANTS = Path(tegata.matching.__file__).with_name("calibration.json")

EXPONENTS = np.array([-1, -2, -3, -4, -5, -6, -10])
"""log10 of the FMRs that get a threshold. Those between are interpolated."""

MARGIN = 4
"""The threshold for an FMR is the one at which the worst tuning set has that FMR over this."""

FEWEST_ABOVE = 20
"""A quantile counts as measured if this many impostor pairs lie above it."""


@dataclass(frozen=True)
class TuningSet:
    """A sensor's photos. Only every `step`th is taken, so that no set has much over a million pairs."""

    name: str
    cropped: bool
    people: range | None = None
    step: int = 1


TUNING_SETS = {
    "palm": (
        TuningSet("casia-tune", cropped=False),
        TuningSet("polyu", cropped=False),
        TuningSet("tongji-tune/second", cropped=True, step=2),
        TuningSet("knuckles", cropped=True, people=range(1, 31)),
    ),
}
FUSION_SET = TUNING_SETS["palm"][0]
VARIANTS = [
    tegata.matching.create_matcher(name, ransac=ransac)
    for name in ("poc", "sift")
    for ransac in (False, True)
]


def score_set(matcher, modality, tuning, names):
    """Return each score's (genuine, impostor) arrays over all pairs."""
    photos = photos_of(tuning.name, tuning.people)[:: tuning.step]
    samples, _ = extract_samples(photos, matcher, modality=modality, cropped=tuning.cropped)
    genuine, impostor = collect_scores(AllPairs().pair(matcher, samples), names)
    return dict(zip(names, zip(genuine, impostor, strict=True), strict=True))


def tail_quantiles(impostor, rates):
    """Return scores that impostors exceed at most at these rates.

    Beyond the lowest rate that is measured, the tail is taken to be exponential: the score goes on rising
    as much for each tenfold rarer rate as it did, on average, over the last hundredfold.
    """
    lowest = FEWEST_ABOVE / len(impostor)
    last, earlier = np.quantile(impostor, [1 - lowest, 1 - 100 * lowest], method="higher")
    measured = np.quantile(impostor, 1 - np.maximum(rates, lowest), method="higher")
    return measured + (last - earlier) / 2 * np.log10(np.maximum(lowest / rates, 1))


def fit_thresholds(impostors, rates):
    """Return thresholds that keep to the rates on every set. They lie above any tied scores."""
    worst = np.max([tail_quantiles(impostor, np.asarray(rates) / MARGIN) for impostor in impostors], axis=0)
    return np.floor(worst * 1e5 + 1.5) / 1e5


def left_out_rates(impostors):
    """Return each set's FMR at the default threshold as fitted on the other sets."""
    return [
        np.mean(impostor >= fit_thresholds(impostors[:index] + impostors[index + 1 :], [DEFAULT_FMR]))
        for index, impostor in enumerate(impostors)
    ]


def calibrate(matcher, modality, constants):
    """Update the constants of one matcher and modality, and yield a row of proof for each score."""
    unfused = [name for name in matcher.score_names if name != "fused"]
    sets = {tuning: score_set(matcher, modality, tuning, unfused) for tuning in TUNING_SETS[modality]}
    parts = {
        tuning: list(zip(each["count"], each["concentration"], strict=True)) for tuning, each in sets.items()
    }
    if FUSION_SET in sets:
        constants["fusion"][matcher.variant] = asdict(fit_fusion(*map(np.array, parts[FUSION_SET]))[0])
    fusion = Fusion(**constants["fusion"][matcher.variant])
    curves = constants["thresholds"].setdefault(modality, {})[matcher.variant] = {}
    for name in matcher.score_names:
        impostors = [
            fusion(*parts[tuning][1]) if name == "fused" else sets[tuning][name][1] for tuning in sets
        ]
        curves[name] = fit_thresholds(impostors, 10.0**EXPONENTS).tolist()
        yield matcher.variant, name, *(f"{rate:.1e}" for rate in left_out_rates(impostors))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--modality", choices=TUNING_SETS, action="append")
    parser.add_argument("--variant", choices=[each.variant for each in VARIANTS], action="append")
    parser.add_argument("--dry-run", action="store_true", help="print the proof, and write nothing")
    options = parser.parse_args()
    constants = json.loads(CONSTANTS.read_text()) | {"exponents": EXPONENTS.tolist()}
    matchers = [each for each in VARIANTS if each.variant in (options.variant or [each.variant])]
    for modality in options.modality or TUNING_SETS:
        print_table(
            f"FMR of each {modality} set at --fmr {DEFAULT_FMR:g}, calibrated without it",
            ["matcher", "score", *(tuning.name for tuning in TUNING_SETS[modality])],
            (row for matcher in matchers for row in calibrate(matcher, modality, constants)),
        )
    if not options.dry_run:
        text = json.dumps(constants, indent=2, sort_keys=True)
        CONSTANTS.write_text(
            re.sub(r"\[\s+([^][]*?)\s+]", lambda row: f"[{' '.join(row[1].split())}]", text) + "\n"
        )


if __name__ == "__main__":
    main()
