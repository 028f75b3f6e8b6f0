"""Train one linear SVM for each person, against the rest."""

from collections.abc import Iterator

import numpy as np
from sklearn.svm import LinearSVC

from tegata._support.arrays import Floats, Integers
from tegata.matching.eigenface.exactness import solving_repeatably
from tegata.matching.eigenface.parameters import EIGENFACE

_PEOPLE_AT_ONCE = 128  # Bounds the memory of the search for rivals.


def train_machines(features: Floats, people: Integers) -> tuple[Floats, Floats]:
    """Return (people, components) weights and (people,) biases.

    Args:
        features: (photos, components).
        people: (photos,) whose each photo is, numbered from 0 without a gap.
    """
    weights, biases = [], []
    with solving_repeatably():
        for person, photos in enumerate(_training_sets(features, people)):
            machine = LinearSVC(C=EIGENFACE.penalty, dual=True, tol=0.01, max_iter=100_000, random_state=0)
            machine.fit(features[photos], people[photos] == person)
            weights.append(machine.coef_[0])
            biases.append(machine.intercept_[0])
    return np.array(weights), np.array(biases)


def _training_sets(features: Floats, people: Integers) -> Iterator[Integers]:
    """Yield for each person their own photos and their rivals, so that no SVM grows with the gallery.

    Likeness weighs all components equally. Else the first few, which hold the light, would pick the rivals.
    """
    sums = np.zeros((people.max() + 1, features.shape[1]))
    np.add.at(sums, people, features)
    sums /= np.square(features).mean(axis=0)
    for first in range(0, len(sums), _PEOPLE_AT_ONCE):
        for person, likeness in enumerate(sums[first : first + _PEOPLE_AT_ONCE] @ features.T, first):
            own = people == person
            likeness[own] = np.inf
            count = min(len(people), int(own.sum()) + EIGENFACE.rivals)
            yield np.sort(np.argpartition(likeness, -count)[-count:])
