"""Who may call a gallery's server."""

import hashlib
import secrets
from datetime import UTC, datetime
from typing import cast, get_args

from tegata._support.text import printable
from tegata.errors import TegataError
from tegata.gallery.contents import Contents
from tegata.gallery.tokens import Grant, Role, load_tokens, save_tokens
from tegata.gallery.traces import Trace, forget

MAX_LABEL_LENGTH = 100

_PREFIX = "tegata_"  # lets secret scanners recognise a token


def create(contents: Contents, role: str, label: str = "") -> tuple[Grant, str]:
    """Return a new grant and its token, which cannot be had again."""
    if role not in get_args(Role):
        raise TegataError(f"There is no role {role!r}. Choose {' or '.join(get_args(Role))}.")
    if not (isinstance(label, str) and len(label) <= MAX_LABEL_LENGTH and printable(label) == label):
        raise TegataError(f"The label cannot be used. Give one line of up to {MAX_LABEL_LENGTH} characters.")
    grant = Grant(secrets.token_hex(6), cast(Role, role), datetime.now(UTC).isoformat("T", "seconds"), label)
    token = _PREFIX + secrets.token_urlsafe(32)
    save_tokens(contents, load_tokens(contents) | {_digest(token): grant})
    return grant, token


def grants(contents: Contents) -> list[Grant]:
    """Return the grants in force, oldest first."""
    return list(load_tokens(contents).values())


def find(contents: Contents, token: str) -> Grant | None:
    """Return what a token stands for, if anything."""
    return load_tokens(contents).get(_digest(token))


def revoke(contents: Contents, id: str) -> Grant:
    """End a grant, and return it."""
    granted = load_tokens(contents)
    for digest, grant in granted.items():
        if grant.id == id:
            del granted[digest]
            save_tokens(contents, granted)
            forget(contents, Trace("attempts", "token", id), Trace("attempts", "terminal", id))
            return grant
    raise TegataError("No token has this id. Look it up with tegata token list.")


def _digest(token: str) -> str:
    """A token has 256 random bits, so it needs neither a salt nor a slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()
