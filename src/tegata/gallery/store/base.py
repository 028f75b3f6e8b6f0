"""What a store is in any database: one head row, a table of opaque rows, and transactions on them."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

import sqlalchemy as sql

from tegata.errors import GalleryError, TamperingError

_ROWS_AT_ONCE = 64
_IDS_AT_ONCE = 32  # Memory for more rows would come fresh from the system each time, which is slow.


_TABLES = sql.MetaData()
HEAD = sql.Table(
    "tegata_head",
    _TABLES,
    sql.Column("gallery_id", sql.Text, primary_key=True),
    sql.Column("format", sql.Integer, nullable=False),
    sql.Column("key_id", sql.Text, nullable=False),
    sql.Column("body", sql.LargeBinary, nullable=False),
)
ROWS = sql.Table(
    "tegata_rows",
    _TABLES,
    sql.Column("id", sql.LargeBinary, primary_key=True),
    sql.Column("body", sql.LargeBinary, nullable=False),
)
_CHOSEN = ROWS.c.id.in_(sql.bindparam("ids", expanding=True))
_SELECT, _DELETE = ROWS.select().where(_CHOSEN), ROWS.delete().where(_CHOSEN)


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


class Transaction:
    """Reads one consistent state of the database and, if it holds the write lock, changes it."""

    def __init__(self, connection: sql.Connection, name: str) -> None:
        self.connection = connection
        self.name = name

    def tables(self) -> list[str]:
        return sql.inspect(self.connection).get_table_names()

    def has_tables(self) -> bool:
        return _TABLES.tables.keys() <= set(self.tables())

    def copy(self, source: "Transaction") -> None:
        """Replace all that is here by the head and the rows of another store, as they are."""
        _TABLES.create_all(self.connection)
        self.connection.execute(ROWS.delete())
        with source.connection.execute(ROWS.select().execution_options(yield_per=_ROWS_AT_ONCE)) as rows:
            for some in rows.partitions():
                self.insert({row.id: row.body for row in some})
        self.set_head(source.head())

    def create_tables(self) -> None:
        _TABLES.create_all(self.connection, checkfirst=False)

    def head(self) -> Head:
        match self.connection.execute(HEAD.select().limit(2)).all():
            case [(str(gallery_id), int(version), str(key_id), bytes(body))] if _is_id(gallery_id + key_id):
                return Head(gallery_id, version, key_id, body)
        raise tampering(self.name)

    def set_head(self, head: Head) -> None:
        self.connection.execute(HEAD.delete())
        self.connection.execute(HEAD.insert(), head._asdict())

    def get(self, ids: Iterable[bytes]) -> Iterator[bytes]:
        """Yield the bodies of these rows in order. All must be there."""
        for batch in _batches(ids):
            bodies = {row.id: row.body for row in self.connection.execute(_SELECT, {"ids": batch})}
            for row_id in batch:
                if not isinstance(body := bodies.get(row_id), bytes):
                    raise tampering(self.name)
                yield body

    def insert(self, rows: Mapping[bytes, bytes]) -> None:
        if rows:
            self.connection.execute(ROWS.insert(), [{"id": key, "body": rows[key]} for key in rows])

    def delete(self, ids: Iterable[bytes]) -> None:
        for batch in _batches(ids):
            self.connection.execute(_DELETE, {"ids": batch})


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
    _engine: sql.Engine

    def location(self) -> str:
        """Return what opens this store in another process, or raise if that takes a secret."""
        return self.address

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Transaction]:
        """Commit durably if the block ends well. Writers take turns, among all processes."""
        try:
            with self._engine.connect() as connection:
                self._begin(connection, write)
                yield Transaction(connection, self.name)
                connection.commit()
        except sql.exc.DBAPIError as error:
            raise self._explain(error.orig or error) from None
        except UnicodeDecodeError:  # SQLite's complaint quotes a damaged definition of a table.
            raise tampering(self.name) from None

    def close(self) -> None:
        self._engine.dispose()

    @abstractmethod
    def exists(self) -> bool:
        """Tell whether there is a database to connect to."""

    @abstractmethod
    def make(self) -> None:
        """Make the database, if it is missing and that is up to Tegata."""

    def set_aside_if_damaged(self) -> None:  # noqa: B027
        """Make room for a restore where the database itself is broken, if that is up to Tegata."""

    def holds_gallery(self, transaction: Transaction) -> bool:
        return not _TABLES.tables.keys().isdisjoint(transaction.tables())

    @abstractmethod
    def _begin(self, connection: sql.Connection, write: bool) -> None: ...

    @abstractmethod
    def _explain(self, error: BaseException) -> GalleryError: ...


def _is_id(text: str) -> bool:
    """Tell whether text from the database is fit to become part of a key file's name."""
    return text.isalnum() and len(text) <= 64


def _batches(ids: Iterable[bytes]) -> Iterator[list[bytes]]:
    listed = list(ids)
    return (listed[start : start + _IDS_AT_ONCE] for start in range(0, len(listed), _IDS_AT_ONCE))
