from dataclasses import replace

import tegata
from tegata.regions.extraction import MODALITIES
from tegata.server.warming import warm_up


def test_the_finder_that_only_advice_needs_has_run(tmp_path, monkeypatch):
    face, seen = MODALITIES["face"], []
    watched = replace(face, locate=lambda pixels: seen.append(pixels) or face.locate(pixels))
    monkeypatch.setitem(MODALITIES, "face", watched)
    with tegata.Gallery(tmp_path / "staff.db", tmp_path / "staff.key") as gallery:
        gallery.create()
        warm_up(gallery, 1e-4)
    assert seen
