"""The speed and memory of evaluation: against scikit-learn, up to 1e9 synthetic scores, and on all of casia.

Peaks of memory are those of a fresh process. Linux only.
"""

import json
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from common import DATA, on_cores, percent, print_table, run_parts

from tegata import metrics
from tegata.evaluation.tally import ScoreCounts

BATCH = 1_000_000
GENUINE_SHARE = 0.002  # About as in casia.
SEPARATION = 6  # Standard deviations, for an EER of 0.135%.
BAND = (2.9, 3.1)  # Holds the threshold of that EER.


def synthetic_scores(size: int, seed: int):
    random = np.random.default_rng(seed)
    scores = random.standard_normal(size, np.float32)
    genuines = round(size * GENUINE_SHARE)
    return scores[:genuines] + SEPARATION, scores[genuines:]


def speed(options) -> None:
    from sklearn.metrics import roc_curve

    genuine, impostor = synthetic_scores(10**7, 0)
    truth, scores = np.arange(10**7) < len(genuine), np.r_[genuine, impostor]

    def all_metrics():
        curve = metrics.ErrorCurve.from_scores(genuine, impostor)
        return (
            curve.eer(),
            curve.fnmr_at_fmr(1e-3),
            curve.fnmr_at_fmr(1e-4),
            metrics.d_prime(genuine, impostor),
        )

    ways = {
        "scikit-learn's roc_curve": lambda: roc_curve(truth, scores),
        "roc_points": lambda: metrics.roc_points(genuine, impostor),
        "curve, EER, two FNMRs and d'": all_metrics,
        "counted in batches, as evaluate does": lambda: count(genuine, impostor).curve().eer(),
    }
    with on_cores(1):
        seconds = {name: min(cpu_seconds(way) for _ in range(options.repeats)) for name, way in ways.items()}
    peer = next(iter(seconds.values()))
    rows = ([name, f"{each:.2f}", f"{peer / each:.1f}x"] for name, each in seconds.items())
    print_table("1e7 synthetic scores, one core", ["method", "CPU seconds", "speed"], rows)


def count(genuine, impostor) -> ScoreCounts:
    parts = map(ScoreCounts.of, np.array_split(genuine, 40), np.array_split(impostor, 40))
    return sum(parts, next(parts))


def cpu_seconds(work) -> float:
    started = time.process_time()
    work()
    return time.process_time() - started


def flat(options) -> None:
    def rows():
        for power in range(7, options.power + 1):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                eer, megabytes = fresh.submit(streamed_eer, 10**power).result()
            exact = exact_eer(10**power)
            yield f"1e{power}", megabytes, f"{eer:.6%}", f"{exact:.6%}", f"{abs(eer / exact - 1):.4%}"

    print_table("Synthetic scores, streamed", ["scores", "peak MB", "EER", "exact", "relative error"], rows())


def streamed_eer(size: int) -> tuple[float, int]:
    parts = (ScoreCounts.of(*synthetic_scores(BATCH, seed)) for seed in range(size // BATCH))
    eer = sum(parts, next(parts)).curve().eer()
    # Unlike getrusage, this does not inherit the parent's peak.
    return eer, int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 // 10**6


def exact_eer(size: int) -> float:
    """Keep every score near the crossing, and only count those below and above."""
    near, below, totals = ([], []), np.zeros(2, int), np.zeros(2, int)
    for seed in range(size // BATCH):
        for kind, scores in enumerate(synthetic_scores(BATCH, seed)):
            near[kind].append(scores[(scores >= BAND[0]) & (scores < BAND[1])])
            below[kind] += np.count_nonzero(scores < BAND[0])
            totals[kind] += len(scores)
    genuine, impostor = (np.sort(np.concatenate(kind)) for kind in near)
    thresholds = np.union1d(genuine, impostor)
    fnmr = (below[0] + genuine.searchsorted(thresholds)) / totals[0]
    fmr = 1 - (below[1] + impostor.searchsorted(thresholds)) / totals[1]
    assert fnmr[0] < fmr[0], "the crossing lies below BAND"
    assert fnmr[-1] > fmr[-1], "the crossing lies above BAND"
    return float(np.interp(0, fnmr - fmr, fnmr))


def memory(options) -> None:
    with tempfile.TemporaryDirectory() as out:
        command = [
            "evaluate",
            options.folder,
            "--json",
            "--scores",
            f"{out}/s.csv",
            "--report",
            f"{out}/r.html",
        ]
        result = json.loads(subprocess.check_output([sys.executable, "-m", "tegata", *command]))
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 // 10**6
    pairs, (low, high) = result["genuine"] + result["impostor"], result["intervals"]["eer"]
    eer = f"{percent(result['eer'])} ({percent(low)} to {percent(high)})"
    print_table(
        f"{options.folder.name}, with a score file and a report",
        ["photos", "pairs", "EER", "compare seconds", "peak MB"],
        [[result["images"], pairs, eer, f"{result['seconds']['compare']:.0f}", megabytes]],
    )


if __name__ == "__main__":
    run_parts(__doc__, memory, flat, speed, folder=DATA / "casia", power=9, repeats=3)
