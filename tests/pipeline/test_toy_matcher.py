"""A new matcher needs its own file and its row in `MATCHERS`, and no other edit."""

import json
from dataclasses import dataclass

import cv2
import numpy as np
import pytest

import tegata
from tegata.cli import run
from tegata.demo.faces import draw_face
from tegata.images import write_image
from tegata.matching import MATCHERS
from tegata.matching.protocols import Stack
from tegata.regions import Framing


@dataclass(frozen=True)
class Toy:
    """The correlation of two regions' detail."""

    name = variant = "toy"
    version = 1
    template_type = np.dtype((np.float32, 32 * 32))
    score_names = ("correlation",)

    def template(self, region):
        small = cv2.resize(np.float32(region), (32, 32), interpolation=cv2.INTER_AREA)
        detail = (small - cv2.GaussianBlur(small, (0, 0), 2)).ravel()
        return detail / np.linalg.norm(detail)

    def references(self, templates, labels):
        return Stack(np.array(templates), labels)

    def score(self, probes, references, names):
        return (np.array(probes) @ references.templates.T)[None]

    def calibration(self, modality, score):
        return {-1: 0.3, -10: 0.55}


@dataclass(frozen=True)
class Tint(Toy):
    """Takes the colour of the skin between the eyes and the mouth."""

    name = variant = "tint"
    template_type = np.dtype((np.float32, 3))
    colour_framing = Framing(size=24, span=20, height=0, margin=0, version=1)

    def template(self, region):
        return np.float32(region.mean(axis=(0, 1)) * np.ones(3))

    def score(self, probes, references, names):
        return 1 - abs(np.array(probes)[:, None] - references.templates).max(axis=2)[None] / 20


def draw_palm(person, shot=0):
    """A texture of that person's own, under the noise of a shot."""
    own, noise = (np.random.default_rng(seed).normal(size=(64, 64)) for seed in (person, [person, shot, 1]))
    return np.uint8(128 + 60 * cv2.GaussianBlur(own + noise / 2, (0, 0), 1))


@pytest.fixture(autouse=True)
def _rows(monkeypatch):
    for kind in (Toy, Tint):
        monkeypatch.setitem(MATCHERS, kind.name, f"{__name__}:{kind.__name__}")


def test_it_compares():
    assert tegata.compare(draw_palm(1), draw_palm(1, 1), matcher="toy", cropped=True)
    assert not tegata.compare(draw_palm(1), draw_palm(2), matcher="toy", cropped=True)


def test_it_is_evaluated_with_its_own_thresholds(tmp_path, capsys):
    for person, shot in np.ndindex(3, 2):
        write_image(tmp_path / str(person) / f"{shot}.png", draw_palm(person, shot))
    assert run(["evaluate", str(tmp_path), "--matcher", "toy", "--cropped", "--json"]) == 0
    result = json.loads(capsys.readouterr().out)
    assert (result["eer"], result["decisions"]["fmr"], list(result["scores"])) == (0, 0, ["correlation"])


def test_a_gallery_remembers_it(tmp_path):
    files = tmp_path / "toy.db", tmp_path / "toy.key"
    with tegata.Gallery(*files, matcher="toy", cropped=True) as gallery:
        gallery.enroll("ann", draw_palm(1))
        gallery.enroll("bob", draw_palm(2))
    with tegata.Gallery(*files) as gallery:
        gallery.warm()
        assert gallery.verify("ann", draw_palm(1, 1))
        assert [gallery.identify(draw_palm(person, 1)).person for person in (1, 2, 3)] == ["ann", "bob", None]


def test_one_that_takes_colour_gets_it_from_photos_and_from_records(tmp_path, monkeypatch):
    photo = draw_face(1)
    grey = cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY)
    with tegata.Gallery(tmp_path / "a.db", tmp_path / "a.key", matcher="tint", modality="face") as gallery:
        gallery.enroll("ann", photo)
        for version in (1, 2):
            monkeypatch.setattr(Tint, "version", version)
            assert gallery.identify(photo).score == 1
            assert not gallery.verify("ann", grey)
