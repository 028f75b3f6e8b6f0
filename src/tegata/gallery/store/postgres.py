"""A store on a PostgreSQL server."""

from contextlib import suppress

import sqlalchemy as sql

from tegata._support.extras import require_extra
from tegata.errors import GalleryError, StoreError
from tegata.gallery.store.base import PATIENCE, Store

_CONNECTING = 10  # seconds to wait for a server
_WRITE_LOCK = int.from_bytes(b"tegata")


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
            connection.exec_driver_sql(f"SET LOCAL lock_timeout = '{PATIENCE}s'")
            connection.exec_driver_sql(f"SELECT pg_advisory_xact_lock({_WRITE_LOCK})")
        else:
            connection.exec_driver_sql("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")

    def _explain(self, error: BaseException) -> GalleryError:
        cause = str(error).partition("\n")[0].rstrip(".")
        return StoreError(f"{self.name}: {cause}. Check the server, the URL and the user's rights.")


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
