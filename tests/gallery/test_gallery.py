"""Enrolling, deciding and removing, on both databases."""

import gc
import io
import unicodedata
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import tegata
from tegata.errors import DuplicateError, GalleryError, PhotoError, TegataError, UnknownPersonError
from tegata.gallery import Enrolment, Member
from tegata.gallery.enrolling import MAX_SAMPLES
from tegata.gallery.store import Transaction
from tegata.images import encode_image, write_image
from tegata.matching import create_matcher
from tegata.pipeline import Pipeline


def test_decisions_are_those_of_compare_with_the_fmr_shared_among_samples(staff, palm):
    def threshold(samples):
        return Pipeline.choose().decider(1e-3 / samples).threshold()

    best = max(tegata.compare(palm(1, shot), palm(1, 2), cropped=True).score for shot in (0, 1))
    assert staff.verify("alice", palm(1, 2), fmr=1e-3) == tegata.Decision(True, best, threshold(2), 1e-3)
    assert not staff.verify("bob", palm(1, 2))
    found = staff.identify(palm(1, 2), fmr=1e-3)
    assert (found.person, found.score, found.threshold) == ("alice", best, threshold(3))
    stranger = staff.identify(palm(3, 0))
    assert not stranger
    assert stranger.person is None


@pytest.mark.parametrize("matcher", ["poc", "sift"])
def test_a_gallery_works_from_its_first_person_to_after_its_last(location, palm, matcher):
    with tegata.Gallery(location, cropped=True, matcher=matcher) as gallery:
        gallery.enroll("alice", palm(1, 0))
        assert gallery.identify(palm(1, 1)).person == "alice"
        assert gallery.remove("alice") == Member("alice", 1)
        assert gallery.identify(palm(1, 1)).person is None
        assert gallery.people() == []


def test_enrolment_is_safe_to_repeat_and_all_or_nothing(staff, palm):
    assert staff.enroll("alice", [palm(1, 1), palm(1, 2), palm(1, 2)]) == Enrolment("alice", 3, 1)
    assert staff.enroll("alice", palm(1, 2)).added == 0
    with pytest.raises(PhotoError):
        staff.enroll("carol", [palm(3, 0), b"no image"])
    assert staff.people() == [Member("alice", 3), Member("bob", 1)]


def test_someone_elses_palm_needs_force_and_then_identifies_both(staff, palm):
    with pytest.raises(DuplicateError, match="'alice'"):
        staff.enroll("carol", [palm(3, 0), palm(1, 2)])
    assert len(staff.people()) == 2
    staff.enroll("carol", palm(1, 2), force=True)
    found = staff.identify(palm(1, 2))
    assert (found.person, found.others) == ("carol", ("alice",))


def test_of_racing_enrolments_of_one_palm_one_wins(location, palm):
    def enroll(shot):
        with tegata.Gallery(location, cropped=True) as gallery:
            try:
                return gallery.enroll(f"name {shot}", palm(1, shot)).added
            except DuplicateError:
                return 0

    with ThreadPoolExecutor(6) as threads:
        assert sum(threads.map(enroll, range(6))) == 1


def test_threads_share_a_gallery_while_it_changes(staff, palm):
    def work(number):
        staff.enroll(f"guest {number}", palm(number, 0))
        found = staff.identify(palm(number, 1)).person, staff.identify(palm(1, 2)).person
        staff.remove(f"guest {number}")
        return found

    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(work, range(3, 9))) == [(f"guest {n}", "alice") for n in range(3, 9)]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(name=st.text(min_size=1).map("é\0'".__add__))
def test_names_are_any_text_compared_in_nfc(staff, palm, name):
    staff.enroll(unicodedata.normalize("NFD", name), palm(3, 0))
    assert Member(unicodedata.normalize("NFC", name), 1) in staff.people()
    assert staff.verify(name, palm(3, 1))
    staff.remove(unicodedata.normalize("NFC", name))


def test_limits(staff, palm):
    for name in ("", "x" * 1001, "\udcff", 7, None, b"alice"):
        with pytest.raises(TegataError, match="The name"):
            staff.enroll(name, palm(3, 0))
    for photos in ([], [b""] * (MAX_SAMPLES + 1)):
        with pytest.raises(TegataError, match="'carol'"):
            staff.enroll("carol", photos)


def test_removal_holds_for_others_at_their_next_call(staff, location, palm):
    assert staff.identify(palm(1, 2))
    with tegata.Gallery(location) as other:
        other.remove("alice")
    assert not staff.identify(palm(1, 2))
    with pytest.raises(UnknownPersonError):
        staff.verify("alice", palm(1, 2))
    with pytest.raises(UnknownPersonError):
        staff.remove("alice")


def test_one_bad_person_of_a_folder_does_not_stop_the_rest(location, palm, tmp_path):
    for name, person in (("a", 1), ("b", 2), ("c", 1), ("d", 4), ("", 5)):
        write_image(tmp_path / "in" / name / "0.png", palm(person, 0))
    (tmp_path / "in" / "b" / "1.png").touch()
    with tegata.Gallery(location, cropped=True) as gallery:
        result = gallery.enroll_folder(tmp_path / "in")
        assert [each.person for each in result.failed] == [None, "b", "c"]
        assert gallery.people() == [Member("a", 1), Member("d", 1)]


def test_photos_of_a_folder_stay_with_their_person_after_a_refusal(location, palm, tmp_path, monkeypatch):
    monkeypatch.setattr("tegata.gallery.enrolling.MAX_SAMPLES", 2)
    for person, shots in enumerate((2, 3, 2, 1)):
        for shot in range(shots):
            write_image(tmp_path / "in" / str(person) / f"{shot}.png", palm(person, shot))
    (tmp_path / "in" / "0" / "0.png").write_bytes(b"")
    with tegata.Gallery(location, cropped=True) as gallery:
        assert [each.person for each in gallery.enroll_folder(tmp_path / "in").failed] == ["0", "1"]
        assert gallery.people() == [Member("2", 2), Member("3", 1)]
        assert [gallery.identify(palm(person, 4)).person for person in range(4)] == [None, None, "2", "3"]


@pytest.mark.parametrize(
    "wish", [{"modality": "face"}, {"cropped": False}, {"matcher": "sift"}, {"kernel": "rbf"}], ids=str
)
def test_to_contradict_the_settings_is_an_error(staff, location, wish):
    with pytest.raises(GalleryError, match=f"Leave out --{min(wish)}"):
        tegata.Gallery(location, **wish)


def test_a_refused_first_enrolment_makes_neither_gallery_nor_key(location, home):
    with tegata.Gallery(location) as gallery:
        with pytest.raises(PhotoError):
            gallery.enroll("alice", np.zeros((100, 100), np.uint8))
        with pytest.raises(GalleryError, match="no gallery"):
            gallery.people()
    assert not list(home.rglob("*.key"))


def test_a_new_matcher_version_rebuilds_templates_from_the_records(staff, palm, monkeypatch, upgrade):
    kind = type(create_matcher())
    template = kind.template
    monkeypatch.setattr(kind, "template", lambda self, region: template(self, region.T.copy()))
    assert not staff.verify("alice", palm(1, 2))
    upgrade()
    decision = staff.verify("alice", palm(1, 2))
    assert decision
    assert staff.identify(palm(1, 2)).score == decision.score
    with staff.vault.reading() as contents:
        assert not contents.is_stale


def test_a_rebuild_outlasts_the_refused_question_that_began_it(staff, palm, upgrade):
    upgrade()
    with pytest.raises(TegataError, match="calibrated down to"):
        staff.identify(palm(1, 2), fmr=1e-30)
    with staff.vault.reading() as contents:
        assert not contents.is_stale


def test_a_probe_from_another_kind_of_gallery_is_refused(staff, palm, tmp_path):
    assert staff.verify("alice", staff.examine(palm(1, 2)))
    with tegata.Gallery(tmp_path / "faces.db", modality="face", cropped=True, matcher="poc") as faces:
        faces.create()
        with pytest.raises(PhotoError, match="other settings"):
            staff.verify("alice", faces.examine(palm(1, 2)))


def test_an_open_file_is_not_taken_for_a_list_of_photos(staff, palm):
    assert staff.enroll("carol", io.BytesIO(encode_image(palm(3, 0)))).added == 1


def test_a_sample_that_a_new_matcher_refuses_holds_up_nobody(
    staff, palm, monkeypatch, upgrade, tmp_path, caplog
):
    kind = type(create_matcher())
    template, unfit = kind.template, [staff.examine(palm(person, 0)).template for person in (1, 2, 3)]
    staff.enroll("carol", palm(3, 0))

    def stricter(self, region):
        if any(template(self, region).tobytes() == each.tobytes() for each in unfit):
            raise PhotoError("Too dull.")
        return template(self, region)

    monkeypatch.setattr(kind, "template", stricter)
    upgrade()
    for _ in ("before the rebuild", "after it"):
        assert staff.verify("alice", palm(1, 2))
        with pytest.raises(TegataError, match="no sample of 'bob' suits"):
            staff.verify("bob", palm(2, 1))
        assert [staff.identify(palm(person, 2)).person for person in (1, 2)] == ["alice", None]
    assert "'bob' does not suit" in caplog.text
    staff.rekey(tmp_path / "new.key")
    assert staff.remove("carol") == Member("carol", 1)
    assert staff.people() == [Member("alice", 2), Member("bob", 1)]

    monkeypatch.setattr(kind, "template", template)
    upgrade()
    assert [staff.identify(palm(person, 2)).person for person in (2, 3)] == ["bob", None]
    with staff.vault.reading() as contents:
        rows = len(list(contents.transaction.rows()))
        assert rows == 2 * (3 + sum(map(bool, contents.state.shelves))) + len(contents.state.notes)


def test_opening_and_verifying_read_only_that_persons_rows(staff, location, palm, monkeypatch):
    asked, get = [], Transaction.get
    monkeypatch.setattr(Transaction, "get", lambda self, ids: get(self, [asked.append(i) or i for i in ids]))
    with tegata.Gallery(location) as gallery:
        gallery.verify("bob", palm(2, 1))
    assert len(set(asked)) == 2  # His shelf and his template.


def test_lost_connections_are_replaced(new_database, palm):
    url = new_database()
    with tegata.Gallery(url, cropped=True) as gallery, tegata.Gallery(url) as other:
        gallery.enroll("alice", palm(1, 0))
        with other.vault.reading() as contents:
            ended = contents.transaction.execute(
                "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity "
                "WHERE datname = current_database() AND pid <> pg_backend_pid()"
            )
        assert (True,) in ended
        assert gallery.verify("alice", palm(1, 1))


def test_a_gallery_that_is_dropped_unclosed_gives_up_its_connections(new_database):
    with tegata.Gallery(new_database()).vault.store.transaction(write=False) as transaction:
        connection = transaction._connection
    del transaction
    gc.collect()
    assert connection.closed
