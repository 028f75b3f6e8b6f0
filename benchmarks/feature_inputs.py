"""Synthetic inputs for features.py. Each is made on first use, and kept in a folder for later runs."""

import shutil
from argparse import Namespace
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import cv2
import gallery_scale
import numpy as np

from tegata import Gallery
from tegata.demo.faces import draw_face, draw_face_region
from tegata.demo.hands import draw_hand
from tegata.images import write_image

SIZES = {"640x480": (640, 480), "48 MP": (8000, 6000)}
_DRAW = {"palm": draw_hand, "face": draw_face}
_DRAWN_FACES = 20
_SKIN = np.add.outer(np.linspace(60, 90, 96), np.linspace(65, 85, 96))  # Without shading it would be print.


@contextmanager
def _drafting(path: Path):
    """Yield where to make a file or folder, which takes its name only when it is complete."""
    draft = path.with_name(f"draft-{path.name}")
    draft.parent.mkdir(parents=True, exist_ok=True)
    yield draft
    draft.rename(path)


def photo(folder: Path, modality: str, size: str, person: int = 0, shot: int = 0) -> Path:
    """Return a JPEG. A large one is enlarged and given a sensor's noise, so that it is as hard to decode."""
    path = folder / f"{modality}-{size}" / str(person) / f"{shot}.jpg"
    if not path.exists():
        pixels = _DRAW[modality](person, shot, size=SIZES["640x480"])
        if size != "640x480":
            pixels = cv2.resize(pixels, SIZES[size], interpolation=cv2.INTER_CUBIC)
            pixels = cv2.add(
                pixels, np.random.default_rng(shot).integers(8, size=pixels.shape, dtype=np.uint8)
            )
        write_image(path, pixels)
    return path


def region(modality: str, person: int, shot: int) -> np.ndarray:
    """Return a small region cheaply: a texture of the person's own, over a drawn face or shaded skin."""
    ground = _drawn_face(person % _DRAWN_FACES) if modality == "face" else _SKIN
    texture = cv2.GaussianBlur(np.random.default_rng(person).normal(0, 50, ground.shape), None, 1.5)
    return cv2.convertScaleAbs(
        ground + texture + np.random.default_rng([person, shot, 1]).normal(0, 2, ground.shape)
    )


@cache
def _drawn_face(person: int) -> np.ndarray:
    return cv2.resize(draw_face_region(person), (64, 64), interpolation=cv2.INTER_AREA)


def regions(folder: Path, modality: str, count: int, shots: range = range(5)) -> Path:
    """Return a labelled folder of this many regions, with these shots of each person."""
    path = folder / f"{modality}-{count}-from-{shots.start}"
    if not path.exists():
        with _drafting(path) as draft:
            for index in range(count):
                person, turn = divmod(index, len(shots))
                write_image(draft / str(person) / f"{turn}.png", region(modality, person, shots[turn]))
    return path


def small_gallery(folder: Path, modality: str) -> tuple[Path, Path]:
    """Return the file and the key of a gallery of ten people, of whom person 0 is called "0"."""
    path, key = folder / f"{modality}-10.db", folder / f"{modality}-10.key"
    if not path.exists():
        with _drafting(path) as draft, Gallery(draft, key, modality=modality) as gallery:
            for person in range(10):
                gallery.enroll(str(person), photo(folder, modality, "640x480", person), force=True)
    return path, key


def large_gallery(folder: Path, galleries: Path) -> tuple[Path, Path]:
    """Return a copy of gallery_scale.py's largest gallery, with person 0 added, and its key."""
    theirs = Namespace(folder=galleries)
    original, key = gallery_scale.files_of(theirs, gallery_scale.SIZES[-1])
    path = folder / original.name
    if not path.exists():
        gallery_scale.build(theirs)
        with _drafting(path) as draft:
            shutil.copy(original, draft)
    with Gallery(path, key) as gallery:
        gallery.enroll("0", photo(folder, "palm", "640x480"))
    return path, key
