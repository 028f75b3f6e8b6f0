"""Cut the connections whose PostgreSQL backend has fallen silent, since libpq would wait for ever."""

import socket
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeAlias

import psycopg

Connection: TypeAlias = psycopg.Connection[Any]

_TICK = 0.25  # seconds


class Watchdog:
    """Watches connections for as long as they are open. One that is cut raises as if it were lost."""

    def __init__(self, limit: Callable[[], float]) -> None:
        self._limit = limit
        self._lock = threading.Lock()
        self._heard: dict[Connection, float] = {}  # When each was last known not to be waiting.

    def note(self, connection: Connection) -> None:
        """Start a connection's time anew, as a statement is about to be sent on it."""
        with self._lock:
            if not self._heard:
                threading.Thread(target=self._watch, name="tegata-watchdog", daemon=True).start()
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


def _cut(connection: Connection) -> None:
    with (
        suppress(OSError, psycopg.Error),
        socket.fromfd(connection.fileno(), socket.AF_INET, socket.SOCK_STREAM) as line,
    ):
        line.shutdown(socket.SHUT_RDWR)
