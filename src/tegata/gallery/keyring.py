"""Find, make and replace the key of a gallery. No key file is ever overwritten or deleted."""

import logging
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from tegata._support.files import PathLike, open_atomic
from tegata.errors import GalleryError, TegataError
from tegata.gallery.sealing import Sealer
from tegata.keys import Key, KeyLike, read_key, write_key

PURPOSE = "gallery"
KEY_VARIABLE = "TEGATA_KEY_FILE"

_log = logging.getLogger(__name__)


class Keyring:
    """Where a gallery's key is: as named by the caller, else by the environment, else in the config folder.

    The config folder files keys under the ids of gallery and key. So a moved gallery still opens, and a
    new key can be put in place beside the old one before the gallery changes over.
    """

    def __init__(self, key: KeyLike | None, gallery_name: str) -> None:
        named = key if key is not None else os.environ.get(KEY_VARIABLE) or None
        self.named = named if named is None or isinstance(named, Key) else _absolute(named)
        self._from_environment = key is None
        self._gallery_name = gallery_name
        self._folder = platformdirs.user_config_path("tegata", appauthor=False) / "keys"
        self._made: dict[str, Key] = {}

    def find(self, gallery_id: str, key_id: str) -> Key:
        """Return the key that an existing gallery asks for."""
        if key_id in self._made:
            return self._made[key_id]
        filed = self._filed(gallery_id, key_id)
        if self.named is None:
            if filed is None:
                raise GalleryError(
                    f"{self._gallery_name}: its key, {key_id}, is not in {self._folder}. "
                    f"Name the key file with --key or {KEY_VARIABLE}."
                )
            return self._read(filed, key_id)
        try:  # The named file comes first: its owner may have moved the new key there.
            return self._read(self.named, key_id, f"Its key is in {filed}." if filed else "")
        except GalleryError:
            replaced = _text_of(self._default(gallery_id, key_id, ".replaces"))
            if not (filed and self._from_environment and replaced == str(self.named)):
                raise
        _log.warning("%s names a replaced key. Using %s instead.", KEY_VARIABLE, filed)
        return self._read(filed, key_id)

    def find_any(self, gallery_id: str, key_id: str, name: str) -> Key:
        """Like `find`, but take a filed key if another is named, since a restore may need two."""
        try:
            return Keyring(self.named, name).find(gallery_id, key_id)
        except GalleryError:
            if not (filed := self._filed(gallery_id, key_id)):
                raise
        return self._read(filed, key_id)

    def place_of(self, sealer: Sealer) -> str:
        """Return the file that holds the key of a sealer."""
        for source in (self.named, self._filed(sealer.gallery_id, sealer.key_id)):
            with suppress(GalleryError):
                if isinstance(source, Path) and self._read(source, sealer.key_id):
                    return str(source)
        return "no file"

    def names_a_file(self) -> bool:
        """Tell whether a key file was named that exists already."""
        return isinstance(self.named, Path) and os.path.lexists(self.named)

    def note_revoked(self, gallery_id: str, token_id: str) -> None:
        """Keep a token's id outside the gallery too, so that it stays revoked if only a backup is left."""
        with suppress(OSError):
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with self._default(gallery_id, "revoked", ".txt").open("a", encoding="ascii") as file:
                file.write(f"{token_id}\n")

    def revoked(self, gallery_id: str) -> list[str]:
        """Return the ids that `note_revoked` was given, by this user on this machine."""
        return _text_of(self._default(gallery_id, "revoked", ".txt")).split()

    def provide(self, gallery_id: str) -> Key:
        """Return the key for a new gallery: the named one if that exists, or a new one, safe on disk."""
        if isinstance(self.named, Key) or (self.named and os.path.lexists(self.named)):
            return read_key(self.named, PURPOSE)
        key = Key.generate(PURPOSE)
        path = self.named or self._default(gallery_id, key.id)
        write_key(path, key)
        _log.warning("Made the gallery's key, %s. Back it up: nothing can be read without it.", path)
        return key

    def replace(self, gallery_id: str, old_key_id: str, key: Key, path: PathLike) -> None:
        """Save the next key, and see to it that it is found should the gallery change over."""
        target = _absolute(path)
        write_key(target, key)
        self._made[key.id] = key
        if self.named is None and self._default(gallery_id, old_key_id).exists():
            write_key(self._default(gallery_id, key.id), key)
            return
        # A key that its owner keeps elsewhere is not copied: only its place is noted.
        notes = {".path": target} | ({".replaces": self.named} if isinstance(self.named, Path) else {})
        try:
            for suffix, noted in notes.items():
                with open_atomic(self._default(gallery_id, key.id, suffix)) as file:
                    file.write(os.fsencode(noted))
        except TegataError:
            if self.named is None:
                raise
            _log.warning("%s cannot be written. Name the new key from now on.", self._folder)

    def _default(self, gallery_id: str, key_id: str, suffix: str = ".key") -> Path:
        return self._folder / f"{gallery_id}-{key_id}{suffix}"

    def _filed(self, gallery_id: str, key_id: str) -> Path | None:
        if os.path.lexists(default := self._default(gallery_id, key_id)):
            return default
        noted = _text_of(self._default(gallery_id, key_id, ".path"))
        return Path(noted) if noted else None

    def _read(self, source: KeyLike, key_id: str, remedy: str = "") -> Key:
        try:
            key = read_key(source, PURPOSE)
        except TegataError as error:
            raise GalleryError(str(error)) from error
        if key.id != key_id:
            name = f"key {key.id}" if isinstance(source, Key) else source
            raise GalleryError(
                f"{name}: this is the wrong key for {self._gallery_name}, or one that rekey replaced. "
                + (remedy or f"Name the key file whose id is {key_id}.")
            )
        return key


def _absolute(path: PathLike) -> Path:
    return Path(path).expanduser().absolute()


def _text_of(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes())
    except OSError:
        return ""
