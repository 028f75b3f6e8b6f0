"""The matcher `eigenface`: prepare the face, project it, and ask each person's SVM."""

import io
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from tegata._support.arrays import Floats, Pixels
from tegata._support.defaults import DEFAULT_LIGHTING
from tegata.errors import TegataError, UndecidedError
from tegata.matching.eigenface.exactness import ordered_products
from tegata.matching.eigenface.kernels import KERNELS
from tegata.matching.eigenface.model import FaceModel
from tegata.matching.eigenface.parameters import EIGENFACE, OPEN_SET
from tegata.matching.eigenface.strangers import Strangers, require_evidence, try_strangers
from tegata.matching.eigenface.subspace import Subspace, fit_subspace
from tegata.regions.preparation import check_lighting, prepare_face
from tegata.scrambling.header import FACE_SIDE, Scrambling


@dataclass(frozen=True)
class EigenfaceMatcher:
    """Learns the enrolled people. Its score is the SVM's margin: about 1 for the person and -1 for others.

    The score open-set, which galleries use, adds how much of the face the subspace holds: a stranger may
    resemble one person, but is less familiar. Both depend on who else is enrolled, so no threshold holds
    for all galleries. `MatcherOptions` describes the attributes.
    """

    kernel: str = EIGENFACE.kernel
    components: int = EIGENFACE.components
    lighting: str = DEFAULT_LIGHTING

    name: ClassVar[str] = "eigenface"
    version: ClassVar[int] = 1
    template_type: ClassVar[np.dtype[np.void]] = np.dtype((np.uint8, (FACE_SIDE, FACE_SIDE)))
    score_names: ClassVar[tuple[str, ...]] = ("margin", OPEN_SET)
    deciding_score: ClassVar[str] = OPEN_SET
    require_evidence = staticmethod(require_evidence)

    def __post_init__(self) -> None:
        if self.kernel not in KERNELS:
            raise TegataError(f"There is no kernel {self.kernel!r}. Choose from {', '.join(KERNELS)}.")
        if self.components < 1:
            raise TegataError(f"--components {self.components} keeps nothing. Give 1 or more.")
        check_lighting(self.lighting)

    @property
    def variant(self) -> str:
        return f"{self.name}+{self.kernel}+{self.components}+{self.lighting}"

    def template(self, region: Pixels) -> Pixels:
        return prepare_face(region, self.lighting)

    def suited_to(self, scrambling: Scrambling) -> Self:
        return replace(self, lighting=scrambling.lighting)

    def scrambled_template(self, face: Pixels) -> Pixels:
        return face

    def references(self, templates: Sequence[Pixels], labels: Sequence[str]) -> FaceModel:
        from tegata.matching.eigenface.machines import train_machines  # scikit-learn is slow to import.

        numbers = {label: number for number, label in enumerate(dict.fromkeys(labels))}
        if len(numbers) < 2:
            raise UndecidedError("The matcher eigenface learns how people differ. Enrol two or more.")
        faces = _as_rows(templates)
        subspace = fit_subspace(faces, self.components, self.kernel)
        if not len(subspace.axes):
            raise UndecidedError(
                "All the enrolled photos are the same image. Enrol each person's own photos."
            )
        people = np.array([numbers[label] for label in labels])
        return FaceModel(subspace, *train_machines(_directions(subspace, faces), people), tuple(numbers))

    def score(self, probes: Sequence[Pixels], references: FaceModel, names: Sequence[str]) -> Floats:
        directions = _directions(references.subspace, _as_rows(probes))
        margins = ordered_products(directions, references.weights) + references.biases
        familiarity = EIGENFACE.familiarity * np.sqrt(np.square(directions).sum(axis=1, keepdims=True))
        return np.array(
            [margins + familiarity if name == OPEN_SET else margins for name in names], np.float32
        )

    def learn_thresholds(self, templates: Sequence[Pixels], labels: Sequence[str]) -> Strangers:
        return try_strangers(self, templates, labels)

    def save_model(self, references: FaceModel, thresholds: Strangers) -> bytes:
        stream = io.BytesIO()
        np.save(stream, [thresholds.pairs, thresholds.photos])
        np.save(stream, thresholds.shares)
        return stream.getvalue() + references.to_bytes()

    def load_model(self, saved: bytes) -> tuple[FaceModel, Strangers]:
        stream = io.BytesIO(saved)
        (pairs, photos), shares = np.load(stream).tolist(), np.load(stream)
        model = FaceModel.from_bytes(stream.read())
        return model, Strangers(len(model.labels), pairs, photos, shares)

    def warm(self) -> None:
        faces = list(np.random.default_rng(0).integers(0, 256, (3, FACE_SIDE, FACE_SIDE), np.uint8))
        self.score(faces, self.references(faces, "abc"), [OPEN_SET])


def _as_rows(templates: Sequence[Pixels]) -> Pixels:
    return np.array(templates, np.uint8).reshape(len(templates), FACE_SIDE**2)


def _directions(subspace: Subspace, faces: Pixels) -> Floats:
    """Return the features over the face's whole length, its part outside the subspace included.

    A stranger lies mostly outside, and so gets short features that no SVM answers strongly. Features
    of unit length would make everyone look like one of the enrolled.
    """
    features, lengths = subspace.project(faces)
    return features / np.where(lengths > 0, lengths, np.inf)[:, None]
