"""What the eigenface matcher learns, and its stored form."""

import io
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import numpy as np

from tegata._support.arrays import Floats
from tegata.errors import TegataError
from tegata.matching.eigenface.kernels import Kernel
from tegata.matching.eigenface.subspace import Subspace

_VERSION = 1
_SUBSPACE_ARRAYS = [field.name for field in fields(Subspace) if field.name != "kernel"]


@dataclass(frozen=True, eq=False)
class FaceModel:
    """The references of the eigenface matcher: one column, a linear SVM, for each identity.

    Attributes:
        subspace: Turns faces into features. It holds enrolled faces, so keep it as safe as those.
        weights: (identities, components).
        biases: (identities,).
        labels: The identities, in the order in which they first came.
    """

    subspace: Subspace
    weights: Floats
    biases: Floats
    labels: Sequence[str]

    def __getitem__(self, columns: slice) -> "FaceModel":
        return FaceModel(self.subspace, self.weights[columns], self.biases[columns], self.labels[columns])

    def to_bytes(self) -> bytes:
        """Return the model as a NumPy .npz archive that holds no pickle."""
        facts = {"version": _VERSION, "kernel": asdict(self.subspace.kernel), "labels": list(self.labels)}
        arrays = {name: getattr(self.subspace, name) for name in _SUBSPACE_ARRAYS}
        archive = io.BytesIO()
        np.savez(
            archive, facts=json.dumps(facts).encode(), weights=self.weights, biases=self.biases, **arrays
        )
        return archive.getvalue()

    @staticmethod
    def from_bytes(stored: bytes) -> "FaceModel":
        """Read what `to_bytes` returned. The scores are the same to the last bit."""
        with np.load(io.BytesIO(stored), allow_pickle=False) as archive:
            facts = json.loads(archive["facts"].item())
            if facts["version"] > _VERSION:
                raise TegataError("This eigenface model was made by a later Tegata. Upgrade Tegata.")
            arrays = {name: archive[name] for name in _SUBSPACE_ARRAYS}
            subspace = Subspace(kernel=Kernel(**facts["kernel"]), **arrays)
            return FaceModel(subspace, archive["weights"], archive["biases"], tuple(facts["labels"]))
