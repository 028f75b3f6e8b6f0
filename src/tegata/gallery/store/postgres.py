"""A store on a PostgreSQL server."""

import math
import re
from typing import Any
from urllib.parse import quote, urlencode

import sqlalchemy as sql

from tegata._support.extras import require_extra
from tegata.errors import GalleryError, StoreError
from tegata.gallery.store.base import Store

_CONNECTING = 10  # seconds to wait for a server at most
_GRACE = 1  # seconds after which a backend is silent, once the wait for a lock would have ended
_WRITE_LOCK = int.from_bytes(b"tegata")
_UNUSABLE = (
    "The gallery's URL cannot be used. Write postgresql://USER:PASSWORD@HOST/DATABASE, "
    "with any @, / or % in the password as %40, %2F or %25, or give the path of a file."
)


class PostgresStore(Store):
    """Two tables in a database that exists already. Broken connections are replaced when next needed."""

    def __init__(self, address: str) -> None:
        self._options = options = _parse_url(address)
        user, host = quote(options.get("user", ""), safe=""), quote(options.get("host", ""), safe=",")
        port = f":{options['port']}" if "port" in options else ""
        database = quote(options.get("dbname", ""), safe="")
        self.name = self.address = f"postgresql://{user}{'@' * bool(user)}{host}{port}/{database}"
        self._engine = sql.create_engine(
            "postgresql+psycopg://", creator=self._connect, pool_pre_ping=True, max_overflow=-1
        )
        from tegata.gallery.store.watchdog import Watchdog

        Watchdog(self._engine, lambda: self.patience + _GRACE)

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

    def _connect(self) -> Any:
        import psycopg

        patience: dict[str, Any] = {"connect_timeout": math.ceil(min(self.patience, _CONNECTING))}
        encoding = {"client_encoding": "utf8"}  # SQL_ASCII would turn text into bytes.
        return psycopg.connect(psycopg.conninfo.make_conninfo(**patience | self._options | encoding))

    def _begin(self, connection: sql.Connection, write: bool) -> None:
        if write:  # A writer must see what was committed while it waited, so it takes no snapshot.
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL READ COMMITTED")
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{self.patience}s'")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def _explain(self, error: BaseException) -> GalleryError:
        cause = str(error).partition("\n")[0].rstrip(".")
        return StoreError(f"{self.name}: {cause}. Check the server, the URL and the user's rights.")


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
