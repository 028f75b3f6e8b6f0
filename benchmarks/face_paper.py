"""The face paper's experiments on plain and EtC images, then Tegata's defaults, the audit and speed.

    python benchmarks/face_paper.py [paper] [jpeg] [defaults] [strangers] [london] [audit] [speed] [scale]

All parts together take about five minutes on one core. Every set here is a tuning set.
"""

import time
import tracemalloc
from dataclasses import replace
from functools import cache

import etc_audit
import numpy as np
from common import DATA, OUT, on_cores, percent, photos_of, print_table, run_parts, run_yardstick
from matplotlib.figure import Figure
from sklearn.decomposition import KernelPCA
from threadpoolctl import threadpool_limits

import tegata
from tegata.evaluation import Enrolment, collect_scores, extract_samples
from tegata.images import encode_image, read_photo
from tegata.keys import Key
from tegata.matching import create_matcher
from tegata.matching.eigenface.kernels import KERNELS
from tegata.metrics import eer, fnmr_at_fmr
from tegata.scrambling import scramble

COMPONENTS = (40, 60, 80, 100, 120)
QUALITIES = (95, 85, 70)
ENROLLED = {"yale-b": 50, "orl": 5}
SEEDS = range(20)
KEY = Key("etc", bytes(range(32)))


@cache
def samples_of(name, lighting="corrected"):
    matcher = create_matcher("eigenface", lighting=lighting)
    samples, failed = extract_samples(photos_of(name), matcher, modality="face", cropped=True)
    assert not failed, failed
    return samples


def altered(samples, change):
    return [replace(each, template=change(each.template)) for each in samples]


def scrambled(samples):
    return altered(samples, lambda face: scramble(face, KEY))


def through_jpeg(samples, quality):
    return altered(samples, lambda face: read_photo(encode_image(face, quality=quality)).pixels)


def rows_of(samples):
    return np.array([each.template.ravel() for each in samples])


def scores_of(samples, enrolled=50, seed=0, **options):
    """Return the genuine and impostor scores of `evaluate --enroll`."""
    matcher = create_matcher("eigenface", **options)
    return collect_scores(Enrolment(enrolled, seed).pair(matcher, samples), matcher.score_names)


def features_of(samples, kernel):
    """Return a fitted transformer, and its features of the enrolled faces and of the queries."""
    enrolled, queries = map(rows_of, Enrolment(50).split(samples))
    model = tegata.Eigenfaces(max(COMPONENTS), kernel=kernel).fit(enrolled)
    return model, model.transform(enrolled), model.transform(queries)


def distance_from_kernel_pca(samples, model, features):
    """Return the largest difference in the queries' features, as a share of that component's deviation."""
    enrolled, queries = map(rows_of, Enrolment(50).split(samples))
    options = {"kernel": model.kernel, "gamma": model.gamma_, "degree": model.degree, "coef0": model.coef0}
    mean = enrolled.mean(axis=0)
    oracle = KernelPCA(model.n_components, eigen_solver="dense", **options).fit(enrolled - mean)
    return (np.abs(oracle.transform(queries - mean) - features) / features.std(axis=0)).max()


def experiment_a(plain, etc):
    figure = Figure(figsize=(13, 8), layout="constrained")
    for kernel, column in zip(KERNELS, figure.subplots(2, len(KERNELS)).T, strict=True):
        (model, *ours), (_, *theirs) = features_of(plain, kernel), features_of(etc, kernel)
        for axes, role, first, second in zip(column, ("enrolled", "queries"), ours, theirs, strict=True):
            axes.scatter(
                *first[:, :2].T, s=26, facecolors="none", edgecolors="tab:blue", lw=0.5, label="plain"
            )
            axes.scatter(*second[:, :2].T, s=3, color="tab:orange", label="EtC")
            axes.set(title=f"{kernel}, {role}", xlabel="component 1", ylabel="component 2")
            axes.legend()
        same = all(a.tobytes() == b.tobytes() for a, b in zip(ours, theirs, strict=True))
        yield kernel, same, f"{distance_from_kernel_pca(plain, model, ours[1]):.0e}"
    OUT.mkdir(exist_ok=True)
    figure.savefig(OUT / "face-components.png")


def experiment_b(plain, etc):
    for kernel in KERNELS:
        ours, theirs = (
            [scores_of(each, kernel=kernel, components=m) for m in COMPONENTS] for each in (plain, etc)
        )
        same = all(
            np.hstack(a).tobytes() == np.hstack(b).tobytes() for a, b in zip(ours, theirs, strict=True)
        )
        yield kernel, *(percent(eer(*each)) for each in ours), same


def paper(_):
    plain = samples_of("yale-b", "none")
    etc = scrambled(plain)
    header = ["kernel", "EtC features identical", "from KernelPCA, in deviations"]
    print_table("Experiment A, plotted in out/face-components.png", header, experiment_a(plain, etc))
    header = ["kernel", *(f"M = {m}" for m in COMPONENTS), "EtC scores identical"]
    print_table("Experiment B: EER on yale-b, plain pixels, 50 enrolled", header, experiment_b(plain, etc))


def jpeg(_):
    def grid():
        for quality in QUALITIES:
            etc = through_jpeg(scrambled(samples_of("yale-b", "none")), quality)
            for kernel in KERNELS:
                rates = (eer(*scores_of(etc, kernel=kernel, components=m)) for m in COMPONENTS)
                yield quality, kernel, *map(percent, rates)

    def costs(lighting):
        both = samples_of("yale-b", lighting), scrambled(samples_of("yale-b", lighting))
        for quality in QUALITIES:
            plain, etc = (
                np.mean([len(encode_image(s.template, quality=quality)) for s in each]) for each in both
            )
            rates = (percent(eer(*scores_of(through_jpeg(each, quality)))) for each in both)
            yield lighting, quality, f"{plain:.0f}", f"{etc:.0f}", f"{etc / plain - 1:+.1%}", *rates

    print_table("Experiment B on EtC JPEGs", ["quality", "kernel", *(f"M = {m}" for m in COMPONENTS)], grid())
    header = ["lighting", "quality", "plain bytes", "EtC bytes", "growth", "plain EER", "EtC EER"]
    title = "JPEGs of yale-b without the EtC header, default kernel and M"
    print_table(title, header, [*costs("none"), *costs("corrected")])


def defaults(_):
    def rows():
        for name, enrolled in ENROLLED.items():
            rates = [eer(*scores_of(samples_of(name), enrolled, seed)) for seed in SEEDS]
            yield name, enrolled, *map(percent, (np.mean(rates), min(rates), max(rates)))

    print_table(
        f"EER with the defaults, {len(SEEDS)} seeds", ["set", "enrolled", "mean", "best", "worst"], rows()
    )


def among_strangers(name, people, seed):
    """Enrol some people. Return FNMR where 1% of strangers pass, and that threshold."""
    samples, matcher = samples_of(name), create_matcher("eigenface")
    known = np.random.default_rng(seed).permutation(sorted({each.label for each in samples}))[:people]
    pairing = Enrolment(ENROLLED[name], seed).pair(matcher, [each for each in samples if each.label in known])
    genuine, _ = collect_scores(pairing, matcher.score_names)
    others = [each.template for each in samples if each.label not in known]
    impostor = matcher.score(others, pairing.references, matcher.score_names)
    return fnmr_at_fmr(genuine, impostor, 0.01), np.quantile(impostor, 0.99)


def strangers(_):
    def rows():
        for name in ENROLLED:
            for people in (2, 5, 19):
                fnmr, threshold = np.mean([among_strangers(name, people, seed) for seed in range(5)], axis=0)
                yield name, people, percent(fnmr), f"{threshold:.2f}"

    title = "Where 1% of the attempts of people never enrolled succeed, 5 seeds"
    print_table(title, ["set", "people enrolled", "FNMR", "threshold"], rows())


def london(_):
    result = tegata.evaluate(DATA / "london", modality="face", matcher="eigenface", enroll=1)
    row = result.images, len(result.failed), percent(result.eer)
    print_table("Whole photos of london, one enrolled", ["photos", "faces missed", "EER"], [row])


def audit(_):
    etc_audit.report()


def seconds(function, *arguments):
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start


def speed(options):
    """The yardstick's job: 120 Gaussian components of 1,900 plain faces, and the best of three fits."""
    samples = np.random.default_rng(0).permutation(samples_of("yale-b", "none"))[:2000]
    faces, labels = [each.template for each in samples], [each.label for each in samples]
    enrolled, queries = np.split(rows_of(samples), [1900])
    model, matcher = tegata.Eigenfaces(120, kernel="rbf"), create_matcher("eigenface", components=120)
    with on_cores(1), threadpool_limits(1):
        textbook = run_yardstick(options.yardstick, "face", DATA / "yale-b")
        references = matcher.references(faces[:1900], labels[:1900])  # compiles
        fit = min(seconds(model.fit, enrolled) for _ in range(3))
        query = np.mean([seconds(model.transform, row[None]) for row in queries])
        training = seconds(matcher.references, faces[:1900], labels[:1900])
        scoring = np.mean([seconds(matcher.score, [face], references, ["margin"]) for face in faces[1900:]])
    times = ("fit", textbook["fit_s"], fit), ("one query", textbook["query_us"] / 1e6, query)
    rows = [(job, f"{a * 1e3:.2f}", f"{b * 1e3:.2f}", f"{a / b:.1f}x") for job, a, b in times]
    rows += [
        (f"{job} with 38 SVMs", "", f"{b * 1e3:.2f}", "")
        for job, b in (("fit", training), ("query", scoring))
    ]
    print_table("One core, yale-b, in ms", ["job", "textbook", "Tegata", "ratio"], rows)


def scale(_):
    def rows():
        matcher = create_matcher("eigenface")
        for count in (200, 2_000, 20_000):
            faces, labels = shifted_people(count)
            tracemalloc.start()
            start = time.perf_counter()
            references = matcher.references(faces, labels)
            fit, (_, peak) = time.perf_counter() - start, tracemalloc.get_traced_memory()
            tracemalloc.stop()
            query = np.mean([seconds(matcher.score, [face], references, ["margin"]) for face in faces[:100]])
            sizes = f"{peak / 1e6:.0f}", f"{len(references.to_bytes()) / 1e6:.1f}"
            yield count, len(references.labels), f"{fit:.1f}", f"{query * 1e3:.2f}", *sizes

    header = ["faces", "people", "fit, s", "query, ms", "fit's peak, MB", "model, MB"]
    with on_cores(1), threadpool_limits(1):
        print_table("One core, shifted copies of orl as further people", header, rows())


def shifted_people(count):
    """Return this many faces and labels, each copy of orl rolled by another offset."""
    samples = samples_of("orl")
    places = [divmod(index, len(samples)) for index in range(count)]
    faces = [np.roll(samples[i].template, np.multiply(divmod(copy, 8), 8), (0, 1)) for copy, i in places]
    return faces, [f"{copy}/{samples[i].label}" for copy, i in places]


if __name__ == "__main__":
    run_parts(__doc__, paper, jpeg, defaults, strangers, london, audit, speed, scale)
