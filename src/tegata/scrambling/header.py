"""The header of an EtC image: all that is needed, beside the key, to undo the scrambling."""

import hmac
import json
import re
from dataclasses import dataclass, replace
from typing import Self

from tegata.errors import PhotoError, TegataError
from tegata.keys import Key
from tegata.scrambling.cipher import padded_shape

VERSION = 1
MARK = "tegata-etc"
FACE_SIDE = 64
PER_IMAGE, FOR_MATCHING = "per-image", "for-matching"

# Messages repeat these two fields before any key has vouched for them.
_KEY_ID, _LIGHTING = re.compile(r"[0-9a-f]{16}"), re.compile(r"[\w-]{0,32}", re.ASCII)


@dataclass(frozen=True)
class Scrambling:
    """How a face was made for matching. Only faces with equal values can be compared.

    Attributes:
        key_id: `Key.id` of the key.
        block: The side of a block, in pixels.
        lighting: The name of the lighting correction.
        version: That of the preparation, raised whenever the same region would give other pixels.
    """

    key_id: str
    block: int
    lighting: str
    version: int

    def __str__(self) -> str:
        return f"key {self.key_id}, blocks of {self.block}, lighting {self.lighting} (version {self.version})"


@dataclass(frozen=True)
class Header:
    """The fields that docs/formats.md describes. Bytes are held as hexadecimal text."""

    mode: str
    key_id: str
    block: int
    width: int
    height: int
    channels: int
    nonce: str
    lighting: str
    preparation: int
    quality: int
    digest: str
    sketch: str
    mac: str = ""

    @classmethod
    def parse(cls, text: str | bytes) -> Self:
        """Read a header from anyone's hands. Only `verify` tells whether it is the one that was written."""
        try:
            fields = dict(json.loads(text))
            version = fields.pop(MARK)
            if version == VERSION:
                header = cls(**fields)
                header._check()
                return header
        except (ValueError, TypeError, KeyError, RecursionError, TegataError) as error:
            raise PhotoError("its EtC header is damaged. Use an unchanged copy.") from error
        raise PhotoError(f"its EtC header has version {version!r:.20}. Upgrade Tegata to read it.")

    @property
    def shape(self) -> tuple[int, int]:
        """The height and width of the scrambled image."""
        return padded_shape(self.height, self.width, self.block)

    @property
    def scrambling(self) -> Scrambling | None:
        """What must agree between faces that are matched, or None for an image with its own pattern."""
        if self.mode != FOR_MATCHING:
            return None
        return Scrambling(self.key_id, self.block, self.lighting, self.preparation)

    def to_json(self) -> str:
        """Return the one way in which this header is written."""
        return json.dumps({MARK: VERSION, **vars(self)}, separators=(",", ":"))

    def signed(self, key: Key) -> Self:
        """Return the header with its authentication code."""
        message = replace(self, mac="").to_json().encode()
        return replace(self, mac=hmac.digest(key.derive("1/header"), message, "sha256")[:16].hex())

    def verify(self, key: Key) -> None:
        """Raise unless the header was written with this key and has not changed since."""
        if self.key_id != key.id:
            raise PhotoError(
                f"wrong key: it was scrambled with key {self.key_id}, not {key.id}. Name that key's file."
            )
        if not hmac.compare_digest(self.mac, self.signed(key).mac):
            raise PhotoError("its EtC header has been altered. Use an unchanged copy.")

    def _check(self) -> None:
        if any(type(getattr(self, name)) is not kind for name, kind in Header.__annotations__.items()):
            raise TypeError("a field has the wrong type")
        if not (_KEY_ID.fullmatch(self.key_id) and _LIGHTING.fullmatch(self.lighting)):
            raise ValueError("a name is malformed")
        for text in (self.nonce, self.digest, self.sketch, self.mac):
            bytes.fromhex(text)
        if self.mode not in (PER_IMAGE, FOR_MATCHING) or self.channels not in (1, 3) or min(self.shape) < 1:
            raise ValueError("a field is out of range")
        if self.mode == FOR_MATCHING and (*self.shape, self.channels) != (FACE_SIDE, FACE_SIDE, 1):
            raise ValueError("not the shape of a face")
