"""Fit the fusion weights and the thresholds on the tuning sets, and write them into the package.

    python benchmarks/calibrate.py [--modality palm] [--variant poc] [--score agreement] [--dry-run]

It also prints the proof: the FMR that each tuning set gets from thresholds fitted without it, also
with its regions equalised, sharpened or blurred.
"""

import argparse
import json
import re
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
from common import print_table
from tuning import ALTERATIONS, CASIA, TUNING_SETS, regions_of, samples_of, score_all_pairs

import tegata.matching
from tegata._support.defaults import DEFAULT_FMR
from tegata.calibration.fitting import EXPONENTS, fit_thresholds
from tegata.matching.fusion import Fusion, fit_fusion
from tegata.pipeline import Pipeline
from tegata.regions import MODALITIES

FUSIONS = Path(tegata.__file__).parent / "matching/points/fusions.json"
CALIBRATIONS = Path(tegata.__file__).parent / "pipeline/calibrations"

COPIES = 400
"""Photos of each set that are altered for the proof. No threshold is fitted on them."""

LEAST_PAIRS = 20_000
"""A set with fewer impostors serves as proof only. It shows no tail to extrapolate."""

VARIANTS = [
    tegata.matching.create_matcher(name, ransac=ransac)
    for name in ("poc", "sift")
    for ransac in (False, True)
]


@cache
def samples_by(name, tuning):
    """A matcher's variants have the same templates."""
    return samples_of(tegata.matching.create_matcher(name), regions_of(tuning))


@cache
def agreement_of(tuning):
    """RANSAC does not change this score, so both variants share it."""
    return score_all_pairs(VARIANTS[0], samples_by("poc", tuning), ["agreement"])[1]


def score_impostors(matcher, tuning, names, fusions):
    """Return at least the named scores of a set's impostors. The fusion is fitted on the way."""
    scores = agreement_of(tuning) if "agreement" in names else {}
    if set(names) <= set(scores):
        return scores
    unfused = "count", "count-sum", "concentration"
    genuine, impostor = score_all_pairs(matcher, samples_by(matcher.name, tuning), unfused)
    parts = [np.array([each["count"], each["concentration"]]) for each in (genuine, impostor)]
    if tuning == CASIA:
        fusions[matcher.variant] = asdict(fit_fusion(*parts)[0])
    return scores | impostor | {"fused": Fusion(**fusions[matcher.variant])(*parts[1])}


def rounded_up(thresholds, digits):
    return np.ceil(thresholds * 10**digits) / 10**digits


def write_json(path, values):
    text = json.dumps(values, indent=2, sort_keys=True)
    path.write_text(re.sub(r"\[\s+([^][]*?)\s+]", lambda row: f"[{' '.join(row[1].split())}]", text) + "\n")


def save_curves(pipeline, curves):
    """File each score's thresholds at `EXPONENTS`, in place of those of the variant's earlier versions."""
    path = CALIBRATIONS / f"{pipeline.matcher.name}.json"
    thresholds = json.loads(path.read_text())["thresholds"] if path.exists() else {}
    known = thresholds.get(pipeline.modality, {})
    others = {key: each for key, each in known.items() if key.split("/")[0] != pipeline.matcher.variant}
    thresholds[pipeline.modality] = others | {pipeline.identity: known.get(pipeline.identity, {}) | curves}
    write_json(path, {"exponents": EXPONENTS.tolist(), "thresholds": thresholds})


def calibrate(matcher, sets, names, fusions, write):
    """Fit the constants of one matcher and modality, and yield the rows of its proof."""
    scores, curves = [score_impostors(matcher, tuning, names, fusions) for tuning in sets], {}
    for name in names:
        impostors = [each[name] for each in scores]
        curves[name] = rounded_up(fit_on_large(impostors, 10.0**EXPONENTS), 5).tolist()
        without = [
            fit_on_large(impostors[:i] + impostors[i + 1 :], [DEFAULT_FMR]) for i in range(len(impostors))
        ]
        yield matcher.variant, name, *map(accepted, impostors, without)
        for change, alter in ALTERATIONS.items() if (matcher.variant, name) == ("poc", "agreement") else ():
            copies = (samples_of(matcher, regions_of(tuning)[:COPIES], alter) for tuning in sets)
            altered = (score_all_pairs(matcher, samples, [name])[1][name] for samples in copies)
            yield matcher.variant, f"{name}, {change}", *map(accepted, altered, without)
    if write:
        write_json(FUSIONS, fusions)
        save_curves(Pipeline(matcher, sets[0].modality), curves)


def fit_on_large(impostors, rates):
    return fit_thresholds([each for each in impostors if len(each) >= LEAST_PAIRS], rates)


def accepted(impostor, threshold):
    return f"{np.mean(impostor >= threshold):.1e}"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--modality", choices=MODALITIES, action="append")
    parser.add_argument("--variant", choices=[each.variant for each in VARIANTS], action="append")
    parser.add_argument("--score", choices=VARIANTS[0].score_names, action="append")
    parser.add_argument("--dry-run", action="store_true", help="print the proof, and write nothing")
    options = parser.parse_args()
    fusions = json.loads(FUSIONS.read_text())
    matchers = [each for each in VARIANTS if each.variant in (options.variant or [each.variant])]
    for modality in options.modality or MODALITIES:
        sets = [tuning for tuning in TUNING_SETS if tuning.modality == modality]
        rows = (
            row
            for matcher in matchers
            if (names := [name for name in matcher.score_names if name in (options.score or [name])])
            for row in calibrate(matcher, sets, names, fusions, not options.dry_run)
        )
        header = ["matcher", "score", *(tuning.name for tuning in sets)]
        print_table(
            f"FMR of each {modality} set at --fmr {DEFAULT_FMR:g}, calibrated without it", header, rows
        )


if __name__ == "__main__":
    main()
