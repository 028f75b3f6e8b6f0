"""Key files: 256 random bits, a version, and what they are for. docs/formats.md gives the layout."""

import json
import os
import secrets
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self, TypeAlias

from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.kdf.hkdf import HKDF

from tegata._support.files import KEY_MARK, MAX_KEY_BYTES, PathLike, flush, flush_folder
from tegata.errors import TegataError

VERSION = 1
SECRET_BYTES = 32


@dataclass(frozen=True)
class Key:
    """A secret for one purpose, such as "etc". All that is derived from it is bound to that purpose."""

    purpose: str
    secret: bytes = field(repr=False)

    def __post_init__(self) -> None:
        if len(self.secret) != SECRET_BYTES:
            raise ValueError(f"a key has {SECRET_BYTES} bytes, not {len(self.secret)}")

    @classmethod
    def generate(cls, purpose: str) -> Self:
        """Draw a new key from the operating system."""
        return cls(purpose, secrets.token_bytes(SECRET_BYTES))

    @property
    def id(self) -> str:
        """A public name for the key, which tells nothing about its secret."""
        return self.derive("id")[:8].hex()

    def derive(self, label: str, salt: bytes = b"") -> bytes:
        """Return 32 bytes for one use, by HKDF-SHA-256."""
        return HKDF(SHA256(), 32, salt, f"tegata/{self.purpose}/{label}".encode()).derive(self.secret)


KeyLike: TypeAlias = Key | PathLike
"""A key, or the path of its file."""


def write_key(path: PathLike, key: Key) -> None:
    """Save a key, durably, in a new file that only its owner can read. An existing file is an error."""
    target = Path(path)
    fields = {KEY_MARK: VERSION, "purpose": key.purpose, "id": key.id, "secret": key.secret.hex()}
    refuse_existing(target)
    try:
        target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        _create_private(target, json.dumps(fields, indent=2) + "\n")
    except OSError as error:
        raise TegataError(
            f"{target}: cannot be written ({error.strerror}). Choose another place for the key."
        ) from error


def refuse_existing(path: Path) -> None:
    """Raise if a new key cannot take this name."""
    if os.path.lexists(path):
        raise TegataError(f"{path}: exists already, and a key never replaces a file. Choose another name.")


def read_key(key: KeyLike, purpose: str) -> Key:
    """Return the key in a file, or the key itself, if it is meant for this purpose."""
    found = key if isinstance(key, Key) else _load(Path(key))
    if found.purpose != purpose:
        name = f"key {key.id}" if isinstance(key, Key) else key
        raise TegataError(
            f"{name}: this key is for {found.purpose!r}, not for {purpose!r}. Name a key made for that."
        )
    return found


def _create_private(path: Path, text: str) -> None:
    """Link a finished draft into place, so that a kill cannot leave what would pass for a damaged key."""
    descriptor, draft = tempfile.mkstemp(".part", f".{path.name}.", path.parent)
    try:
        with os.fdopen(descriptor, "w", encoding="utf-8") as file:
            file.write(text)
            file.flush()
            flush(descriptor)
        try:
            os.link(draft, path)
        except OSError:  # Where there are no links, claim the name and then fill it.
            path.touch(0o600, exist_ok=False)
            Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
    flush_folder(path.parent)


def _load(path: Path) -> Key:
    try:
        with path.open("rb") as file:
            fields = json.loads(file.read(MAX_KEY_BYTES))
        version = fields[KEY_MARK]
        if version != VERSION:
            raise TegataError(f"{path}: the key file has version {version!r:.20}. Upgrade Tegata to read it.")
        key = Key(fields["purpose"], bytes.fromhex(fields["secret"]))
        if key.id != fields["id"]:
            raise TegataError(f"{path}: the key has been altered. Restore it from a backup.")
    except OSError as error:
        raise TegataError(
            f"{path}: the key cannot be opened ({error.strerror}). Check the path and its permissions."
        ) from error
    except (ValueError, LookupError, TypeError, RecursionError):
        # Not chained: a decoder's error holds the text that it was given.
        raise TegataError(
            f"{path}: not a Tegata key file, or a damaged one. Check the path, or restore it from a backup."
        ) from None
    return key
