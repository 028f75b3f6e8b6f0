"""A matcher so simple that tests can work out its scores themselves."""

from dataclasses import dataclass

import numpy as np
import pytest

from tegata.errors import UndecidedError
from tegata.images import write_image
from tegata.pipeline.calibration import Calibration


@dataclass
class Shades:
    shades: np.ndarray
    labels: list

    def __getitem__(self, columns):
        return Shades(self.shades[columns], self.labels[columns])


@dataclass
class ShadeMatcher:
    """A template is the first pixel. "near" is minus the distance; "lighter" is probe less reference."""

    name = variant = "shade"
    version = 1
    score_names = ("near", "lighter")

    def template(self, region):
        return int(region[0, 0])

    def references(self, templates, labels):
        return Shades(np.array(templates), list(labels))

    def score(self, probes, references, names):
        lighter = np.subtract.outer(probes, references.shades)
        return np.float32([{"near": -abs(lighter), "lighter": lighter}[name] for name in names])


class LearningShadeMatcher(ShadeMatcher):
    """Learns each identity's mean shade, and no thresholds."""

    deciding_score = "none"
    require_evidence = learn_thresholds = save_model = load_model = pytest.fail

    def references(self, templates, labels):
        identities = sorted(set(labels))
        means = [np.mean(templates, where=np.array(labels) == identity) for identity in identities]
        return Shades(np.array(means), identities)


@pytest.fixture(scope="session")
def learning_shade_matcher():
    return LearningShadeMatcher


@pytest.fixture(scope="session")
def shade_matcher():
    return ShadeMatcher


@pytest.fixture
def shade_matchers(monkeypatch):
    """The score "near" accepts a distance of up to 100,000 times the FMR. "lighter" has no calibration."""

    def near_only(calibration, fmr, attempts):
        if "score near" not in calibration.subject:
            raise UndecidedError
        return -1e5 * (fmr / attempts)

    kinds = {"learning": LearningShadeMatcher}
    monkeypatch.setattr(
        "tegata.pipeline.pipeline.create_matcher", lambda name, **_: kinds.get(name, ShadeMatcher)()
    )
    monkeypatch.setattr(Calibration, "at", near_only)


@pytest.fixture(scope="session")
def lay_out():
    """Writes a photo of each shade into its identity's subfolder. None stands for a broken file."""

    def lay_out(folder, **identities):
        for label, shades in identities.items():
            for index, shade in enumerate(shades):
                path = folder / label / f"{index}.png"
                write_image(path, np.full((16, 16), shade or 0, np.uint8))
                if shade is None:
                    path.write_bytes(b"")
        return folder

    return lay_out
