"""Cut the connections whose PostgreSQL backend has fallen silent, since libpq would wait for ever."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg
import sqlalchemy as sql

_TICK = 0.25  # seconds


class Watchdog:
    """Watches an engine's connections while there are any. One that is cut raises as if it were lost."""

    def __init__(self, engine: sql.Engine, limit: Callable[[], float]) -> None:
        self._limit = limit
        self._lock = threading.Lock()
        self._heard: dict[psycopg.Connection[Any], float] = {}  # When each was last known not to be waiting.
        sql.event.listen(engine, "connect", self._add, insert=True)
        sql.event.listen(
            engine, "before_cursor_execute", lambda _, cursor, *__: self._note(cursor.connection)
        )

    def _add(self, connection: psycopg.Connection[Any], _: object) -> None:
        with self._lock:
            if not self._heard:
                threading.Thread(target=self._watch, name="tegata-watchdog", daemon=True).start()
            self._heard[connection] = time.monotonic()

    def _note(self, connection: psycopg.Connection[Any]) -> None:
        with self._lock:
            if connection in self._heard:
                self._heard[connection] = time.monotonic()

    def _watch(self) -> None:
        while True:
            time.sleep(_TICK)
            with self._lock:
                for connection, heard in list(self._heard.items()):
                    if connection.closed:
                        del self._heard[connection]
                    elif connection.info.transaction_status != psycopg.pq.TransactionStatus.ACTIVE:
                        self._heard[connection] = time.monotonic()
                    elif time.monotonic() - heard > self._limit():
                        _cut(connection)
                if not self._heard:
                    return


def _cut(connection: psycopg.Connection[Any]) -> None:
    with (
        suppress(OSError, psycopg.Error),
        socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as line,
    ):
        line.shutdown(socket.SHUT_RDWR)
