"""The face sets as the matcher `embedding` sees them. That is cached in out/ until the code changes."""

import hashlib
import pickle
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import numpy as np
from common import DATA, OUT, photos_of
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA

import tegata
from tegata._support.files import open_atomic
from tegata._support.parallel import map_on_cores
from tegata.errors import PhotoError
from tegata.images import read_photo
from tegata.matching.embedding import EmbeddingMatcher
from tegata.matching.embedding.description import Description, describe
from tegata.matching.embedding.matcher import shipped_crowding
from tegata.networks import table
from tegata.regions import extract_region
from tegata.regions.face import find_face

MATCHER = EmbeddingMatcher()
SOURCES = ("regions/face/*.py", "regions/framing.py", "networks/window.py", "matching/*/description.py")
PHOTOS_EACH = 4
"""Of one training person of lfw, lest the few who have hundreds decide the fit."""

FEI_TWICE = ("13", "70")
"""Two folders that seem to show one man on two days (model-labelled). All 100 pairs of them match."""


def behind_dark_glasses(photo, eyes):
    (middle, across), photo = (eyes.mean(axis=0), eyes[1] - eyes[0]), photo.copy()
    span, tilt = np.hypot(*across), np.degrees(np.arctan2(*across[::-1]))
    for centre, wide, tall in ((eyes[0], 0.84, 0.62), (eyes[1], 0.84, 0.62), (middle, 2, 0.08)):
        cv2.ellipse(photo, (centre, (wide * span, tall * span), tilt), (22, 22, 26), -1, cv2.LINE_AA)
    return photo


def in_the_dark(photo, eyes):
    noise = np.random.default_rng(int(photo.sum())).normal(0, 1.5, (*photo.shape[:2], 1))
    return np.clip(0.15 * photo + noise, 0, 255).astype(np.uint8)


ALTERATIONS = {
    "blurred": lambda photo, eyes: cv2.GaussianBlur(photo, (0, 0), 0.05 * np.hypot(*(eyes[1] - eyes[0]))),
    "dark": in_the_dark,
    "dark glasses": behind_dark_glasses,
}


@dataclass(frozen=True)
class Faces:
    """Photos with their labels and descriptions. The direction of a refused photo is zero."""

    paths: np.ndarray
    labels: np.ndarray
    direction: np.ndarray
    flaws: np.ndarray

    def __getitem__(self, chosen):
        return Faces(*(column[chosen] for column in vars(self).values()))

    @property
    def usable(self):
        return self.direction.any(axis=1)

    def templates(self, crowding=None):
        descriptions = map(Description, self.direction, self.flaws)
        return np.array([MATCHER.template_of(each, crowding or shipped_crowding()) for each in descriptions])

    def all_pairs(self, crowding=None, step=2000):
        """Return the genuine scores, minus infinity for a refusal, and the usable photos' impostor scores."""
        templates, numbers = self.templates(crowding), np.arange(len(self.labels))
        people = np.unique(self.labels, return_inverse=True)[1]
        genuine, impostor = [], []
        for start in numbers[::step]:
            rows = slice(start, start + step)
            scores, later = score(templates[rows], templates), numbers[rows, None] < numbers
            same = people[rows, None] == people
            genuine.append(scores[later & same])
            impostor.append(scores[later & ~same & np.isfinite(scores)])
        return np.concatenate(genuine), np.concatenate(impostor)

    def look_alikes(self, groups=8):
        """Split the faces by k-means on their leading components, which mostly follow sex, age and origin."""
        faces = self[self.usable]
        coarse = PCA(8, random_state=0).fit_transform(faces.direction)
        found = KMeans(groups, n_init=10, random_state=0).fit_predict(coarse)
        return [faces[found == group] for group in range(groups)]


def score(probes, references):
    """Return the matcher's scores, and minus infinity where a photo was refused."""
    with np.errstate(invalid="ignore"):
        scores = MATCHER.score(probes, MATCHER.references(references, ()), MATCHER.score_names)[0]
    return np.where(np.isnan(scores), -np.inf, scores)


def faces_of(photos, cropped=False, alteration=None):
    """Return the `Faces` of some labelled photos, describing those that are not in the cache."""
    file, known = cached()
    keys = [(str(photo.path), cropped, alteration) for photo in photos]
    if new := [key for key in keys if key not in known]:
        known |= zip(new, map_on_cores(lambda key: description_of(*key), new), strict=True)
        with open_atomic(file) as stream:
            pickle.dump(known, stream)
    refused = Description(*map(np.zeros_like, next(filter(None, known.values()))))
    rows = [(key[0], photo.label, *(known[key] or refused)) for key, photo in zip(keys, photos, strict=True)]
    return Faces(*map(np.array, zip(*rows, strict=True)))


def description_of(path, cropped, alteration):
    """Take the steps of `Pipeline.examine` but the last, which depends on the fit."""
    try:
        photo = read_photo(path).pixels if alteration else path
        if alteration:
            photo = ALTERATIONS[alteration](photo, find_face(photo).anchors)
        surround = extract_region(photo, modality="face", cropped=cropped).surround
        return describe(MATCHER.colour_framing.recut(surround, in_colour=True))
    except PhotoError:
        return None


@cache
def cached():
    sources = sorted(file for pattern in SOURCES for file in Path(tegata.__file__).parent.glob(pattern))
    networks = table.FACE_DETECTOR, table.FAR_FACE_DETECTOR, table.FACE_MESH, table.IRIS, table.FACE_EMBEDDING
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, sources)) + repr(networks).encode()).hexdigest()
    file = OUT / f"faces-{digest[:12]}.pickle"
    return file, pickle.loads(file.read_bytes()) if file.exists() else {}


@cache
def training_people():
    """Return the people of lfw's pairsDevTrain.txt, the only ones of it that anything is fitted on."""
    rows = [line.split() for line in (DATA / "lfw/pairsDevTrain.txt").read_text().splitlines()[1:]]
    return {field for row in rows for field in row if not field.isdigit()}


def lfw_training_photos():
    photos = (each for each in photos_of("lfw") if each.label in training_people())
    return [each for each in photos if int(Path(each.path).stem[-4:]) <= PHOTOS_EACH]


def tuning_sets():
    """Return the good photos that the crowding and the thresholds are fitted on. fei's man counts as one."""
    sets = {"lfw": faces_of(lfw_training_photos())}
    sets |= {name: faces_of(photos_of(name)) for name in ("fei", "london", "orl")}
    sets["fei"].labels[sets["fei"].labels == FEI_TWICE[1]] = FEI_TWICE[0]
    return sets


def flawed_sets(photos):
    """Return copies of some photos with each flaw, and yale-b, which is cropped tightly."""
    altered = {name: faces_of(photos, alteration=name) for name in ALTERATIONS}
    return altered | {"yale-b": faces_of(photos_of("yale-b")[::4], cropped=True)}
