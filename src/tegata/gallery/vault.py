"""A store and its key together: where transactions on a gallery begin and end."""

from __future__ import annotations

import logging
import os
import secrets
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import platformdirs

from tegata._support.files import PathLike
from tegata.errors import GalleryError, StoreError
from tegata.gallery.brought import Brought
from tegata.gallery.contents import Contents
from tegata.gallery.keyring import PURPOSE, Keyring
from tegata.gallery.rebuilding import rebuild
from tegata.gallery.sealing import Sealer
from tegata.gallery.state import FORMAT, State, known_head
from tegata.gallery.store import Transaction, open_store
from tegata.keys import Key, KeyLike, refuse_existing

if TYPE_CHECKING:
    from tegata.pipeline import Pipeline
    from tegata.pipeline.own_calibration import CalibrationLike

GALLERY_VARIABLE = "TEGATA_GALLERY"

_REBUILD_PAUSE = 600  # seconds after a rebuild that could not be stored


class Vault:
    """Each transaction reads the head anew, and so sees what any process did before it, even a `rekey`.

    Threads may share a vault. One thread must not begin a transaction inside another.
    """

    def __init__(
        self,
        location: PathLike | None,
        key: KeyLike | None,
        choices: Mapping[str, Any],
        create: bool = False,
        calibration: CalibrationLike | None = None,
    ) -> None:
        self.brought = Brought.of(choices.get("matcher"), calibration)
        if location is None:
            default = platformdirs.user_data_path("tegata", appauthor=False) / "gallery.db"
            location = os.environ.get(GALLERY_VARIABLE) or default
        self._may_reuse_key = create
        self.store = open_store(location)
        self.name = self.store.name
        self.keyring = Keyring(key, self.name)
        self.choices = choices
        self._next_rebuild = 0.0
        self._rebuilding = threading.Lock()
        self._sealer: Sealer | None = None

    def arguments(self) -> dict[str, Any]:
        """Return what opens the same gallery from any working folder. It never holds a secret."""
        key = self.keyring.named
        if isinstance(key, Key):
            raise GalleryError(
                f"{self.name}: a pickle of it would hold its key. Open it with the path of a key file."
            )
        return dict(
            self.choices,
            location=self.store.location(),
            key=key,
            create=self._may_reuse_key,
            calibration=self.brought.calibration,
        )

    def exists(self) -> bool:
        """Tell whether the gallery has been made."""
        if self._sealer:
            return True
        if not self.store.exists():
            return False
        with self.store.transaction(write=False) as transaction:
            return self.store.holds_gallery(transaction)

    def create(self, pipeline: Pipeline) -> None:
        """Make the gallery and its key, unless another process was quicker."""
        # Before a file is left behind, and in this order, since another process makes the key after the file.
        if self.keyring.names_a_file() and not self.store.exists():
            self._refuse_used_key()
        self.store.make()
        with self.store.transaction(write=True) as transaction:
            if self.store.holds_gallery(transaction):
                return
            self._refuse_used_key()
            gallery_id = secrets.token_hex(8)
            transaction.create_tables()
            sealer = Sealer(self.keyring.provide(gallery_id), gallery_id, self.name)
            kept = pipeline.calibration.document() if pipeline.calibration else None
            transaction.set_head(State(pipeline.settings, pipeline.identity, calibration=kept).seal(sealer))
        logging.getLogger(__name__).warning("Made a new gallery, %s.", self.store.address)

    @contextmanager
    def reading(self, *, current: bool = False) -> Iterator[Contents]:
        """See one state of the gallery. In SQLite this holds up writers, so do long work outside the block.

        Args:
            current: First rebuild the stored templates and sketches if they are stale. Where that cannot be
                stored, as in a read-only gallery, they stay stale.
        """
        self._require_gallery()
        while True:
            with self.store.transaction(write=False) as transaction:
                contents = self._open(transaction)
                if not (current and contents.is_stale and time.monotonic() >= self._next_rebuild):
                    yield contents
                    return
            try:
                self.rebuild()
            except StoreError as error:
                self._next_rebuild = time.monotonic() + _REBUILD_PAUSE
                logging.getLogger(__name__).warning(
                    "%s Searches are slow until the templates are rebuilt.", error
                )

    @contextmanager
    def writing(self, *, current: bool = False) -> Iterator[Contents]:
        """Like `reading`, with the write lock. The changes last, all or none, when the block has ended."""
        self._require_gallery()
        while True:
            with self.store.transaction(write=True) as transaction:
                contents = self._open(transaction)
                if not (current and contents.is_stale):
                    if contents.state.format != FORMAT:
                        contents.migrate()
                    yield contents
                    transaction.set_head(contents.state.seal(contents.sealer))
                    return
            self.rebuild()

    @contextmanager
    def locking(self) -> Iterator[Contents]:
        """Take the write lock and give it back, to learn that writers get their turn. Nothing is written."""
        self._require_gallery()
        with self.store.transaction(write=True) as transaction:
            yield self._open(transaction)

    def rekey(self, path: PathLike) -> None:
        """Seal everything under a new key, which is on the disk before the gallery depends on it."""
        refuse_existing(Path(path).expanduser())
        key = Key.generate(PURPOSE)
        with self.writing() as contents:
            old = contents.sealer
            contents.reseal(Sealer(key, old.gallery_id, self.name))
            self.keyring.replace(old.gallery_id, old.key_id, key, path)

    def check_choices(self, settings: Mapping[str, Any]) -> None:
        """Raise if the caller named an option that contradicts these `Pipeline.settings`."""
        remembered = {**settings, "matcher": settings["matcher_name"], **settings["options"]}
        named = {"matcher": self.brought.matcher.name} if self.brought.matcher is not None else {}
        for option, choice in {**self.choices, **named}.items():
            if choice is not None and choice != (value := remembered.get(option) or False):
                made = (
                    f"with{'' if value else 'out'} --{option}{'' if isinstance(value, bool) else f' {value}'}"
                )
                raise GalleryError(
                    f"{self.name}: this gallery was made {made}, and remembers that. "
                    f"Leave out --{option}, or use another gallery."
                )

    def rebuild(self) -> None:
        """Derive and store the templates and sketches that are stale."""
        with self._rebuilding:  # One thread keeps all cores busy.
            rebuild(self.reading, self.writing)

    def close(self) -> None:
        self.store.close()

    def _refuse_used_key(self) -> None:
        if self.keyring.names_a_file() and not self._may_reuse_key:
            raise GalleryError(
                f"{self.store.address}: there is no gallery here, though the key that is named exists. "
                "Check the gallery's name, or add --create to make a new one under that key."
            )

    def _require_gallery(self) -> None:
        if not self.exists():
            raise GalleryError(
                f"{self.name}: there is no gallery here. Check the name, or enrol someone first."
            )

    def _open(self, transaction: Transaction) -> Contents:
        head, sealer = known_head(transaction), self._sealer
        if sealer and sealer.gallery_id != head.gallery_id:
            raise GalleryError(
                f"{self.name}: another gallery has taken its place. If that is meant, open it anew."
            )
        if sealer is None or sealer.key_id != head.key_id:
            sealer = Sealer(self.keyring.find(head.gallery_id, head.key_id), head.gallery_id, self.name)
        state = State.open(head, sealer)
        self.check_choices(state.settings)
        self._sealer = sealer
        return Contents(transaction, sealer, state, self.brought)
