"""Measure the matcher `embedding`.

    python benchmarks/face_embedding.py [folds] [promise] [groups] [flaws] [speed]

The first run describes 18,000 photos, which takes some minutes. `speed` needs the extra "dev", for dlib.
"""

import csv
import time
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import DATA, on_cores, percent, photos_of, print_table, run_parts
from face_calibration import fit_crowding, fit_thresholds, flawed_training_sets
from face_sets import (
    FEI_TWICE,
    MATCHER,
    faces_of,
    flawed_sets,
    training_people,
    tuning_sets,
)

from tegata import evaluate
from tegata._support.defaults import DEFAULT_FMR
from tegata.pipeline import Pipeline

PIPELINE = Pipeline(MATCHER, "face")


def shipped_threshold():
    return PIPELINE.decider(DEFAULT_FMR).threshold()


def unseen_lfw_photos():
    return [each for each in photos_of("lfw") if each.label not in training_people()]


def folds(_):
    result = evaluate(DATA / "lfw", pairs=DATA / "lfw/pairs.txt", modality="face")
    print_table(
        "lfw by its ten folds. A pair with a refused photo is an error",
        ["accuracy", "standard error", "such pairs", "photos refused", "FRR at the default FMR"],
        [
            (
                percent(result.accuracy),
                percent(result.folds.standard_error),
                result.folds.unscored,
                f"{len(result.failed)} of {result.images:,}",
                percent(result.decisions.frr),
            )
        ],
    )


def rates(faces, threshold, crowding=None):
    genuine, impostor = faces.all_pairs(crowding)
    accepted = np.sum(impostor >= threshold)
    frr = percent(np.mean(genuine < threshold)) if len(genuine) else "n/a"
    return f"{accepted / len(impostor):.1e} ({accepted:,} of {len(impostor):,})", frr


def promise(_):
    sets, flawed = tuning_sets(), flawed_training_sets()

    def rows():
        for left_out, faces in sets.items():
            others = {name: each for name, each in sets.items() if name != left_out}
            # No slopes can be fitted without lfw. They have not seen the people who are measured, though.
            crowding = None if left_out == "lfw" else fit_crowding(others, flawed)
            (threshold,) = fit_thresholds(crowding, others, [DEFAULT_FMR])
            views = {left_out: faces}
            if left_out == "lfw":
                views = {
                    "lfw, other people": faces_of(unseen_lfw_photos()),
                    "lfw": faces_of(photos_of("lfw")),
                }
            if left_out == "fei":
                frontal = np.array([int(Path(path).stem) % 10 in (8, 9, 0) for path in faces.paths])
                views = {
                    "fei": faces_of(photos_of("fei")),
                    f"fei, {' and '.join(FEI_TWICE)} as one": faces,
                    "the same, frontal": faces[frontal],
                }
            for name, view in views.items():
                yield name, *rates(view, threshold, crowding), *rates(view, shipped_threshold())

    header = ["set", "FMR, left out", "FRR, left out", "FMR, as shipped", "FRR, as shipped"]
    print_table(f"All pairs at --fmr {DEFAULT_FMR:g}", header, rows())


def groups(_):
    sets, threshold = tuning_sets(), shipped_threshold()
    london = sets.pop("london")
    crowding = fit_crowding(sets, flawed_training_sets())
    (without,) = fit_thresholds(crowding, sets, [DEFAULT_FMR])
    with (DATA / "labels/london_info.csv").open() as file:
        people = {row["face_id"]: row for row in csv.DictReader(file)}

    def labelled():
        for column in ("face_gender", "face_eth"):
            kinds = np.array([people[label][column] for label in london.labels])
            for kind in np.unique(kinds):
                if len(set((group := london[kinds == kind]).labels)) > 1:
                    highest = group.all_pairs(crowding)[1].max()
                    yield kind, *rates(group, without, crowding), f"{highest:.3f} of {without:.3f}"

    print_table(
        "london's groups, with london left out", ["group", "FMR", "FRR", "highest stranger"], labelled()
    )

    stricter = PIPELINE.decider(1e-5).threshold()

    def found():
        for group in faces_of(unseen_lfw_photos()).look_alikes():
            plain = 1 - group.direction @ group.direction.T
            strangers = np.triu(group.labels[:, None] != group.labels, 1)
            examples = ", ".join(dict.fromkeys(group.labels[np.argsort(plain.mean(axis=1))][:3].tolist()))
            yield (
                examples,
                *rates(group, threshold),
                f"{np.mean(plain[strangers] <= angle):.1e}",
                *rates(group, stricter),
            )

    # The plain cosine, at the threshold that refuses as many genuine pairs.
    unseen = faces_of(unseen_lfw_photos())
    unseen = unseen[unseen.usable]
    same = np.triu(unseen.labels[:, None] == unseen.labels, 1)
    angle = np.quantile(
        1 - (unseen.direction @ unseen.direction.T)[same], np.mean(unseen.all_pairs()[0] >= threshold)
    )
    header = ["typical members", "FMR", "FRR", "FMR of the plain cosine", "FMR at --fmr 1e-5", "FRR there"]
    print_table("Groups of look-alikes among lfw's other people (model-labelled)", header, found())


def flaws(_):
    rows = (
        (name, f"{np.sum(~faces.usable)} of {len(faces.usable)}", rates(faces, shipped_threshold())[0])
        for name, faces in flawed_sets(unseen_lfw_photos()[::8]).items()
    )
    print_table(
        "Strangers who share a flaw: lfw's other people, and yale-b", ["flaw", "refused", "FMR"], rows
    )


def speed(_):
    import dlib

    models = Path(find_spec("face_recognition_models").origin).with_name("models")
    detector = dlib.get_frontal_face_detector()
    predictor = dlib.shape_predictor(str(models / "shape_predictor_5_face_landmarks.dat"))
    network = dlib.face_recognition_model_v1(str(models / "dlib_face_recognition_resnet_model_v1.dat"))

    def by_dlib(path):
        """At its quickest: no enlarging, five landmarks, no jitter, and a guess where it finds no face."""
        photo = dlib.load_rgb_image(str(path))
        box = next(iter(detector(photo, 0)), dlib.rectangle(40, 40, 110, 110))
        return network.compute_face_descriptor(photo, predictor(photo, box))

    def seconds(function, path):
        start = time.perf_counter()
        function(path)
        return time.perf_counter() - start

    def rows():
        for name, step in (("lfw", 331), ("fei", 33), ("london", 9)):
            paths = [each.path for each in photos_of(name)[::step]]
            times = [
                [seconds(each, path) for each in (PIPELINE.examine, by_dlib)] for path in paths[:1] + paths
            ]
            ours, theirs = 1000 * np.mean(times[1:], axis=0)
            yield name, f"{ours:.1f} ms", f"{theirs:.1f} ms", f"{ours / theirs:.2f}"

    with on_cores(1):
        print_table("From a file to its template, on one core", ["set", "Tegata", "dlib", "ratio"], rows())


if __name__ == "__main__":
    run_parts(__doc__, folds, promise, groups, flaws, speed)
