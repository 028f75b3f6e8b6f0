"""A doubtful photo is tried as a probe, gets advice only if it fails, and is not enrolled."""

from dataclasses import replace

import pytest

import tegata
from tegata.demo.hands import draw_hand
from tegata.regions import MODALITIES


@pytest.fixture(autouse=True)
def _every_photo_is_doubtful(monkeypatch):
    palm = MODALITIES["palm"]
    doubting = replace(palm, find=lambda pixels: replace(palm.find(pixels), advice="come closer."))
    monkeypatch.setitem(MODALITIES, "palm", doubting)


def test_compare_names_the_photos():
    assert "advice" not in tegata.compare(draw_hand(1), draw_hand(1, 1)).summary()
    failure = tegata.compare(draw_hand(1), draw_hand(2))
    assert failure.summary()["advice"] == "the reference: come closer. the probe: come closer."
    assert str(failure).endswith(f"0.01%. Advice: {failure.advice}")


def test_a_gallery_is_stricter_at_enrolment_and_advises_alike_on_known_and_unknown_names(tmp_path):
    with tegata.Gallery(tmp_path / "a.db", tmp_path / "a.key") as gallery:
        with pytest.raises(tegata.PhotoError, match="come closer"):
            gallery.enroll("ann", draw_hand(1))
        gallery.enroll("ann", draw_hand(1), force=True)
        assert [gallery.identify(draw_hand(person, 1)).advice for person in (1, 2)] == ["", "come closer."]
        access, stranger = tegata.Access(gallery), gallery.examine(draw_hand(2))
        caller = access.recognise(access.create_token("terminal")[1])
        for name in ("ann", "nobody"):
            told = caller.view(access.verify(caller, name, stranger, 1e-4))
            assert told == {"match": False, "advice": "come closer."}
