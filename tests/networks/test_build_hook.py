import hashlib
import runpy
import zipfile
from pathlib import Path
from types import SimpleNamespace

import pytest

provide = runpy.run_path(str(Path(__file__).parents[2] / "hatch_build.py"))["provide"]


@pytest.fixture
def wheel(tmp_path, monkeypatch):
    """A stand-in for the maker's wheel, in a folder that is all that pip may look at."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    path = tmp_path / "maker-1-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("maker/net", "weights")
        archive.writestr("maker-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: maker\nVersion: 1\n")
        archive.writestr("maker-1.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    return path


def pinned(folder, content):
    return SimpleNamespace(
        member="maker/net", sha256=hashlib.sha256(content).hexdigest(), path=folder / "net"
    )


def test_a_file_is_fetched_once_and_again_if_it_is_damaged(wheel, tmp_path):
    file = pinned(tmp_path / "weights", b"weights")
    provide([file], "maker==1")
    wheel.unlink()
    provide([file], "maker==1")
    assert file.path.read_bytes() == b"weights"
    file.path.write_bytes(b"weigh")
    with pytest.raises(RuntimeError, match=r"could not fetch.*PIP_FIND_LINKS"):
        provide([file], "maker==1")


def test_a_file_with_another_hash_stops_the_build(wheel, tmp_path):
    file = pinned(tmp_path / "weights", b"other weights")
    with pytest.raises(RuntimeError, match="pinned SHA-256"):
        provide([file], "maker==1")
    assert not file.path.exists()
