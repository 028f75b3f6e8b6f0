"""A store on a PostgreSQL server."""

import math
import re
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any
from urllib.parse import quote, urlencode

from tegata._support.extras import require_extra
from tegata.errors import GalleryError, StoreError
from tegata.gallery.store.base import ROWS_AT_ONCE, Store, Transaction

if TYPE_CHECKING:
    from tegata.gallery.store.watchdog import Connection, Watchdog

_KEPT = 5  # connections between transactions
_CONNECTING = 10  # seconds to wait for a server at most
_GRACE = 1  # seconds after which a backend is silent, once the wait for a lock would have ended
_WRITE_LOCK = int.from_bytes(b"tegata")
_UNUSABLE = (
    "The gallery's URL cannot be used. Write postgresql://USER:PASSWORD@HOST/DATABASE, "
    "with any @, / or % in the password as %40, %2F or %25, or give the path of a file."
)


class _PostgresTransaction(Transaction):
    bytes_type = "BYTEA"

    def __init__(self, connection: "Connection", name: str, watchdog: "Watchdog") -> None:
        self._connection, self.name, self._watchdog = connection, name, watchdog

    def execute(self, statement: str, values: Sequence[object] = ()) -> list[Any]:
        self._watchdog.note(self._connection)
        cursor = self._connection.execute(statement.replace("?", "%s"), values, binary=True)
        return cursor.fetchall() if cursor.description else []

    def tables(self) -> list[str]:
        found = self.execute(
            "SELECT relname FROM pg_class WHERE relkind IN ('r', 'p') AND pg_table_is_visible(oid)"
        )
        return [name for (name,) in found]

    def rows(self) -> Iterator[tuple[bytes, bytes]]:
        self.execute("DECLARE all_rows CURSOR FOR SELECT id, body FROM tegata_rows")
        while some := self.execute(f"FETCH {ROWS_AT_ONCE} FROM all_rows"):
            yield from some
        self.execute("CLOSE all_rows")


class PostgresStore(Store):
    """Two tables in a database that exists already. Broken connections are replaced when next needed."""

    def __init__(self, address: str) -> None:
        self._options = options = _parse_url(address)
        user, host = quote(options.get("user", ""), safe=""), quote(options.get("host", ""), safe=",")
        port = f":{options['port']}" if "port" in options else ""
        database = quote(options.get("dbname", ""), safe="")
        self.name = self.address = f"postgresql://{user}{'@' * bool(user)}{host}{port}/{database}"
        from tegata.gallery.store.watchdog import Watchdog

        store = weakref.proxy(self)  # The watchdog's thread must not keep a store that was dropped unclosed.
        self._watchdog = Watchdog(lambda: store.patience + _GRACE)
        self._idle: list[Connection] = []
        weakref.finalize(self, _close_all, self._idle).atexit = False  # A forked child's exit closes none.

    @contextmanager
    def transaction(self, *, write: bool) -> Iterator[Transaction]:
        import psycopg

        try:
            connection = self._begin(write)
            try:
                yield _PostgresTransaction(connection, self.name, self._watchdog)
                connection.commit()
            finally:
                self._put_back(connection)
        except psycopg.Error as error:
            cause = str(error).partition("\n")[0].rstrip(".")
            raise StoreError(
                f"{self.name}: {cause}. Check the server, the URL and the user's rights."
            ) from None

    def close(self) -> None:
        _close_all(self._idle)

    def location(self) -> str:
        if any(word in name for name in self._options for word in ("password", "secret", "_key")):
            raise GalleryError(
                f"{self.name}: a pickle of it would hold the password in its URL. "
                "Put that in PGPASSWORD or ~/.pgpass instead."
            )
        return f"postgresql:///?{urlencode(self._options, quote_via=quote)}"

    def exists(self) -> bool:
        return True

    def make(self) -> None:
        """Leave it to the server's owner."""

    def _connect(self) -> "Connection":
        import psycopg

        patience: dict[str, Any] = {"connect_timeout": math.ceil(min(self.patience, _CONNECTING))}
        encoding = {"client_encoding": "utf8"}  # SQL_ASCII would turn text into bytes.
        address = psycopg.conninfo.make_conninfo(**patience | self._options | encoding)
        return psycopg.connect(address, autocommit=True)

    def _begin(self, write: bool) -> "Connection":
        """If a kept connection turns out to be lost, so probably are the others."""
        statement = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY"
        if write:  # A writer must see what was committed while it waited, so it takes no snapshot.
            statement = (
                f"BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL lock_timeout = '{self.patience}s'; "
                f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})"
            )
        kept = self._take_idle()
        while True:
            self._watchdog.note(connection := kept or self._connect())
            try:
                connection.execute(statement, prepare=False)
                return connection
            except BaseException:
                is_stale = kept and connection.broken
                connection.close()
                if not is_stale:
                    raise
            self.close()
            kept = None

    def _take_idle(self) -> "Connection | None":
        with suppress(IndexError):
            return self._idle.pop()
        return None

    def _put_back(self, connection: "Connection") -> None:
        """Undo what is not committed. Closing does that too."""
        import psycopg

        if len(self._idle) < _KEPT:
            with suppress(psycopg.Error):
                connection.rollback()
                return self._idle.append(connection)
        return connection.close()


def _close_all(idle: "list[Connection]") -> None:
    with suppress(IndexError):
        while True:
            idle.pop().close()


def _parse_url(address: str) -> dict[str, Any]:
    """Leave it to libpq, but refuse what would make a part of the password pass for something else."""
    url, known = re.subn(r"^postgres(ql)?(\+\w+)?://", "postgresql://", address)
    if not known:
        raise GalleryError(_UNUSABLE)
    require_extra("postgres", "A gallery in PostgreSQL")
    from psycopg import Error
    from psycopg.conninfo import conninfo_to_dict

    try:  # Without a slash before the query, libpq would read up to an @ in it as the user.
        options = conninfo_to_dict(re.sub(r"^(postgresql://[^/?]*)\?(?=\w+=)", r"\1/?", url))
    except (Error, ValueError):
        raise GalleryError(_UNUSABLE) from None  # Its complaint quotes the URL.
    if "@" in f"{options.get('host')}{options.get('dbname')}" or re.search(
        r"[^\d,]", str(options.get("port", ""))
    ):
        raise GalleryError(_UNUSABLE)
    return options
