import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from tegata import TegataError
from tegata.demo.faces import draw_face_region
from tegata.keys import Key
from tegata.matching import create_matcher
from tegata.matching.eigenface import FaceModel, machines
from tegata.matching.eigenface.kernels import KERNELS
from tegata.regions.preparation import prepare_face
from tegata.scrambling import scramble

MATCHER = create_matcher("eigenface")


@cache
def face(person, shot):
    return prepare_face(draw_face_region(person, shot))


def learn(people, shots, matcher=MATCHER, see=face):
    enrolled = [(person, shot) for person in range(people) for shot in range(shots)]
    return matcher.references([see(*each) for each in enrolled], [f"é{person}" for person, _ in enrolled])


def score(probes, model):
    return MATCHER.score(probes, model, ["margin"])[0]


@settings(max_examples=12)
@given(st.binary(min_size=32, max_size=32), st.sampled_from(KERNELS), st.sampled_from([2, 240]))
def test_scrambling_changes_no_bit_of_a_score(secret, kernel, components):
    matcher = create_matcher("eigenface", kernel=kernel, components=components)
    plain, etc = (
        score([see(person, 3) for person in range(6)], learn(5, 3, matcher, see))
        for see in (face, lambda *which: scramble(face(*which), Key("etc", secret)))
    )
    assert plain.tobytes() == etc.tobytes()


def test_the_model_does_not_depend_on_the_threads():
    faces = np.random.default_rng(0).integers(0, 256, (300, 64, 64), np.uint8)
    weights = []
    for threads in (1, 2):
        with threadpool_limits(threads):
            weights.append(MATCHER.references(faces, list("abc" * 100)).weights)
    assert np.array_equal(*weights)


@pytest.mark.parametrize(("people", "shots"), [(2, 1), (2, 3), (5, 1)])
def test_strangers_score_below_the_enrolled_in_the_smallest_galleries(people, shots):
    model = learn(people, shots)
    own = score([face(person, 3) for person in range(people)], model).diagonal()
    assert own.min() > score([face(person, 0) for person in range(5, 10)], model).max()


def test_the_nearest_rivals_are_enough(monkeypatch):
    monkeypatch.setattr(machines, "EIGENFACE", replace(machines.EIGENFACE, rivals=12))
    scores = score([face(person, 3) for person in range(10)], learn(10, 3))
    assert scores.argmax(axis=1).tolist() == list(range(10))


def test_a_stored_model_scores_the_same_and_needs_no_scikit_learn():
    model = learn(3, 2)
    stored = FaceModel.from_bytes(model.to_bytes())
    assert stored.labels == ("é0", "é1", "é2")
    assert np.array_equal(score([face(1, 3)], stored), score([face(1, 3)], model))
    program = (
        "import sys; from tegata.matching.eigenface import *; "
        "model = FaceModel.from_bytes(sys.stdin.buffer.read()); "
        "EigenfaceMatcher().score(model.subspace.faces, model, ['margin']); "
        "sys.exit('sklearn' in sys.modules)"
    )
    assert (
        subprocess.run([sys.executable, "-c", program], input=model.to_bytes(), check=False).returncode == 0
    )


def test_what_cannot_be_learnt_says_why():
    with pytest.raises(TegataError, match="two or more"):
        learn(1, 3)
    with pytest.raises(TegataError, match="the same image"):
        MATCHER.references([face(0, 0)] * 2, ["a", "b"])


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("eigenface", {"kernel": "cubic"}, "no kernel 'cubic'"),
        ("eigenface", {"components": 0}, "1 or more"),
        ("eigenface", {"lighting": "dim"}, "no lighting 'dim'"),
        ("eigenface", {"ransac": True}, "--ransac does not apply"),
        ("poc", {"kernel": "rbf"}, "--kernel does not apply"),
        ("sift", {"components": 0}, "--components does not apply"),
    ],
)
def test_wrong_options(name, options, cause):
    with pytest.raises(TegataError, match=cause):
        create_matcher(name, **options)
