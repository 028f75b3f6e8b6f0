"""The demo's faces: the same scores from plain photos and from scrambled ones."""

import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from tegata import etc
from tegata._support.arrays import Floats, Pixels
from tegata.demo.faces import draw_face
from tegata.images import write_image
from tegata.keys import Key
from tegata.pipeline import Pipeline
from tegata.scrambling.cipher import PURPOSE

_PEOPLE = ("person-1", "person-2", "person-3", "person-4")
_ENROLLED_SHOTS = 3
_PROBE = f"{_PEOPLE[0]}/{_ENROLLED_SHOTS}.png"


@dataclass(frozen=True)
class _Trial:
    """What the matcher saw of the probe and of each person's first photo, and its (people,) scores."""

    faces: Sequence[Pixels]
    scores: Floats


def show_faces(out: Path, say: Callable[[str], None]) -> None:
    """Draw synthetic portraits into `out`, scramble them, and match both kinds."""
    plain_folder, scrambled_folder = out / "synthetic-faces", out / "synthetic-faces-scrambled"
    for person, name in enumerate(_PEOPLE):
        for shot in range(_ENROLLED_SHOTS + 1):
            write_image(plain_folder / name / f"{shot}.png", draw_face(person, shot))
    etc.encrypt(plain_folder, scrambled_folder, key=Key.generate(PURPOSE), for_matching=True)
    plain, scrambled = _match(plain_folder), _match(scrambled_folder)
    picture = out / "faces-plain-and-scrambled.png"
    write_image(picture, _draw(plain, scrambled))

    say(f"Drew {len(_PEOPLE)} synthetic people, and scrambled their faces into EtC images.")
    say(f"Eigenfaces learnt them from each kind, with no key, and scored a new photo of {_PEOPLE[0]}:")
    say(f"  {'against':10}{'plain':>12}{'scrambled':>12}")
    for name, first, second in zip(_PEOPLE, plain.scores, scrambled.scores, strict=True):
        say(f"  {name:10}{first:12.7f}{second:12.7f}")
    verdict = "are equal to the last bit" if np.array_equal(plain.scores, scrambled.scores) else "differ"
    say(f"  The scores {verdict}. See {picture}")
    say("Scrambling hides less than it seems to. See what the holder of these images could recover:")
    say(f"  {shlex.join(['tegata', 'etc', 'audit', str(scrambled_folder)])}")


def _match(folder: Path) -> _Trial:
    photos = [folder / name / f"{shot}.png" for name in _PEOPLE for shot in range(_ENROLLED_SHOTS)]
    pipeline = Pipeline.choose(photos, modality="face", matcher="eigenface")
    matcher = pipeline.matcher
    probe, *enrolled = (pipeline.examine(photo).template for photo in (folder / _PROBE, *photos))
    references = matcher.references(enrolled, [photo.parent.name for photo in photos])
    scores = matcher.score([probe], references, matcher.score_names)[0, 0]
    return _Trial([probe, *enrolled[::_ENROLLED_SHOTS]], scores)


def _draw(plain: _Trial, scrambled: _Trial) -> Pixels:
    from matplotlib.backends.backend_agg import FigureCanvasAgg  # Matplotlib is slow to import.
    from matplotlib.figure import Figure

    figure = Figure(figsize=(11, 5.6), dpi=110, facecolor="white", layout="constrained")
    figure.suptitle("Synthetic faces as eigenfaces see them, after lighting correction", weight="bold")
    titles = [f"probe ({_PEOPLE[0]})", *_PEOPLE]
    trials = {"plain": plain, "scrambled": scrambled}
    for row, (kind, trial) in zip(figure.subplots(2, len(titles)), trials.items(), strict=True):
        row[0].set_ylabel(kind, size=13)
        captions = ["", *(f"score {score:.7f}" for score in trial.scores)]
        for axes, face, title, caption in zip(row, trial.faces, titles, captions, strict=True):
            axes.imshow(face, cmap="gray", vmin=0, vmax=255)
            axes.set(title=title, xlabel=caption, xticks=[], yticks=[])
    canvas: Any = FigureCanvasAgg(figure)  # Its methods have no annotations.
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3]
