"""The database of a gallery, in SQLite or PostgreSQL."""

import os

from tegata._support.files import PathLike
from tegata.gallery.store.base import Head, Store, Transaction, tampering
from tegata.gallery.store.postgres import PostgresStore
from tegata.gallery.store.sqlite import SqliteStore

__all__ = ["Head", "Store", "Transaction", "open_store", "tampering"]


def open_store(location: PathLike) -> Store:
    """Return the store at a path or a URL, without connecting to it."""
    text = os.fspath(location)
    if text.startswith("sqlite:///"):
        return SqliteStore(text.removeprefix("sqlite:///"))
    # A URL that was mistyped or went through `Path` must not become the name of a file, password and all.
    if "://" in text or "password=" in text or text.startswith(("postgres:", "postgresql:")):
        return PostgresStore(text)
    return SqliteStore(text)
