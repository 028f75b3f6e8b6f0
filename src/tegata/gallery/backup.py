"""Copy a gallery's sealed rows to a file and back. A backup is always an SQLite gallery."""

import os
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from tegata._support.files import PathLike, file_id, flush_folder
from tegata.errors import GalleryError, StoreError, TamperingError, TegataError
from tegata.gallery.contents import TOKENS, Contents
from tegata.gallery.events import EventLog
from tegata.gallery.keyring import Keyring
from tegata.gallery.outbox import Outbox, has_outbox
from tegata.gallery.results import Backup, Restoration
from tegata.gallery.sealing import Sealer
from tegata.gallery.state import FORMAT, SHELVES, State, known_head
from tegata.gallery.store import Store, Transaction
from tegata.gallery.store.sqlite import SqliteStore
from tegata.gallery.tokens import load_tokens, save_tokens
from tegata.gallery.traces import forget, trace_notes, traces_of
from tegata.gallery.vault import Vault


class _Present:
    """What a restore needs of the state that it replaces. Each row is read alone, as any may be damaged.

    Attributes:
        people: Those who could be read.
        notes: The tokens and the traces, which must not be undone.
        damaged: The names of such notes that do not open. The backup's stand in for them.
        days: How long events are kept, if that could be read.
    """

    def __init__(self, contents: Contents) -> None:
        self.people: set[str] = set()
        self.notes: dict[str, bytes | None] = {}
        self.days: int | None = None
        self.has_outbox = has_outbox(contents)
        for number in range(SHELVES):
            with suppress(TamperingError):
                self.people.update(sample.person for sample in contents.shelves.samples(number))
        with suppress(TamperingError):
            self.people.update(sample.person for sample in contents.samples_aside())
        for name in (names := {TOKENS, *trace_notes(contents)}):
            with suppress(TamperingError):
                self.notes[name] = contents.note(name)
        self.damaged = names - self.notes.keys()
        with suppress(TamperingError):
            self.days = EventLog(contents).days


def back_up(vault: Vault, file: PathLike) -> Backup:
    """Write one state of the gallery beside `file`, open every row of it, and only then give it that name."""
    target = Path(os.path.realpath(Path(file).expanduser()))
    draft = target.with_name(f".{target.name:.100}.{secrets.token_hex(4)}.part")
    try:
        with closing(SqliteStore(draft, os.fspath(file))) as copy:
            with vault.reading() as contents:
                _refuse_replacing(target, os.fspath(file), contents.sealer.gallery_id)
                copy.make()
                with copy.transaction(write=True) as transaction:
                    transaction.copy(contents.transaction)
                    copy.mark_backup(transaction)
            with copy.transaction(write=False) as transaction:
                transaction.name = vault.name  # A row that does not open was damaged in the gallery.
                (copied := _open(transaction, contents.sealer)).check()
                people = len(set(copied.owners()))
        draft.replace(target)
        flush_folder(target.parent)
    except OSError as error:
        raise TegataError(f"{file}: cannot be written ({error.strerror}). Choose another place.") from error
    finally:
        for leftover in (draft, Path(f"{draft}-journal")):
            with suppress(OSError):
                leftover.unlink()
    key = vault.keyring.place_of(copied.sealer)
    return Backup(os.fspath(file), people, copied.state.samples, copied.sealer.key_id, key)


def restore(vault: Vault, file: PathLike, force: bool) -> Restoration:
    """Put a backup in the gallery's place, in one transaction that ends only after every row has opened."""
    keyring, source = vault.keyring, SqliteStore(file)
    if not source.exists():
        raise TegataError(f"{file}: there is no such backup. Check the path.")
    if file_id(source.path) == file_id(Path(vault.name).expanduser()):
        raise TegataError(
            f"{file}: this is the gallery itself. Name the backup, and the gallery by --gallery."
        )
    with closing(source), source.transaction(write=False) as backup:
        if not source.holds_gallery(backup):
            raise TegataError(f"{file}: this file is empty, and no backup. Name another.")
        (saved := _open(backup, _sealer_of(backup, keyring))).check()
        with _replacing(vault.store, force) as transaction:
            present = _present(transaction, keyring, saved.sealer.gallery_id)
            before = present.people if present else set()
            sealer = _sealer_of(transaction, keyring) if present else saved.sealer
            transaction.copy(backup)
            contents = _open(transaction, saved.sealer)
            if contents.state.format != FORMAT:
                contents.migrate()
            if sealer.key_id != saved.sealer.key_id:  # A restore must not undo a rekey.
                contents.reseal(sealer)
            if present:
                _carry_over(present, contents)
            ended = keyring.revoked(sealer.gallery_id)
            save_tokens(
                contents, {key: each for key, each in load_tokens(contents).items() if each.id not in ended}
            )
            transaction.set_head(contents.state.seal(sealer))
            (restored := _open(transaction, sealer)).check()
            after = set(restored.owners())
            revived = [] if present and TOKENS in present.notes else list(load_tokens(restored).values())
    back, lost = sorted(after - before), sorted(before - after)
    return Restoration(vault.name, len(after), back, lost, revived, sealer.key_id, keyring.place_of(sealer))


@contextmanager
def _replacing(store: Store, force: bool) -> Iterator[Transaction]:
    """Hold the write lock. So SQLite itself deals with a crash's journal, and others may keep running."""
    if force and store.exists():
        store.set_aside_if_damaged()
    store.make()
    with store.transaction(write=True) as transaction:
        if store.holds_gallery(transaction) and not force:
            raise TegataError(
                f"{store.name}: there is a gallery here. Add --force to replace it, or name another."
            )
        yield transaction


def _present(transaction: Transaction, keyring: Keyring, gallery_id: str) -> _Present | None:
    """Read a later state of the same gallery as far as that can be done, and refuse to replace another."""
    foreign = False
    try:
        if not transaction.has_tables():
            return None
        foreign = transaction.head().gallery_id != gallery_id
        contents = _open(transaction, _sealer_of(transaction, keyring))
    except StoreError:
        raise
    except GalleryError:
        contents = None
    if foreign and (contents is None or contents.state.samples):
        raise TegataError(
            f"{transaction.name}: this is another gallery than the backup's, and would be lost. "
            "Name a new place, or delete it first."
        )
    return None if foreign or contents is None else _Present(contents)


def _carry_over(present: _Present, contents: Contents) -> None:
    for name in {*trace_notes(contents), *present.notes} - present.damaged:
        contents.set_note(name, present.notes.get(name))
    for person in present.people - set(contents.owners()):
        if not contents.spellings(person):  # Traces are shared by all spellings of a name.
            forget(contents, *traces_of(person))
    if present.has_outbox:
        Outbox(contents).save()
    if present.days and (log := EventLog(contents)).days != present.days:
        log.days = present.days
        log.expire()


def _sealer_of(transaction: Transaction, keyring: Keyring) -> Sealer:
    head = known_head(transaction)
    return Sealer(
        keyring.find_any(head.gallery_id, head.key_id, transaction.name), head.gallery_id, transaction.name
    )


def _open(transaction: Transaction, sealer: Sealer) -> Contents:
    return Contents(transaction, sealer, State.open(transaction.head(), sealer))


def _refuse_replacing(target: Path, name: str, gallery_id: str) -> None:
    """Only an earlier backup of the same gallery gives way, and only while nobody has written to it."""
    if not os.path.lexists(target) or (target.is_file() and not target.stat().st_size):
        return
    with (
        closing(earlier := SqliteStore(target)),
        suppress(GalleryError),
        earlier.transaction(write=False) as seen,
    ):
        if earlier.is_backup(seen) and seen.head().gallery_id == gallery_id:
            return
    raise TegataError(
        f"{name}: this is no earlier backup of this gallery, and would be lost. Choose another name."
    )
