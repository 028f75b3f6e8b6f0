"""Cropped faces get the thresholds of faces, even if nobody says what they are."""

import numpy as np
import pytest

import tegata
from tegata.demo.faces import draw_face_region
from tegata.demo.hands import draw_palm
from tegata.images import write_image
from tegata.pipeline import Pipeline

KINDS = pytest.mark.parametrize(("draw", "modality"), [(draw_face_region, "face"), (draw_palm, "palm")])


def threshold(modality):
    return Pipeline.choose(modality=modality, matcher="poc").decider(1e-4).threshold()


@KINDS
def test_in_compare(draw, modality):
    assert tegata.compare(draw(1), draw(1), cropped=True).threshold == threshold(modality)


@KINDS
def test_in_evaluate(tmp_path, draw, modality):
    for person, shot in np.ndindex(2, 2):
        write_image(tmp_path / str(person) / f"{shot}.png", draw(person, shot))
    result = tegata.evaluate(tmp_path, cropped=True)
    assert (result.threshold, result.settings.modality) == (threshold(modality), modality)


@KINDS
def test_in_a_gallery_of_either_format(tmp_path, draw, modality):
    with tegata.Gallery(tmp_path / "a.db", tmp_path / "a.key", cropped=True) as gallery:
        gallery.enroll("1", draw(1))  # Both formats put this name on the same shelf.
        assert gallery.verify("1", draw(2)).threshold == threshold(modality)
        with gallery.vault.writing() as contents:
            contents.state.format, contents.state.faces = 1, False
        for _ in ("before the migration", "after it"):
            assert gallery.identify(draw(2)).threshold == threshold(modality)
            tegata.Access(gallery).create_token("admin")
