"""The judge of an eigenface gallery, whose model and thresholds are learnt from the enrolled people."""

import io
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Self

import numpy as np

from tegata.arrays import Floats, Pixels
from tegata.comparison.decision import Decision
from tegata.errors import StoreError, TegataError
from tegata.gallery.contents import MODEL, Contents, Sample
from tegata.gallery.judging import Duplicate
from tegata.gallery.records import NewSample
from tegata.gallery.results import Identification
from tegata.gallery.vault import Vault
from tegata.matching.eigenface import EigenfaceMatcher, FaceModel
from tegata.matching.eigenface.matcher import OPEN_SET
from tegata.matching.eigenface.strangers import Strangers, require_evidence, try_strangers
from tegata.matching.thresholds import HIGHEST_FMR


@dataclass(frozen=True, eq=False)
class _Learnt:
    """All that follows from one set of people. It is a cache, which a new version of the matcher discards."""

    matcher: EigenfaceMatcher
    model: FaceModel
    strangers: Strangers

    @classmethod
    def fit(cls, matcher: EigenfaceMatcher, faces: Sequence[Pixels], people: Sequence[str]) -> Self:
        return cls(matcher, matcher.references(faces, people), try_strangers(matcher, faces, people))

    @classmethod
    def from_bytes(cls, matcher: EigenfaceMatcher, stored: bytes) -> Self:
        stream = io.BytesIO(stored)
        (pairs, photos), shares = np.load(stream).tolist(), np.load(stream)
        model = FaceModel.from_bytes(stream.read())
        return cls(matcher, model, Strangers(len(model.labels), pairs, photos, shares))

    def to_bytes(self) -> bytes:
        stream = io.BytesIO()
        np.save(stream, [self.strangers.pairs, self.strangers.photos])
        np.save(stream, self.strangers.shares)
        return stream.getvalue() + self.model.to_bytes()

    def score(self, probe: Pixels, columns: slice = slice(None)) -> Floats:
        return self.matcher.score([probe], self.model[columns], [OPEN_SET]).ravel()


class LearningJudge:
    """A `Judge` that fits when a decision needs it, so that a run of enrolments costs one fit, not one each.

    The result is sealed in the note `MODEL`, which any change of people deletes.
    """

    def __init__(self, vault: Vault) -> None:
        self._vault = vault
        self._learning = threading.Lock()  # Never asked for inside a transaction.
        self._learnt: dict[str, _Learnt] = {}  # One at most, by the stamp of its state.
        self._shelves: dict[str, list[Sample]] = {}  # By their ids, which change with their content.

    def verify(self, person: str, probe: Pixels, fmr: float) -> Decision:
        learnt = self._learn(fmr, person)
        column = learnt.model.labels.index(person)
        (score,) = learnt.score(probe, slice(column, column + 1))
        return Decision.from_score(score, learnt.strangers.threshold(fmr, identifying=False), fmr)

    def identify(self, probe: Pixels, fmr: float) -> Identification:
        learnt = self._learn(fmr)
        scores, threshold = learnt.score(probe), learnt.strangers.threshold(fmr, identifying=True)
        return Identification.from_scores(learnt.model.labels, scores, threshold)

    def find_duplicate(self, contents: Contents, person: str, new: Sequence[NewSample]) -> Duplicate | None:
        """Find the very same photo. At the FMRs in reach, a likeness would turn honest newcomers away."""
        self._shelves = shelves = {
            id: self._shelves.get(id) or contents.shelf(number)
            for number, id in enumerate(contents.state.shelves)
            if id
        }
        positions = {sample.digest: position for position, sample in enumerate(new)}
        copies = (sample for shelf in shelves.values() for sample in shelf if sample.digest in positions)
        return next((Duplicate(positions[copy.digest], copy.person) for copy in copies), None)

    def prepare(self) -> None:
        with suppress(TegataError):  # The enrolment stands. Whoever asks for a decision is told the cause.
            self._learn(HIGHEST_FMR)

    def _learn(self, fmr: float, claimed: str | None = None) -> _Learnt:
        """Return what the present people teach. A question that they cannot answer starts no fit.

        Args:
            claimed: Who is to be verified, or None to identify.
        """
        with self._learning:
            with self._vault.reading(current=True) as contents:
                stamp, matcher = contents.state.stamp, contents.settings.matcher
                assert isinstance(matcher, EigenfaceMatcher)
                if stamp not in self._learnt:
                    stored = contents.note(MODEL)
                    self._learnt = {stamp: _Learnt.from_bytes(matcher, stored)} if stored else {}
                if claimed is not None:
                    contents.require_usable(claimed)
                if self._learnt:
                    return self._learnt[stamp]
                # Shelves are in an order that depends on the key, which must not show in a score.
                samples = sorted(contents.all_samples(), key=lambda sample: sample.person)
                people = [sample.person for sample in samples]
                require_evidence(len(set(people)), fmr, identifying=claimed is None)
                faces = list(contents.templates(samples))
            self._learnt = {stamp: _Learnt.fit(matcher, faces, people)}
            self._keep(stamp)
            return self._learnt[stamp]

    def _keep(self, stamp: str) -> None:
        """Store the model, unless the people changed during its fit. A full disk stops no decision."""
        with suppress(StoreError), self._vault.writing() as contents:
            if contents.state.stamp == stamp:
                contents.set_note(MODEL, self._learnt[stamp].to_bytes())
