"""A store in an SQLite file."""

import logging
import os
import secrets
import sqlite3
import zlib
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from tegata._support.files import PathLike, check_outputs, sqlite_uri
from tegata.errors import GalleryError, StoreError, TamperingError
from tegata.gallery.store.base import Store, Transaction, tampering

# macOS's fsync stops at the drive's cache, unless it is a full one.
_WRITING = "PRAGMA secure_delete = ON; PRAGMA synchronous = EXTRA; PRAGMA fullfsync = ON; BEGIN IMMEDIATE"
_READING = "PRAGMA cache_size = 32; BEGIN"  # A reader seldom needs a page twice, and fresh memory is slow.


class _SqliteTransaction(Transaction):
    bytes_type = "BLOB"

    def __init__(self, connection: sqlite3.Connection, name: str) -> None:
        self._connection, self.name = connection, name

    def execute(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        return self._connection.execute(statement, values).fetchall()

    def tables(self) -> list[str]:
        found = self.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT GLOB 'sqlite_*'"
        )
        return [name for (name,) in found]

    def rows(self) -> Iterator[tuple[bytes, bytes]]:
        return self._connection.execute("SELECT id, body FROM tegata_rows")


class SqliteStore(Store):
    """One file, with a rollback journal.

    Unlike a write-ahead log, the journal is gone with each commit, whoever else has the file open. So a
    removed row lingers nowhere, and reading needs no room on the disk. The file keeps no free pages either,
    since a killed transaction would leave its rows in them.
    """

    def __init__(self, path: PathLike, name: str = "") -> None:
        self.name = name or os.fspath(path)
        self.path = Path(path).expanduser().absolute()
        self.address = str(self.path)

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Transaction]:
        """Each has a connection of its own, so it finds whichever file has the name now."""
        try:
            with closing(self._connect()) as connection, connection:
                connection.executescript(_WRITING if write else _READING)
                yield _SqliteTransaction(connection, self.name)
        except sqlite3.Error as error:
            raise self._explain(error) from None
        except UnicodeDecodeError:  # SQLite's complaint quotes a damaged definition of a table.
            raise tampering(self.name) from None

    def exists(self) -> bool:
        return os.path.exists(self.path)  # noqa: PTH110, as Path.exists raises for a closed folder.

    def make(self) -> None:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            # SQLite must do the opening: closing a descriptor of ours would drop this process's locks.
            with closing(self._connect("rwc")) as connection:
                if not self.path.stat().st_size:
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
        if transaction.tables() or self.path.stat().st_size == 1:  # SQLite takes one byte for none.
            raise self._foreign()
        return False

    def set_aside_if_damaged(self) -> None:
        """Its journal goes with it, lest that be played into the next file of this name."""
        try:
            with self.transaction(write=False) as transaction:
                if transaction.execute("PRAGMA quick_check(1)") == [("ok",)]:
                    return
        except StoreError:
            raise
        except TamperingError:
            pass
        except GalleryError:  # Its very header is gone, unless it is a key or a folder.
            check_outputs([self.path])
        aside = f"{self.path}.damaged-{secrets.token_hex(4)}"
        for suffix in ("-journal", ""):
            with suppress(FileNotFoundError):
                Path(f"{self.path}{suffix}").rename(aside + suffix)
        logging.getLogger(__name__).warning("The damaged file is kept as %s.", aside)

    def mark_backup(self, transaction: Transaction) -> None:
        """Mark the file as a backup. Any later write to it ends that, since it changes the head."""
        transaction.execute(f"PRAGMA user_version = {_backup_mark(transaction)}")

    def is_backup(self, transaction: Transaction) -> bool:
        return transaction.execute("PRAGMA user_version") == [(_backup_mark(transaction),)]

    def _connect(self, mode: str = "rw") -> sqlite3.Connection:
        address = f"{sqlite_uri(self.path)}?mode={mode}"
        return sqlite3.connect(
            address, self.patience, isolation_level=None, check_same_thread=False, uri=True
        )

    def _foreign(self) -> GalleryError:
        return GalleryError(f"{self.name}: not a Tegata gallery. Check the path, or name a new file.")

    def _explain(self, error: BaseException) -> GalleryError:
        code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
        if code == sqlite3.SQLITE_NOTADB or self.path.is_dir():
            return self._foreign()
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_CONSTRAINT):
            return tampering(self.name)
        if code == sqlite3.SQLITE_BUSY:
            return StoreError(
                f"{self.name}: locked by another process for {self.patience:g} s. Try again later."
            )
        return StoreError(
            f"{self.name}: {error}. Check the free space, and the permissions of the file and its folder."
        )


def _backup_mark(transaction: Transaction) -> int:
    return zlib.crc32(transaction.head().body) >> 1 | 1
