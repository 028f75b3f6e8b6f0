"""What a store is in any database: one head row, a table of opaque rows, and transactions on them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from itertools import islice
from typing import Any, ClassVar, NamedTuple, TypeVar

from tegata.errors import TamperingError

Item = TypeVar("Item")

ROWS_AT_ONCE = 32
"""Memory for more would come fresh from the system each time, which is slow."""

_TABLES = {
    "tegata_head": "gallery_id TEXT NOT NULL PRIMARY KEY, format INTEGER NOT NULL, key_id TEXT NOT NULL",
    "tegata_rows": "id {bytes} NOT NULL PRIMARY KEY",
}


class Head(NamedTuple):
    """The one row that tells which gallery this is and which key opens it. Its body is sealed."""

    gallery_id: str
    format: int
    key_id: str
    body: bytes


def tampering(gallery: str) -> TamperingError:
    """Return the error for a row that is missing or is not the one written."""
    return TamperingError(
        f"{gallery}: a row of the gallery is missing, damaged or altered. Restore the gallery from a backup."
    )


class Transaction(ABC):
    """Reads one consistent state of the database and, if it holds the write lock, changes it."""

    bytes_type: ClassVar[str]
    name: str

    @abstractmethod
    def execute(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        """Run SQL with a ? for each value, and return its rows."""

    @abstractmethod
    def tables(self) -> list[str]: ...

    @abstractmethod
    def rows(self) -> Iterator[tuple[bytes, bytes]]:
        """Yield the id and the body of each row, holding only a few at a time."""

    def has_tables(self) -> bool:
        return _TABLES.keys() <= set(self.tables())

    def copy(self, source: "Transaction") -> None:
        """Replace all that is here by the head and the rows of another store, as they are."""
        self.create_tables()
        self.execute("DELETE FROM tegata_rows")
        for batch in _batches(source.rows()):
            self.insert(dict(batch))
        self.set_head(source.head())

    def create_tables(self) -> None:
        """Make those that are missing."""
        for table in sorted(_TABLES.keys() - self.tables()):
            columns = _TABLES[table].format(bytes=self.bytes_type)
            self.execute(f"CREATE TABLE {table} ({columns}, body {self.bytes_type} NOT NULL)")

    def head(self) -> Head:
        match self.execute("SELECT gallery_id, format, key_id, body FROM tegata_head LIMIT 2"):
            case [(str(gallery_id), int(version), str(key_id), bytes(body))] if _is_id(gallery_id + key_id):
                return Head(gallery_id, version, key_id, body)
        raise tampering(self.name)

    def set_head(self, head: Head) -> None:
        self.execute("DELETE FROM tegata_head")
        self.execute("INSERT INTO tegata_head (gallery_id, format, key_id, body) VALUES (?, ?, ?, ?)", head)

    def get(self, ids: Iterable[bytes]) -> Iterator[bytes]:
        """Yield the bodies of these rows in order. All must be there."""
        for batch in _batches(ids):
            bodies = dict(self.execute(f"SELECT id, body FROM tegata_rows {_among(batch)}", batch))
            for row_id in batch:
                if not isinstance(body := bodies.get(row_id), bytes):
                    raise tampering(self.name)
                yield body

    def insert(self, rows: Mapping[bytes, bytes]) -> None:
        for batch in _batches(rows.items()):
            marks, values = ", ".join(["(?, ?)"] * len(batch)), [value for row in batch for value in row]
            self.execute(f"INSERT INTO tegata_rows (id, body) VALUES {marks}", values)

    def delete(self, ids: Iterable[bytes]) -> None:
        for batch in _batches(ids):
            self.execute(f"DELETE FROM tegata_rows {_among(batch)}", batch)


class Store(ABC):
    """A database that may hold a gallery. It can be shared between threads.

    Attributes:
        name: What to call it in messages. It holds no password.
        address: The same, so that it holds in any folder.
        patience: Seconds to wait for other writers.
    """

    name: str
    address: str
    patience: float = 120

    def location(self) -> str:
        """Return what opens this store in another process, or raise if that takes a secret."""
        return self.address

    @abstractmethod
    def transaction(self, *, write: bool) -> AbstractContextManager[Transaction]:
        """Commit durably if the block ends well. Writers take turns, among all processes."""

    def close(self) -> None:  # noqa: B027
        """Drop the connections that are kept between transactions, if any are."""

    @abstractmethod
    def exists(self) -> bool:
        """Tell whether there is a database to connect to."""

    @abstractmethod
    def make(self) -> None:
        """Make the database, if it is missing and that is up to Tegata."""

    def set_aside_if_damaged(self) -> None:  # noqa: B027
        """Make room for a restore where the database itself is broken, if that is up to Tegata."""

    def holds_gallery(self, transaction: Transaction) -> bool:
        return not _TABLES.keys().isdisjoint(transaction.tables())


def _is_id(text: str) -> bool:
    """Tell whether text from the database is fit to become part of a key file's name."""
    return text.isalnum() and len(text) <= 64


def _among(ids: Sequence[bytes]) -> str:
    return f"WHERE id IN ({', '.join('?' * len(ids))})"


def _batches(items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, ROWS_AT_ONCE)), [])
