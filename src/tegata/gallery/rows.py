"""Read and write rows, each sealed so that it opens only in its own place."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

from tegata.gallery.sealing import Sealer
from tegata.gallery.store import Transaction


class Place(NamedTuple):
    """A row's id, and what else its body is bound to."""

    row: bytes
    binding: bytes

    @classmethod
    def of(cls, kind: bytes, id: str, *bindings: str) -> Self:
        row = kind + bytes.fromhex(id)
        return cls(row, row + "\0".join(bindings).encode())


@dataclass(frozen=True)
class SealedRows:
    """The rows of one transaction, under one key."""

    transaction: Transaction
    sealer: Sealer

    def read(self, places: Sequence[Place]) -> Iterable[bytes]:
        bodies = self.transaction.get(place.row for place in places)
        return map(self.sealer.open, bodies, (place.binding for place in places))

    def read_one(self, place: Place) -> bytes:
        (value,) = self.read([place])
        return value

    def write(self, values: Mapping[Place, bytes]) -> None:
        self.transaction.insert({at.row: self.sealer.seal(value, at.binding) for at, value in values.items()})

    def delete(self, places: Iterable[Place]) -> None:
        self.transaction.delete(place.row for place in places)

    def take_over(self, old: "SealedRows", places: Sequence[Place], new_places: Sequence[Place] = ()) -> None:
        """Open rows with the key of `old`, and seal them under this one, in their places or in new ones."""
        values = dict(zip(new_places or places, old.read(places), strict=True))
        self.delete(places)
        self.write(values)
