"""Enrolment with the camera, on the admin's page."""

import threading

import pytest
from browsing import expect, fill_in, gesture, look, names, verdict, visit

from tegata.access import Access
from tegata.demo.hands import draw_hand, draw_palm


def begin(page, person):
    fill_in(page, "Enrol", person)
    page.get_by_role("button", name="Enrol", exact=True).click()


def test_it_takes_the_best_frames_of_both_hands(page, door, camera):
    visit(page, door)
    begin(page, "carol")
    expect(page.locator("#advice")).to_have_text("Show your palm")
    page.get_by_role("button", name="Cancel").click()
    assert verdict(page) == "Cancelled"
    begin(page, "carol")
    camera.show(*gesture(3))
    expect(page.locator("#advice")).to_contain_text("other palm")
    look(page, "enrolling")
    camera.show(*gesture(4, left=True))  # Nobody's two palms are alike.
    assert verdict(page) == "Enrolled"
    expect(page.get_by_alt_text("The region")).to_have_count(6)
    expect(page.locator("#events-rows tr").first).to_contain_text("carol")
    look(page, "enrolled")
    assert door.gallery.verify("carol", draw_hand(3, 2))
    assert door.gallery.verify("carol", draw_hand(4, 2, left=True))


def test_one_hand_will_do_and_a_cancelled_or_duplicate_enrolment_keeps_nothing(page, door, camera):
    camera.show(gesture(1)[0])
    visit(page, door)
    fill_in(page, "Enrol", "wrong name")
    page.get_by_role("button", name="Enrol", exact=True).dblclick()
    expect(page.get_by_role("button", name="Finish with one hand")).to_be_visible()
    page.get_by_role("button", name="Cancel").click()
    assert verdict(page) == "Stopped"
    expect(page.locator("#guide")).to_be_hidden()
    begin(page, "twin")
    page.get_by_role("button", name="Finish with one hand").click()
    assert verdict(page) == "Already enrolled"
    assert names(door) == ["alice", "bob"]
    page.get_by_role("button", name="Enrol anyway").click()
    page.get_by_role("button", name="Finish with one hand").click()
    assert verdict(page) == "Enrolled"
    assert names(door) == ["alice", "bob", "twin"]


@pytest.mark.parametrize("ending", ["finish", "other hand"])
def test_an_enrolment_that_is_being_stored_is_not_called_cancelled(page, door, camera, monkeypatch, ending):
    asked, released, enroll = threading.Event(), threading.Event(), Access.enroll

    def slowly(*arguments, **options):
        asked.set()
        released.wait(60)
        return enroll(*arguments, **options)

    monkeypatch.setattr(Access, "enroll", slowly)
    camera.show(gesture(3)[0])
    visit(page, door)
    begin(page, "carol")
    expect(finish := page.get_by_role("button", name="Finish with one hand")).to_be_visible()
    finish.click() if ending == "finish" else camera.show(gesture(4, left=True)[0])
    assert asked.wait(60)
    page.locator("#shoot").dispatch_event("click")
    released.set()
    assert verdict(page) == ("Enrolled" if ending == "finish" else "Stopped")
    expect(page.locator("#detail")).to_contain_text("added" if ending == "finish" else "may have been stored")
    expect(page.locator("li .name")).to_have_text(["alice", "bob", "carol"])


def test_a_stranger_under_a_known_name_is_asked_about(page, door, camera):
    camera.show(gesture(3)[0])
    visit(page, door)
    begin(page, "bob")
    page.get_by_role("button", name="Finish with one hand").click()
    assert verdict(page) == "Is this the same person?"
    expect(page.get_by_role("button", name="Enrol anyway")).to_be_visible()
    assert not door.gallery.verify("bob", draw_hand(3))


def test_a_gallery_of_cropped_images_takes_one_photo(page, site, camera):
    camera.show(draw_palm(5).repeat(3, 0).repeat(4, 1)[..., None].repeat(3, 2))
    visit(page, site)
    page.get_by_label("Count down").uncheck()
    begin(page, "carol")
    assert verdict(page) == "Enrolled"
    expect(page.locator("#detail")).to_contain_text("1 sample added")
