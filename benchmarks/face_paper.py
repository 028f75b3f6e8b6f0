"""The face paper's experiments on plain and EtC images, then Tegata's defaults, the audit and speed.

    python benchmarks/face_paper.py [paper] [jpeg] [defaults] [gallery] [london] [audit] [speed]

Every set here is a tuning set.
"""

import time
from dataclasses import replace
from functools import cache

import etc_audit
import numpy as np
from common import DATA, OUT, on_cores, percent, photos_of, print_table, run_parts, run_yardstick
from matplotlib.figure import Figure
from sklearn.decomposition import KernelPCA
from threadpoolctl import threadpool_limits

import tegata
from tegata.evaluation import collect_scores, extract_samples
from tegata.evaluation.protocols import RandomEnrolment
from tegata.images import encode_image, read_photo
from tegata.keys import Key
from tegata.matching import create_matcher
from tegata.matching.eigenface.kernels import KERNELS
from tegata.matching.eigenface.parameters import OPEN_SET
from tegata.matching.eigenface.strangers import lowest_fmr, try_strangers
from tegata.metrics import eer
from tegata.pipeline import Pipeline
from tegata.scrambling import scramble

COMPONENTS = (40, 60, 80, 100, 120)
QUALITIES = (95, 85, 70)
ENROLLED = {"yale-b": 50, "orl": 5}
SEEDS = range(20)
GALLERIES = (  # The set, the people enrolled, and the photos of each.
    *(("yale-b", 19, photos) for photos in (50, 10, 1)),
    ("yale-b", 5, 10),
    *(("orl", 20, photos) for photos in (5, 1)),
    ("orl", 8, 5),
)
KEY = Key("etc", bytes(range(32)))


@cache
def samples_of(name, lighting="corrected"):
    matcher = create_matcher("eigenface", lighting=lighting)
    samples, failed = extract_samples(photos_of(name), Pipeline(matcher, "face", cropped=True))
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
    return collect_scores(RandomEnrolment(enrolled, seed).pair(matcher, samples), ["margin"])


def features_of(samples, kernel):
    """Return a fitted transformer, and its features of the enrolled faces and of the queries."""
    enrolled, queries = map(rows_of, RandomEnrolment(50).split(samples))
    model = tegata.Eigenfaces(max(COMPONENTS), kernel=kernel).fit(enrolled)
    return model, model.transform(enrolled), model.transform(queries)


def distance_from_kernel_pca(samples, model, features):
    """Return the largest difference in the queries' features, as a share of that component's deviation."""
    enrolled, queries = map(rows_of, RandomEnrolment(50).split(samples))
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


def gallery_rates(name, people, photos, fmr, seed):
    """Enrol some people. Return how often the others pass and how often they do: verifying, identifying."""
    samples, matcher = samples_of(name), create_matcher("eigenface")
    known = np.random.default_rng(seed).permutation(sorted({each.label for each in samples}))[:people]
    enrolled, probes = RandomEnrolment(photos, seed).split([each for each in samples if each.label in known])
    faces, labels = [each.template for each in enrolled], [each.label for each in enrolled]
    model, strangers = matcher.references(faces, labels), try_strangers(matcher, faces, labels)
    theirs, others = (
        matcher.score([each.template for each in some], model, [OPEN_SET])[0]
        for some in (probes, [each for each in samples if each.label not in known])
    )
    own = theirs[np.array([each.label for each in probes])[:, None] == model.labels]
    verifying, identifying = (strangers.at(fmr, people) for people in (1, strangers.people))
    return (
        np.mean(others >= verifying),
        np.mean(own >= verifying),
        np.mean(others.max(axis=1) >= identifying),
        np.mean((own >= identifying) & (own == theirs.max(axis=1))),
    )


def gallery(_):
    def rows():
        for name, people, photos in GALLERIES:
            fmr = max(0.01, lowest_fmr(people, identifying=True))
            rates = np.array([gallery_rates(name, people, photos, fmr, seed) for seed in SEEDS])
            cells = (
                f"{each.mean():.2%} ({worst(each):.2%})"
                for each, worst in zip(rates.T, (max, min) * 2, strict=True)
            )
            yield name, people, photos, fmr, *cells

    columns = (f"{job}: {who} pass" for job in ("verify", "identify") for who in ("strangers", "enrolled"))
    title = f"Eigenface galleries against people never enrolled: mean (worst) of {len(SEEDS)} splits"
    print_table(title, ["set", "people", "photos each", "--fmr", *columns], rows())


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


if __name__ == "__main__":
    run_parts(__doc__, paper, jpeg, defaults, gallery, london, audit, speed)
