from functools import cache

import pytest

from tegata import Gallery, TegataError, etc, evaluate
from tegata.demo.faces import draw_face_region
from tegata.errors import DuplicateError, StoreError, UnknownPersonError
from tegata.gallery.contents import MODEL, Contents
from tegata.images import write_image
from tegata.keys import Key
from tegata.matching.eigenface import matcher as learning

face = cache(draw_face_region)
FACES = {"modality": "face", "cropped": True, "matcher": "eigenface"}


@pytest.fixture
def open_gallery(tmp_path):
    opened = []

    def open_one(name="faces", people=(), **options):
        opened.append(Gallery(tmp_path / f"{name}.db", tmp_path / f"{name}.key", **options))
        for person in people:
            opened[-1].enroll(f"p{person}", [face(person, shot) for shot in range(3)])
        return opened[-1]

    yield open_one
    for gallery in opened:
        gallery.close()


@pytest.fixture
def fits(monkeypatch):
    """The people of each fit so far."""
    seen, calibrate = [], learning.try_strangers

    def spy(matcher, faces, people):
        seen.append(set(people))
        return calibrate(matcher, faces, people)

    monkeypatch.setattr(learning, "try_strangers", spy)
    return seen


def write_folder(folder, people):
    for person in range(people):
        write_image(folder / f"p{person}" / "0.png", face(person, 0))
    return folder


def stored_model(gallery):
    with gallery.vault.reading() as contents:
        return contents.note(MODEL)


def test_it_tells_its_people_from_strangers(open_gallery):
    gallery = open_gallery(people=range(8), **FACES)
    assert all(gallery.verify(f"p{person}", face(person, 3), fmr=0.04) for person in range(8))
    assert not gallery.verify("p0", face(1, 3), fmr=0.04)
    assert gallery.identify(face(2, 3), fmr=0.1).person == "p2"
    assert sum(bool(gallery.identify(face(person, 0), fmr=0.04)) for person in range(8, 20)) <= 1


def test_what_the_people_cannot_support_is_refused_without_a_fit(open_gallery, fits):
    gallery = open_gallery(people=[0], **FACES)
    with pytest.raises(TegataError, match="enrol at least 5"):
        gallery.verify("p0", face(0, 3), fmr=0.1)
    with pytest.raises(UnknownPersonError):
        gallery.verify("p9", face(0, 3))
    assert gallery.remove("p0").samples == 3
    with pytest.raises(TegataError, match="this one has 0"):
        gallery.identify(face(0, 3))
    with pytest.raises(TegataError, match=r"--fmr 0\.067 "):
        open_gallery(people=range(6)).identify(face(0, 3))
    assert not fits
    assert gallery.identify(face(0, 3), fmr=0.067).person == "p0"
    with pytest.raises(TegataError, match=r"--fmr 0\.067 "):
        gallery.verify("p0", face(0, 3), fmr=0.066)


def test_one_fit_serves_everyone_until_the_people_change(open_gallery, fits):
    first, second = open_gallery(people=range(6), **FACES), open_gallery()
    assert first.verify("p1", face(1, 3), fmr=0.1) == second.verify("p1", face(1, 3), fmr=0.1)
    assert len(fits) == 1
    first.remove("p1")
    assert stored_model(first) is None
    assert second.identify(face(1, 0), fmr=0.1).person != "p1"
    assert fits[1:] == [{"p0", "p2", "p3", "p4", "p5"}]


def test_answers_depend_on_the_present_people_alone(open_gallery):
    changed = open_gallery("changed", reversed(range(6)), **FACES)
    changed.identify(face(0, 3), fmr=0.1)
    changed.remove("p5")
    fresh = open_gallery("fresh", range(5), **FACES)
    assert changed.identify(face(0, 3), fmr=0.1) == fresh.identify(face(0, 3), fmr=0.1)


def test_a_model_is_not_kept_if_someone_was_removed_during_its_fit(open_gallery, monkeypatch):
    gallery, calibrate = open_gallery(people=range(6), **FACES), learning.try_strangers
    monkeypatch.setattr(learning, "try_strangers", lambda *a: (open_gallery().remove("p1"), calibrate(*a))[1])
    gallery.identify(face(0, 3), fmr=0.1)
    assert stored_model(gallery) is None


def test_a_full_disk_stops_no_decision(open_gallery, monkeypatch):
    def refuse(*_):
        raise StoreError("full")

    gallery = open_gallery(people=range(5), **FACES)
    monkeypatch.setattr(Contents, "set_note", refuse)
    assert gallery.verify("p0", face(0, 3), fmr=0.1)


@pytest.mark.parametrize("people", [1, 5])
def test_a_folder_is_ready_to_decide_if_it_can(open_gallery, tmp_path, people):
    gallery = open_gallery(**FACES)
    assert len(gallery.enroll_folder(write_folder(tmp_path / "photos", people)).enrolled) == people
    assert (stored_model(gallery) is not None) == (people == 5)


def test_a_photo_under_a_second_name_needs_force(open_gallery):
    gallery = open_gallery(people=range(2), **FACES)
    with pytest.raises(DuplicateError, match="'p1'"):
        gallery.enroll("twin", [face(7, 0), face(1, 2)])
    assert gallery.enroll("twin", face(1, 2), force=True).added == 1
    gallery.remove("p0")
    assert gallery.enroll("renamed", face(0, 0)).added == 1


def test_a_provider_with_etc_images_gets_the_plain_answers(open_gallery, tmp_path):
    plain = write_folder(tmp_path / "plain", 5)
    for name, secret in (("etc", bytes(32)), ("other", bytes(range(32)))):
        etc.encrypt(plain, tmp_path / name, key=Key("etc", secret), for_matching=True, cropped=True)
    answers = []
    for name, options in (("plain", FACES), ("etc", {})):
        open_gallery(name, **options).enroll_folder(tmp_path / name)
        answers.append(open_gallery(name).identify(tmp_path / name / "p3" / "0.png", fmr=0.1))
    assert answers[0] == answers[1]
    assert answers[1].person == "p3"
    for name in ("plain", "other"):
        with pytest.raises(TegataError, match="cannot be compared"):
            open_gallery("etc").identify(tmp_path / name / "p3" / "0.png", fmr=0.1)


def test_evaluate_tests_the_threshold_that_a_gallery_would_learn(open_gallery, tmp_path):
    enrolled, probes = write_folder(tmp_path / "enrolled", 8), tmp_path / "probes"
    for person in range(10):
        write_image(probes / f"p{person}" / "1.png", face(person, 1))
    gallery = open_gallery(**FACES)
    gallery.enroll_folder(enrolled)
    result = evaluate(enrolled, probes=probes, scores=["open-set", "margin"], fmr=0.05, **FACES)
    decisions = [gallery.verify(f"p{person}", face(person, 1), fmr=0.05) for person in range(8)]
    assert result.threshold == decisions[0].threshold
    assert result.decisions.fnmr == sum(not each for each in decisions) / 8
    assert result.scores["margin"].threshold is None
    assert evaluate(enrolled, probes=probes, scores="open-set", **FACES).decisions is None


@pytest.mark.parametrize("fmr", [0, -1, 0.5, float("nan")])
def test_an_fmr_out_of_range_is_refused(open_gallery, fmr):
    with pytest.raises(TegataError, match="out of range"):
        open_gallery(people=[0], **FACES).verify("p0", face(0, 3), fmr=fmr)


def test_a_version_that_could_not_rebuild_leaves_no_model_for_the_other(open_gallery, monkeypatch):
    def locked(*_):
        raise StoreError("locked")

    gallery = open_gallery(people=range(5), **FACES)
    monkeypatch.setattr(learning.EigenfaceMatcher, "version", 99)
    monkeypatch.setattr("tegata.gallery.vault.rebuild", locked)
    assert gallery.verify("p0", face(0, 0), fmr=0.1)
    assert stored_model(gallery) is None
