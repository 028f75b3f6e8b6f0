"""Where the networks' files lie on this machine, and how the missing ones get there."""

import bz2
import hashlib
import logging
import os
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit

import platformdirs

from tegata._support.files import PathLike, check_outputs, open_atomic
from tegata.errors import ModelError
from tegata.networks.table import NETWORKS, SOURCE, Fetched, Shipped

MODELS_VARIABLE = "TEGATA_MODELS"

_PACKED = ".bz2"
_PATIENCE = 30  # Seconds for which a server may be silent.
_PAUSE = 30  # Seconds after a failed download in which a first use fails alike, without another try.
_failures: dict[Path, tuple[float, str]] = {}  # Until when, and with what words.
_log = logging.getLogger(__name__)

State = Literal["installed", "missing", "damaged"]


@dataclass(frozen=True)
class Model:
    """A network as `tegata models` lists it."""

    name: str
    state: State
    path: str
    source: str
    licence: str
    sha256: str


def list_models() -> list[Model]:
    """Check each network's file against its pinned hash."""
    models = []
    for name, (file, *_) in NETWORKS.items():
        path, source = _path_of(file), file.url if isinstance(file, Fetched) else SOURCE
        state: State = "installed" if _read(file, path) else "damaged" if path.exists() else "missing"
        models.append(Model(name, state, str(path), source, file.licence, file.sha256))
    return models


def install(folder: PathLike | None = None) -> None:
    """Get the networks that are missing or damaged: from their makers, or from the copies in a folder."""
    for file, *_ in NETWORKS.values():
        if isinstance(file, Shipped):
            obtain(file)
        elif not _read(file, _path_of(file)):
            _put_in_place(file, folder)


def obtain(file: Shipped | Fetched) -> bytes:
    """Return a file's content, which has the pinned hash. One that was never fetched is fetched now."""
    path = _path_of(file)
    if content := _read(file, path):
        return content
    if isinstance(file, Shipped):
        raise ModelError(
            f"{path} is {'damaged' if path.exists() else 'missing'}. "
            "Install Tegata again, which brings its networks: in a clone, run: pip install ."
        )
    if path.exists():
        raise ModelError(f"{path} is damaged or incomplete. To replace it, run: tegata models install")
    until, complaint = _failures.get(path, (0, ""))
    if time.monotonic() < until:  # Or each worker that is queued would wait for the network in its turn.
        raise ModelError(complaint)
    try:
        return _put_in_place(file, None)
    except ModelError as error:
        _failures[path] = time.monotonic() + _PAUSE, str(error)
        raise


def _path_of(file: Shipped | Fetched) -> Path:
    if isinstance(file, Shipped):
        return file.path
    default = platformdirs.user_data_path("tegata", appauthor=False) / "models"
    return _path_in(os.environ.get(MODELS_VARIABLE) or default, file)


def _path_in(folder: PathLike, file: Fetched) -> Path:
    """Return where the file lies or belongs. It may have been left as it was downloaded."""
    downloaded = Path(folder).expanduser() / file.url.rpartition("/")[2]
    unpacked = downloaded.with_name(downloaded.name.removesuffix(_PACKED))
    return downloaded if downloaded.exists() and not unpacked.exists() else unpacked


def _read(file: Shipped | Fetched, path: Path) -> bytes | None:
    """Return the content, or None if it is missing or not what it should be."""
    try:
        return _checked(file, path.name, path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return None
    except OSError as error:
        raise ModelError(f"{path}: cannot be read ({error.strerror}). Check its permissions.") from error


def _checked(file: Shipped | Fetched, name: str, content: bytes) -> bytes | None:
    if isinstance(file, Fetched) and name.endswith(_PACKED):
        try:
            content = bz2.BZ2Decompressor().decompress(content, 10 * file.size)
        except OSError:
            return None
    return content if hashlib.sha256(content).hexdigest() == file.sha256 else None


def _put_in_place(file: Fetched, folder: PathLike | None) -> bytes:
    found = _path_of(file)
    path = found.with_name(found.name.removesuffix(_PACKED))
    check_outputs([path])
    content = _download(file, path) if folder is None else _copy(file, Path(folder).expanduser())
    with open_atomic(path) as stream:
        stream.write(content)
    return content


def _copy(file: Fetched, place: Path) -> bytes:
    source = place if place.is_file() else _path_in(place, file)
    if content := _read(file, source):
        return content
    fault = "is damaged, or another model" if source.exists() else "is missing"
    raise ModelError(f"{source} {fault}. Put this file in that folder, packed or unpacked: {file.url}")


def _download(file: Fetched, path: Path) -> bytes:
    from http.client import HTTPException  # These are slow to import, and seldom needed.
    from urllib.request import urlopen

    from rich.console import Console
    from rich.progress import wrap_file

    host, console = urlsplit(file.url).hostname, Console(stderr=True)
    _log.warning("Downloading the face model (%.0f MB) from %s to %s, once.", file.size / 1e6, host, path)
    try:
        with (
            urlopen(file.url, timeout=_PATIENCE) as response,
            wrap_file(
                response, file.size, console=console, transient=True, disable=not console.is_terminal
            ) as stream,
        ):
            received = bytearray()
            while len(received) <= file.size and (part := stream.read(2**16)):
                received += part
    except (OSError, HTTPException) as error:
        cause = str(getattr(error, "reason", error))
    else:
        if content := _checked(file, file.url, bytes(received)):
            return content
        cause = "what arrived is incomplete, or not the file with the pinned hash"
    raise ModelError(
        f"The face model could not be downloaded ({cause}). With a network, run: tegata models install. "
        f"Or put {file.url} in a folder, and run: tegata models install --from FOLDER, or name the folder "
        f"in {MODELS_VARIABLE}. --matcher poc needs no model, but is far less accurate on faces."
    )
