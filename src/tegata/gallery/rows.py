"""Read and write rows, each sealed so that it opens only in its own place."""

import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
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


def new_id() -> str:
    return secrets.token_hex(16)


class SealedRows:
    """The rows of one transaction, under one key."""

    def __init__(self, transaction: Transaction, sealer: Sealer) -> None:
        self.transaction, self.sealer = transaction, sealer
        self._is_gathering = False
        self._written: dict[bytes, tuple[bytes, bytes]] = {}  # binding and value
        self._deleted: list[bytes] = []

    @contextmanager
    def gathering(self) -> Iterator[None]:
        """Keep the changes of a block in memory until it ends. A row that it replaces again costs nothing."""
        self._is_gathering = True
        yield
        self._is_gathering = False
        self._flush()

    def read(self, places: Sequence[Place]) -> Iterator[bytes]:
        bodies = self.transaction.get([place.row for place in places if place.row not in self._written])
        for place in places:
            held = self._written.get(place.row)
            yield held[1] if held else self.sealer.open(next(bodies), place.binding)

    def read_one(self, place: Place) -> bytes:
        (value,) = self.read([place])
        return value

    def write(self, values: Mapping[Place, bytes]) -> None:
        self._written.update((place.row, (place.binding, value)) for place, value in values.items())
        self._flush()

    def delete(self, places: Iterable[Place]) -> None:
        self._deleted += [place.row for place in places if not self._written.pop(place.row, None)]
        self._flush()

    def take_over(self, old: "SealedRows", places: Sequence[Place], new_places: Sequence[Place]) -> None:
        """Open rows with the key of `old`, and seal them under this one, in these new places."""
        values = dict(zip(new_places, old.read(places), strict=True))
        self.delete(places)
        self.write(values)

    def _flush(self) -> None:
        if not self._is_gathering:
            deleted, written, self._deleted, self._written = self._deleted, self._written, [], {}
            self.transaction.delete(deleted)
            self.transaction.insert(
                {row: self.sealer.seal(value, at) for row, (at, value) in written.items()}
            )
