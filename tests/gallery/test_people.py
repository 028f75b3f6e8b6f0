"""One person under one name: no silent merge, names as people read them, and show, rename and remove."""

import json
from dataclasses import asdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

import tegata
from tegata.cli import run
from tegata.demo.faces import draw_face_region
from tegata.demo.hands import draw_hand
from tegata.errors import MismatchError, TwinsError, UnknownPersonError
from tegata.gallery import Member
from tegata.gallery.names import as_read, folded
from tegata.gallery.records import NewSample
from tegata.gallery.results import Enrolment, FolderEnrolment
from tegata.images import read_photo, write_image


@pytest.fixture
def gallery(tmp_path):
    with tegata.Gallery(tmp_path / "a.db") as gallery:
        yield gallery


def test_a_person_has_one_palm_of_each_side(gallery):
    gallery.enroll("alice", draw_hand(1))
    with pytest.raises(MismatchError, match="does not match the right palm in the other photos of 'alice'"):
        gallery.enroll("alice", [draw_hand(1, 1), draw_hand(2)])
    assert gallery.enroll("alice", draw_hand(1, 1)[:, ::-1]).other_hand is None
    assert gallery.enroll("alice", draw_hand(3, left=True)).other_hand == "left"
    assert gallery.enroll("alice", draw_hand(3, 1, left=True)).other_hand is None
    with pytest.raises(MismatchError, match="left palm"):
        gallery.enroll("alice", draw_hand(4, left=True))
    assert gallery.enroll("alice", draw_hand(2), force=True).samples == 5
    assert gallery.enroll("alice", draw_hand(2, 1)).samples == 6


def test_regions_are_told_apart_by_their_lines(staff, palm):
    with pytest.raises(MismatchError, match="right palm"):
        staff.enroll("alice", palm(5))
    assert staff.enroll("alice", palm(5)[:, ::-1]).other_hand == "left"


def test_a_person_has_one_face(tmp_path):
    with tegata.Gallery(tmp_path / "a.db", modality="face", matcher="poc", cropped=True) as gallery:
        with pytest.raises(MismatchError, match="does not match the face"):
            gallery.enroll("alice", [draw_face_region(1), draw_face_region(2)])
        assert gallery.people() == []


def test_the_misfiled_photo_of_a_folder_is_the_one_named(gallery, tmp_path):
    for name, person, shot in (("ann/0", 2, 0), ("ann/1", 1, 0), ("ann/2", 1, 1), ("bob/0", 3, 0)):
        write_image(tmp_path / "in" / f"{name}.jpg", draw_hand(person, shot))
    result = gallery.enroll_folder(tmp_path / "in")
    assert [each.person for each in result.enrolled] == ["bob"]
    assert result.failed[0].reason.startswith(f"{tmp_path / 'in/ann/0.jpg'}: this does not match")


@pytest.mark.parametrize(
    ("enrolled", "typed"),
    [
        ("Ann", " ann "),
        ("D\u2019Angelo", "d'angelo"),
        ("山田\u3000花子", "山田 花子"),
        ("Jo\u2011Ann", "JO-\u200bANN"),
    ],
)
def test_names_that_read_alike_are_one_person_spelt_as_enrolled(staff, palm, enrolled, typed):
    staff.enroll(enrolled, palm(3))
    assert staff.enroll(typed, palm(3, 1)).summary() == {"person": enrolled, "samples": 2, "added": 1}
    assert staff.verify(typed, palm(3, 2))
    access = tegata.Access(staff)
    assert access.verify(access.recognise(access.create_token("terminal")[1]), typed, palm(3, 2), 1e-4)
    assert [event.person for event in staff.events(person=typed)] == [enrolled] * 3
    assert staff.remove(typed) == Member(enrolled, 2)


def test_accents_tell_names_apart_and_a_blank_is_none(staff, palm):
    assert staff.enroll("àlice", palm(3)).samples == 1
    for blank in (" ", "\u3000\u200b\n"):
        with pytest.raises(tegata.TegataError, match="blank"):
            staff.enroll(blank, palm(4))


@given(
    st.text(
        st.characters(max_codepoint=0x17F) | st.sampled_from("\u2019\u02bc\u3000\uff21\u200b花ẞΣς"),
        max_size=6,
    )
)
def test_names_that_read_alike_lie_on_one_shelf(name):
    if as_read(name) == as_read(name.swapcase()):
        assert folded(name) == folded(name.swapcase())
    assert folded(name) == folded(as_read(name))


def test_twins_and_blanks_of_an_old_gallery_stay_in_reach(staff, palm):
    twins = {name: [NewSample.of(staff.examine(palm(person)))] for name, person in (("Alice ", 3), (" ", 4))}
    with staff.vault.writing() as contents:
        contents.add(twins)
    assert [bool(staff.verify(name, palm(3, 1))) for name in ("Alice ", "alice")] == [True, False]
    with pytest.raises(TwinsError, match="could be 'Alice ' or 'alice'"):
        staff.remove("ALICE")
    staff.rename(" ", "dan")
    staff.rename("Alice ", "carol")
    assert staff.verify("ALICE", palm(1, 2))
    assert [member.person for member in staff.people()] == ["alice", "bob", "carol", "dan"]


def test_a_rename_takes_samples_events_and_counts_along_and_merges_nobody(staff, palm):
    access, before = tegata.Access(staff), staff.verify("alice", palm(1, 2))
    access.verify(access.recognise(access.create_token("admin")[1]), "alice", palm(9), 1e-4)
    with pytest.raises(tegata.TegataError, match="'bob' is enrolled already"):
        staff.rename("alice", "BOB")
    assert staff.rename("alice", "Alice") == Member("Alice", 2)
    assert staff.rename("ALICE", "Zoë") == Member("Zoë", 2)
    assert (staff.verify("zoë", palm(1, 2)), staff.identify(palm(1, 2)).person) == (before, "Zoë")
    held = staff.show("Zoë")
    assert ([event.kind for event in held.events], held.failures) == (
        ["enroll", "verify", "rename", "rename"],
        1,
    )
    with pytest.raises(UnknownPersonError):
        staff.show("alice")
    with staff.vault.reading() as contents:
        contents.check()
        assert not any(b"lice" in contents.note(name) for name in contents.state.notes)


def test_show_and_remove_one_sample_from_the_command_line(gallery, tmp_path, capsys):
    def ask(*arguments):
        status = run([*map(str, arguments), "--gallery", gallery.name])
        return status, capsys.readouterr().out

    gallery.enroll("alice", [draw_hand(1), draw_hand(2, left=True)])
    right, left = json.loads(ask("show", "alice", "--json", "--out", tmp_path / "crops")[1])["samples"]
    assert (right["side"], left["side"], len(left["landmarks"])) == ("right", "left", 21)
    crop = read_photo(tmp_path / "crops" / f"{right['id']}.png").pixels
    assert np.array_equal(crop, gallery.examine(draw_hand(1)).region.surround.pixels)
    assert left["id"] in ask("show", "alice")[1]
    assert ask("remove", "alice", "--sample", "")[0] == 2
    assert ask("remove", "alice", "--sample", left["id"]) == (0, "Removed one sample of alice\n")
    assert [gallery.identify(draw_hand(person, 1, left=person == 2)).person for person in (1, 2)] == [
        "alice",
        None,
    ]
    assert ask("remove", "alice", "--sample", right["id"]) == (0, "Removed alice and their 1 sample\n")
    assert [event.person for event in gallery.events()] == [None]


def test_other_programs_can_read_the_types_of_an_enrolment():
    enrolment = FolderEnrolment([Enrolment("alice", 2, 1, "left")], [])
    assert TypeAdapter(FolderEnrolment).validate_python(asdict(enrolment)) == enrolment
