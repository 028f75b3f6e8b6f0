"""A template as a program keeps it in its own database. docs/formats.md gives the layout."""

import json
import struct
import zlib
from dataclasses import dataclass, field
from typing import Self

from tegata.errors import PhotoError, TemplateError
from tegata.pipeline.record import Record
from tegata.pipeline.settings import Settings, checked_settings, in_words

MARK = b"tegata-template\n"

_FORMAT = 1
_HEAD = struct.Struct(f"<{len(MARK)}s4I")  # the mark, the format, and the lengths of three parts
_CHECKSUM = 4  # bytes
_DAMAGED = "The template is damaged: {}. Make it again from the photo, or take it from a backup."


@dataclass(frozen=True, repr=False)
class Template:
    """What `tegata.template` makes of a photo. It never changes, and equal bytes give equal templates.

    `bytes(template)` is biometric data that nothing seals, and holds a picture of the palm or face. From
    that a later release derives its own template, so stored bytes keep matching after an upgrade.

    Attributes:
        settings: The modality, the matcher and the other choices that it was made with.
        derivation: The versions of the code that made it.
    """

    settings: Settings = field(compare=False)
    derivation: str = field(compare=False)
    _stored: bytes
    _record: slice = field(compare=False)

    @classmethod
    def of(cls, settings: Settings, derivation: str, record: Record, derived: bytes) -> Self:
        """Put the parts together."""
        header = json.dumps({"settings": settings, "derivation": derivation}).encode()
        parts = header, record.to_bytes(), derived
        body = b"".join([_HEAD.pack(MARK, _FORMAT, *map(len, parts)), *parts])
        return cls.from_bytes(body + _checksum(body))

    @classmethod
    def from_bytes(cls, stored: bytes | bytearray | memoryview) -> Self:
        """Undo `bytes(template)`, of this release or an earlier one. Nothing in the bytes is run.

        Raises:
            TemplateError: They are no template, are damaged, or have a later format.
        """
        if not isinstance(stored, bytes | bytearray | memoryview):
            raise TemplateError(f"A template is read from bytes, not from {type(stored).__name__}.")
        if not (stored := bytes(stored)).startswith(MARK):
            raise TemplateError(
                "These bytes are no template, or a damaged one. Store bytes(template) as it is."
            )
        if len(stored) < _HEAD.size or _checksum(memoryview(stored)[:-_CHECKSUM]) != stored[-_CHECKSUM:]:
            raise TemplateError(_DAMAGED.format("its bytes were changed or cut short"))
        _, version, header, record, derived = _HEAD.unpack_from(stored)
        if version != _FORMAT:
            raise TemplateError(f"The template has format {version}. Upgrade Tegata to open it.")
        start = _HEAD.size + header
        if start + record + derived + _CHECKSUM != len(stored):
            raise TemplateError(_DAMAGED.format("its parts do not add up"))
        try:
            facts = json.loads(stored[_HEAD.size : start])
            settings, derivation = checked_settings(facts["settings"]), str(facts["derivation"])
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise TemplateError(_DAMAGED.format("it does not say what made it")) from error
        return cls(settings, derivation, stored, slice(start, start + record))

    @property
    def derived(self) -> memoryview:
        """The matcher's own bytes, which are of use only under the same `derivation`."""
        return memoryview(self._stored)[self._record.stop : -_CHECKSUM]

    def record(self) -> Record:
        """Decode what was kept of the photo."""
        try:
            return Record.from_bytes(self._stored[self._record])
        except (ValueError, LookupError, TypeError, RecursionError, PhotoError) as error:
            raise TemplateError(_DAMAGED.format("its region cannot be read")) from error

    def __bytes__(self) -> bytes:
        return self._stored

    def __repr__(self) -> str:
        return f"<Template of {len(self._stored):,} bytes, made with {in_words(self.settings)}>"


def _checksum(body: bytes | memoryview) -> bytes:
    return zlib.crc32(body).to_bytes(_CHECKSUM, "little")
