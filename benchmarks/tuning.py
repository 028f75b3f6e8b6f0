"""The tuning sets as regions, altered copies of them, and their scores over all pairs."""

from contextlib import suppress
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from common import photos_of

from tegata._support.parallel import map_on_cores
from tegata.errors import PhotoError
from tegata.evaluation import AllPairs, Sample, collect_scores
from tegata.regions import extract_region

ALTERATIONS = {
    "equalised": cv2.equalizeHist,
    "sharpened": lambda region: cv2.addWeighted(region, 3, cv2.GaussianBlur(region, (0, 0), 2), -2, 0),
    "blurred": lambda region: cv2.GaussianBlur(region, (0, 0), 2),
}


@dataclass(frozen=True)
class TuningSet:
    """A sensor's photos. Only every `step`th is taken, so that no set has much over a million pairs."""

    name: str
    modality: str
    cropped: bool
    people: range | None = None
    step: int = 1


CASIA = TuningSet("casia-tune", "palm", cropped=False)
PHONE = TuningSet("phone-palms", "palm", cropped=False)
SCANNED_SETS = (
    CASIA,
    TuningSet("polyu", "palm", cropped=False),
    TuningSet("tongji-tune/second", "palm", cropped=True, step=2),
    TuningSet("knuckles", "palm", cropped=True, people=range(1, 31)),
)
TUNING_SETS = (
    *SCANNED_SETS,
    PHONE,
    TuningSet("studio-palms", "palm", cropped=False),
    TuningSet("london", "face", cropped=False),
    TuningSet("orl", "face", cropped=True),
    TuningSet("yale-b", "face", cropped=True, step=4),
)


def moved(region, random, angle=0, scale=0, shift=0):
    """Turn, scale and shift a region by these amounts, each in a random direction. Corners turn black."""
    signs, direction = random.choice([-1, 1], 2), np.exp(2j * np.pi * random.random())
    matrix = cv2.getRotationMatrix2D((79.5, 79.5), signs[0] * angle, 1 + signs[1] * scale)
    matrix[:, 2] += 160 * shift * np.array([direction.real, direction.imag])
    return cv2.warpAffine(region, matrix, (160, 160))


def _usable(function, items):
    """Map on all cores, and leave out the photos that are refused."""

    def attempt(item):
        with suppress(PhotoError):
            return function(item)

    return [result for result in map_on_cores(attempt, items) if result is not None]


@cache
def regions_of(tuning):
    """Return (photo, region) for the usable photos of a set."""
    options = {"modality": tuning.modality, "cropped": tuning.cropped}
    photos = photos_of(tuning.name, tuning.people)[:: tuning.step]
    return _usable(lambda photo: (photo, extract_region(photo.path, **options).pixels), photos)


def samples_of(matcher, regions, alter=lambda region: region):
    return _usable(
        lambda each: Sample(each[0].path, each[0].label, matcher.template(alter(each[1]))), regions
    )


def score_all_pairs(matcher, samples, names):
    """Return each score's genuine and impostor arrays."""
    genuine, impostor = collect_scores(AllPairs().pair(matcher, samples), names)
    return dict(zip(names, genuine, strict=True)), dict(zip(names, impostor, strict=True))
