"""A store in an SQLite file."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import sqlalchemy as sql

from tegata._support.files import PathLike
from tegata.errors import GalleryError, StoreError
from tegata.gallery.store.base import PATIENCE, Store, Transaction, tampering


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
        return sqlite3.connect(address, PATIENCE, isolation_level=None, check_same_thread=False, uri=True)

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
            return StoreError(f"{self.name}: locked by another process for {PATIENCE} s. Try again later.")
        return StoreError(
            f"{self.name}: {error}. Check the free space, and the permissions of the file and its folder."
        )
