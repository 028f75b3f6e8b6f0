"""The database: one head row and a table of opaque rows, in SQLite or PostgreSQL."""

import os
import sqlite3
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import sqlalchemy as sql

from tegata.errors import GalleryError, StoreError, TamperingError
from tegata.extras import require_extra
from tegata.files import PathLike

_PATIENCE = 120  # seconds to wait for other writers
_CONNECTING = 10  # seconds to wait for a server
_IDS_AT_ONCE = 500  # well below either database's limit on parameters
_WRITE_LOCK = int.from_bytes(b"tegata")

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

    def create_tables(self) -> None:
        _TABLES.create_all(self.connection, checkfirst=False)

    def head(self) -> Head:
        match self.connection.execute(HEAD.select().limit(2)).all():
            case [(str(gallery_id), int(version), str(key_id), bytes(body))] if (
                gallery_id + key_id
            ).isalnum() and len(gallery_id + key_id) <= 64:  # They become part of a file's name.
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
    """

    name: str
    _engine: sql.Engine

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

    def holds_gallery(self, transaction: Transaction) -> bool:
        return not _TABLES.tables.keys().isdisjoint(transaction.tables())

    @abstractmethod
    def _begin(self, connection: sql.Connection, write: bool) -> None: ...

    @abstractmethod
    def _explain(self, error: BaseException) -> GalleryError: ...


class SqliteStore(Store):
    """One file, with a rollback journal.

    Unlike a write-ahead log, the journal is gone with each commit, whoever else has the file open. So a
    removed row lingers nowhere, and reading needs no room on the disk. The file keeps no free pages either,
    since a killed transaction would leave its rows in them.
    """

    def __init__(self, path: PathLike) -> None:
        self.name = os.fspath(path)
        self._path = Path(path).expanduser().absolute()
        self._engine = sql.create_engine("sqlite://", creator=self._connect, poolclass=sql.NullPool)

    def exists(self) -> bool:
        return os.path.exists(self._path)  # noqa: PTH110, as Path.exists raises for a closed folder.

    def make(self) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite must do the opening: closing a descriptor of ours would drop this process's locks.
            with closing(self._connect("rwc")) as connection:
                if not self._path.stat().st_size:
                    connection.execute("PRAGMA auto_vacuum = FULL")
        except OSError as error:
            raise GalleryError(
                f"{self.name}: cannot be made ({error.strerror}). Choose another place for the gallery."
            ) from error
        except sqlite3.Error as error:
            raise self._explain(error) from None

    def holds_gallery(self, transaction: Transaction) -> bool:
        if super().holds_gallery(transaction):
            return True
        if transaction.tables() or self._path.stat().st_size == 1:  # SQLite takes one byte for none.
            raise self._foreign()
        return False

    def _connect(self, mode: str = "rw") -> sqlite3.Connection:
        address = f"{self._path.as_uri()}?mode={mode}"
        return sqlite3.connect(address, _PATIENCE, isolation_level=None, check_same_thread=False, uri=True)

    def _begin(self, connection: sql.Connection, write: bool) -> None:
        if write:
            connection.exec_driver_sql("PRAGMA secure_delete = ON")
            connection.exec_driver_sql("PRAGMA synchronous = EXTRA")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def _foreign(self) -> GalleryError:
        return GalleryError(f"{self.name}: not a Tegata gallery. Check the path, or name a new file.")

    def _explain(self, error: BaseException) -> GalleryError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code == sqlite3.SQLITE_NOTADB or self._path.is_dir():
            return self._foreign()
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
            return tampering(self.name)
        if code == sqlite3.SQLITE_BUSY:
            return StoreError(f"{self.name}: locked by another process for {_PATIENCE} s. Try again later.")
        return StoreError(
            f"{self.name}: {error}. Check the free space, and the permissions of the file and its folder."
        )


class PostgresStore(Store):
    """Two tables in a database that exists already. Broken connections are replaced when next needed."""

    def __init__(self, address: str) -> None:
        url = _parse_url(address)
        self.name = url.set(query={}).render_as_string(hide_password=True)
        patience = {} if "connect_timeout" in url.query else {"connect_timeout": _CONNECTING}
        require_extra("postgres", "A gallery in PostgreSQL")
        self._engine = sql.create_engine(
            url.set(drivername="postgresql+psycopg"),
            connect_args=patience | {"client_encoding": "utf8"},  # SQL_ASCII would turn text into bytes.
            pool_pre_ping=True,
            max_overflow=-1,
        )

    def exists(self) -> bool:
        return True

    def make(self) -> None:
        """Leave it to the server's owner."""

    def _begin(self, connection: sql.Connection, write: bool) -> None:
        if write:  # A writer must see what was committed while it waited, so it takes no snapshot.
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{_PATIENCE}s'")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def _explain(self, error: BaseException) -> GalleryError:
        cause = str(error).partition("\n")[0].rstrip(".")
        return StoreError(f"{self.name}: {cause}. Check the server, the URL and the user's rights.")


def open_store(location: PathLike) -> Store:
    """Return the store at a path or a URL, without connecting to it."""
    text = os.fspath(location)
    if text.startswith("sqlite:///"):
        return SqliteStore(text.removeprefix("sqlite:///"))
    # A URL that was mistyped or went through `Path` must not become the name of a file, password and all.
    if "://" in text or "password=" in text or text.startswith(("postgres:", "postgresql:")):
        return PostgresStore(text)
    return SqliteStore(text)


def _parse_url(address: str) -> sql.URL:
    with suppress(sql.exc.ArgumentError, ValueError):
        url = sql.make_url(address)
        # After a bare @ in a password, the rest of it would be shown as the host or the database.
        if url.get_backend_name() in ("postgres", "postgresql") and "@" not in f"{url.host}{url.database}":
            return url
    raise GalleryError(
        "The gallery's URL cannot be used. Write postgresql://USER:PASSWORD@HOST/DATABASE, "
        "with any @ or / in the password as %40 or %2F, or give the path of a file."
    )


def _batches(ids: Iterable[bytes]) -> Iterator[list[bytes]]:
    listed = list(ids)
    return (listed[start : start + _IDS_AT_ONCE] for start in range(0, len(listed), _IDS_AT_ONCE))
