"""A folder's people are stored in batches, with the outcome of enrolling them one by one."""

import pytest

import tegata
from tegata.errors import StoreError, UndecidedError
from tegata.gallery import Member, enrolling
from tegata.gallery.store import Transaction
from tegata.gallery.surveys import Survey
from tegata.images import write_image
from tegata.matching import create_matcher

SHOTS = {
    "a": [(1, 0), (1, 1)],
    "b": [(1, 2)],  # a's palm
    "c": [(2, 0), (2, 1), (4, 0)],  # and a stranger's
    "d": [(2, 2)],  # c's palm, but c was refused
    "e": [(3, shot) for shot in range(5)],
    "f": [(3, shot) for shot in range(5, 10)],
    "\uff45": [(3, 0), (3, 10)],  # a wide e, with one new photo
}


@pytest.fixture
def folder(tmp_path, palm):
    for person, shots in SHOTS.items():
        for at, shot in enumerate(shots):
            write_image(tmp_path / "staff" / person / f"{at}.png", palm(*shot))
    (tmp_path / "staff" / "cz").mkdir()
    (tmp_path / "staff" / "cz" / "0.png").write_bytes(b"no photo")
    return tmp_path / "staff"


@pytest.mark.parametrize(("batch", "turn"), [(256, 60), (4, 60), (256, 0.001)])
def test_each_is_checked_against_all_who_came_before(location, folder, monkeypatch, batch, turn):
    monkeypatch.setattr(enrolling, "BATCH", batch)
    monkeypatch.setattr(enrolling, "_TURN", turn)
    monkeypatch.setattr("tegata.gallery.search.SHORT_LIST", 4)
    with tegata.Gallery(location, cropped=True) as gallery:
        result = gallery.enroll_folder(folder)
        assert [failure.person for failure in result.failed] == ["b", "c", "cz", "f"]
        assert ["as 'a'" in result.failed[0].reason, "as 'e'" in result.failed[3].reason] == [True, True]
        assert gallery.people() == [Member("a", 2), Member("d", 1), Member("e", 6)]
        assert [event.person for event in gallery.events()] == list("adee")
        with gallery.vault.reading() as contents:
            contents.check()


def test_only_a_match_who_was_refused_is_searched_for_again_under_the_lock(location, folder, monkeypatch):
    surveyed, survey = [], Survey.of
    monkeypatch.setattr(Survey, "of", lambda *given: surveyed.append(given[1].person) or survey(*given))
    with tegata.Gallery(location, cropped=True) as gallery:
        gallery.enroll_folder(folder)
    assert sorted(surveyed[:7]) == [*"abcdef", "\uff45"]
    assert surveyed[7:] == ["d", "e"]  # The wide e has become e meanwhile.


def test_a_batch_that_is_not_stored_leaves_no_trace_in_the_search(location, folder, palm, monkeypatch):
    def full(*_):
        raise StoreError("full")

    with tegata.Gallery(location, cropped=True) as gallery:
        gallery.create()
        with monkeypatch.context() as patch, pytest.raises(StoreError):  # noqa: PT012
            patch.setattr(Transaction, "set_head", full)
            gallery.enroll_folder(folder)
        assert (gallery.people(), gallery.identify(palm(1, 3)).person) == ([], None)
        assert len(gallery.enroll_folder(folder).enrolled) == 4


def test_a_gallery_that_cannot_decide_stops_the_run_and_blames_nobody(location, folder, monkeypatch):
    with tegata.Gallery(location, cropped=True) as gallery:
        gallery.create()
        monkeypatch.setattr(type(create_matcher()), "version", 99)
        with pytest.raises(UndecidedError, match="no calibration"):
            gallery.enroll_folder(folder)
