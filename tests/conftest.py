"""Settings for all tests."""

import os
import secrets
from importlib.util import find_spec
from pathlib import Path

import pytest
import sqlalchemy as sql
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
    url, names = sql.make_url(address), []
    server = sql.create_engine(url.set(drivername="postgresql+psycopg"), poolclass=sql.NullPool)
    with server.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:

        def create():
            names.append(f"tegata_test_{secrets.token_hex(6)}")
            connection.exec_driver_sql(f"CREATE DATABASE {names[-1]}")
            return url.set(database=names[-1]).render_as_string(hide_password=False)

        yield create
        for name in names:
            connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request, tmp_path):
    """Where there is no gallery yet."""
    if request.param == "sqlite":
        return str(tmp_path / "staff.db")
    return request.getfixturevalue("new_database")()
