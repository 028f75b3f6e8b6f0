"""Galleries to test on."""

from functools import cache

import pytest

import tegata
from tegata.demo.hands import draw_palm
from tegata.matching import create_matcher
from tegata.pipeline import Pipeline


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Keep the default gallery and keys out of the real user's folders."""
    for variable in ("HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for variable in ("TEGATA_GALLERY", "TEGATA_KEY_FILE"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "home"


@pytest.fixture(scope="session")
def palm():
    """Draws the synthetic region of a person and a shot."""
    return cache(draw_palm)


@pytest.fixture
def staff(location, palm):
    """A gallery of alice (person 1, shots 0 and 1) and bob (person 2, shot 0)."""
    with tegata.Gallery(location, cropped=True) as gallery:
        gallery.enroll("alice", [palm(1, 0), palm(1, 1)])
        gallery.enroll("bob", palm(2, 0))
        yield gallery


@pytest.fixture
def upgrade(monkeypatch):
    """Raises the default matcher's version, and lets it keep its calibration."""
    matcher = create_matcher()
    kind, curve = type(matcher), Pipeline(matcher).decider(0.1).thresholds.curve

    def upgrade():
        monkeypatch.setattr(kind, "version", kind.version + 1)
        monkeypatch.setattr(kind, "calibration", lambda *_: curve, raising=False)

    return upgrade
