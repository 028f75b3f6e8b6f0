"""AES-256-GCM under a gallery's key, with each sealed value bound to the place it was written for."""

import hmac
import secrets

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from tegata.gallery.store import tampering
from tegata.keys import Key

_NONCE_BYTES = 12
_LENGTH_BYTES = 4
_PADDING_STEP = 1024  # bytes; hides the length of a name

# SQLite keeps the end of a value longer than a page in pages of its own, which it zeroes on deletion.
# Only the start can linger in a rearranged page, and that is noise without the nonce. So the nonce goes last.
_LEAST_BYTES = 4096


class Sealer:
    """Seals and opens the values of one gallery under one key."""

    def __init__(self, key: Key, gallery_id: str, gallery_name: str) -> None:
        self.key_id = key.id
        self.gallery_id = gallery_id
        self._gallery_name = gallery_name
        self._cipher = AESGCM(key.derive("1/sealing", gallery_id.encode()))
        self._hashing_key = key.derive("1/names", gallery_id.encode())

    def seal(self, value: bytes, place: bytes) -> bytes:
        framed = len(value).to_bytes(_LENGTH_BYTES) + value
        padded = framed.ljust(max(_LEAST_BYTES, len(framed) + -len(framed) % _PADDING_STEP), b"\0")
        nonce = secrets.token_bytes(_NONCE_BYTES)
        return self._cipher.encrypt(nonce, padded, place) + nonce

    def open(self, sealed: bytes, place: bytes) -> bytes:
        """Return the value, or raise `TamperingError` if it was changed or sealed for another place."""
        try:
            padded = self._cipher.decrypt(sealed[-_NONCE_BYTES:], memoryview(sealed)[:-_NONCE_BYTES], place)
        except (InvalidTag, ValueError):
            raise tampering(self._gallery_name) from None
        return padded[_LENGTH_BYTES : _LENGTH_BYTES + int.from_bytes(padded[:_LENGTH_BYTES])]

    def hash_name(self, name: str) -> bytes:
        """Return 32 bytes that only a holder of the key can tell from a name."""
        return hmac.digest(self._hashing_key, name.encode(), "sha256")
