"""The matcher `embedding`: the angle between two faces' directions, against how close strangers come."""

import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tegata._support.arrays import Floats, Pixels
from tegata.matching.embedding.description import FRAMING, Description, align, describe
from tegata.matching.protocols import Stack
from tegata.networks import load
from tegata.networks.table import FACE_EMBEDDING
from tegata.regions import Framing, face

FAR = 0.12
"""The distance, 1 - cosine, at which faces have nothing in common, however crowded they are."""

_LENGTH = 4000
"""Of a stored direction. Products of two are then integers below 2**24, which float32 adds exactly."""


class Crowding(NamedTuple):
    """How close strangers come to a face. Its log is linear in the face's description, with these slopes."""

    offset: float
    direction: Floats
    flaws: Floats

    def of(self, face: Description) -> Floats:
        """Return the crowding of one face, or of each row of several."""
        return np.exp(self.offset + face.direction @ self.direction + face.flaws @ self.flaws)


@cache
def shipped_crowding() -> Crowding:
    """Return what `benchmarks/face_calibration.py` has fitted."""
    fitted = json.loads(files(__package__).joinpath("crowding.json").read_bytes())
    return Crowding(fitted["offset"], np.array(fitted["direction"]), np.array(fitted["flaws"]))


@dataclass(frozen=True)
class EmbeddingMatcher:
    """Scores 1 - (distance / FAR) ** (1 / (c1 * c2)): 1 for the same photo, and below 0 for most strangers.

    The network packs some kinds of people closer than others. A face's *crowding* c is high where it does,
    so that one threshold serves them all.
    """

    name: ClassVar[str] = "embedding"
    variant: ClassVar[str] = name
    score_names: ClassVar[tuple[str, ...]] = ("similarity",)
    best_score: ClassVar[float] = 1.0
    colour_framing: ClassVar[Framing] = FRAMING

    @property
    def version(self) -> str:
        fit = zlib.crc32(np.hstack(shipped_crowding()).astype("<f8").tobytes())
        return f"1-{FACE_EMBEDDING.file.sha256[:12]}-{fit:08x}"

    @property
    def template_type(self) -> np.dtype[np.void]:
        axes = len(shipped_crowding().direction)
        return np.dtype([("direction", "<i2", axes), ("square", "<i4"), ("crowding", "<f4")])

    def warm(self) -> None:
        face.warm()
        load(FACE_EMBEDDING)

    def aligned(self, region: Pixels) -> Pixels:
        return align(region)

    def template(self, region: Pixels) -> np.void:
        return self.template_of(describe(region), shipped_crowding())

    def template_of(self, face: Description, crowding: Crowding) -> np.void:
        stored = np.rint(_LENGTH * face.direction)
        return np.array([(stored, stored @ stored, crowding.of(face))], self.template_type)[0]

    def references(self, templates: Sequence[np.void], labels: Sequence[str]) -> Stack:
        return Stack(np.asarray(templates, self.template_type), labels)

    def score(self, probes: Sequence[np.void], references: Stack, names: Sequence[str]) -> Floats:
        scores = _similarities(np.asarray(probes, self.template_type), references.templates)
        return np.repeat(scores[None], len(names), axis=0)

    def sketch(self, template: np.void) -> NDArray[np.uint8]:
        """A template is small enough to be its own sketch."""
        return np.frombuffer(template.tobytes(), np.uint8)

    def score_sketches(self, probe: np.void, sketches: NDArray[np.uint8]) -> Floats:
        references = np.ascontiguousarray(sketches).reshape(-1).view(self.template_type)
        return _similarities(np.asarray([probe], self.template_type), references)[0]


def _similarities(probes: NDArray[Any], references: NDArray[Any]) -> Floats:
    products = probes["direction"].astype(np.float32) @ references["direction"].astype(np.float32).T
    cosines = products / np.sqrt(np.outer(probes["square"].astype(float), references["square"]))
    scores = np.maximum(1 - cosines, 0) / FAR
    scores **= np.outer(1 / probes["crowding"], 1 / references["crowding"])
    return (1 - scores).astype(np.float32)
