"""Settings for all tests."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import urlsplit

import psycopg
import pytest
from hypothesis import settings

# No test downloads the face model. This package holds a copy, which must have the pinned hash as well.
os.environ["TEGATA_MODELS"] = str(Path(find_spec("face_recognition_models").origin).with_name("models"))

# The same examples on every run, and no time limit, since a first call may compile.
settings.register_profile("tegata", derandomize=True, deadline=None, database=None)
settings.load_profile("tegata")


@pytest.fixture(autouse=True)
def _own_config_folder(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.getbasetemp() / "config"))


@pytest.fixture
def new_database():
    """Makes empty PostgreSQL databases and gives their URLs."""
    if not (address := os.environ.get("TEGATA_TEST_POSTGRES")):
        pytest.skip("no PostgreSQL: run make test-postgres, or set TEGATA_TEST_POSTGRES to a server's URL")
    url, names = urlsplit(address), []
    with psycopg.connect(address, autocommit=True) as connection:

        def create():
            names.append(f"tegata_test_{secrets.token_hex(6)}")
            connection.execute(f"CREATE DATABASE {names[-1]}")
            return f"postgresql://{url.netloc}/{names[-1]}?{url.query}".rstrip("?")

        yield create
        for name in names:
            connection.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Where there is no gallery yet."""
    if request.param == "sqlite":
        return str(tmp_path / "staff.db")
    return request.getfixturevalue("new_database")()
