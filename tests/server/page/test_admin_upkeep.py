"""The admin keeps the gallery right, and neither gets stuck nor stays signed in by mistake."""

import pytest
from browsing import expect, fill_in, look, names, upload, verdict, visit

from tegata.demo.hands import draw_hand


def test_a_stranger_is_asked_about_and_a_new_hand_and_a_twin_are_named(page, door):
    visit(page, door)
    upload(page, "Enrol", "alice", draw_hand(3))
    assert verdict(page) == "Is this the same person?"
    assert "force" not in page.locator("#detail").text_content()
    look(page, "mismatch")
    page.get_by_role("button", name="Enrol anyway").click()
    assert verdict(page) == "Enrolled"
    upload(page, "Enrol", "bob", draw_hand(4, left=True))
    expect(page.locator("#detail")).to_contain_text("This is their first")
    door.gallery.enroll("twin", draw_hand(2, 1), force=True)
    upload(page, "Identify", None, draw_hand(2))
    expect(page.locator("#detail")).to_contain_text("Also matches twin")


def test_samples_are_shown_and_removed_singly_and_a_person_is_renamed(page, door):
    door.gallery.enroll("alice", draw_hand(1, 1))
    kept = door.gallery.show("alice").samples[1].id
    visit(page, door)
    page.get_by_role("button", name="2 samples of alice").click()
    pictures = page.locator("#samples img")
    expect(pictures).to_have_count(2)
    expect(pictures.first).not_to_have_js_property("naturalWidth", 0)
    look(page, "person")
    page.get_by_role("button", name="Remove sample").first.click()
    page.locator("#confirm").get_by_role("button", name="Remove").click()
    expect(pictures).to_have_count(1)
    page.get_by_label("New name").fill("Bob")
    page.get_by_role("button", name="Rename", exact=True).click()
    expect(page.locator("#dossier-error")).not_to_be_empty()
    page.get_by_label("New name").fill("Alice Smith")
    page.keyboard.press("Enter")
    expect(page.locator("li .name")).to_have_text(["Alice Smith", "bob"])
    expect(page.locator("#events-rows tr").first).to_contain_text("Renamed")
    assert [sample.id for sample in door.gallery.show("Alice Smith").samples] == [kept]


def test_names_are_sorted_searched_and_suggested_as_people_read_them(page, site):
    people = [
        "ann",
        "D\N{RIGHT SINGLE QUOTATION MARK}Angelo",
        "Émile Strauß",
        "room 9",
        "Room 10",
        "Søren",
        "Zed",
    ]
    page.route(
        "**/v1/people", lambda it: it.fulfill(json=[{"person": p, "samples": 1} for p in sorted(people)])
    )
    visit(page, site)
    expect(page.locator("li .name")).to_have_text(people)
    for text, at in ("d'angelo", 1), ("strauss\N{IDEOGRAPHIC SPACE}emile", 2), ("SOREN", 5):
        page.get_by_label("Find a name").fill(text)
        expect(page.locator("li .name")).to_have_text([people[at]])
    fill_in(page, "Verify", "roo")
    assert (
        page.evaluate("[...document.getElementById('person').list.options].map(o => o.value)") == people[3:5]
    )


def test_a_pasted_link_signs_in_and_signing_out_reaches_other_tabs(page, site):
    page.goto(site.url)
    expect(page.locator("code")).to_have_text("tegata token create --role admin")
    page.keyboard.type(f"{site.url}#token={site.admin.token}\n")
    expect(page.locator("#people")).to_be_visible()
    visit(other := page.context.new_page(), site)
    other.get_by_role("button", name="Sign out").click()
    expect(page.locator("#sign-in-error")).to_contain_text("another tab")
    page.reload()
    expect(page.locator("#sign-in")).to_be_visible()


def test_signing_out_reaches_a_discarded_tab_and_one_that_is_still_trying(page, site):
    visit(page, site)
    page.goto(f"{site.url}healthz")  # Like a discarded tab, it keeps its storage and hears nothing.
    (trying := page.context.new_page()).route("**/v1/session", lambda route: route.abort())
    trying.goto(f"{site.url}#token={site.admin.token}")
    expect(trying.locator("#sign-in-error")).not_to_be_empty()
    visit(other := page.context.new_page(), site)
    other.get_by_role("button", name="Sign out").click()
    expect(trying.locator("#sign-in-error")).to_contain_text("another tab")
    page.goto(site.url)
    expect(page.locator("#sign-in")).to_be_visible()
    visit(page, site)
    page.reload()
    expect(page.locator("#people")).to_be_visible()


@pytest.mark.parametrize("stranger", [2, 4], ids=["duplicate", "mismatch"])
def test_a_doubtful_photo_can_be_left_out(page, door, stranger):
    visit(page, door)
    upload(page, "Enrol", "carol", draw_hand(3), draw_hand(stranger, 1), draw_hand(3, 1))
    expect(page.locator("#offers button")).to_have_text(["Enrol the rest", "Enrol anyway"])
    look(page, "offers")
    page.get_by_role("button", name="Enrol the rest").click()
    expect(page.locator("#detail")).to_contain_text("2 samples added")
    assert not door.gallery.verify("carol", draw_hand(stranger, 1))


def test_a_refused_link_leaves_no_admin_behind(page, site):
    visit(page, site)
    page.goto(f"{site.url}#token=wrong")
    expect(page.locator("#sign-in-error")).to_contain_text("wrong")
    page.reload()
    expect(page.locator("#sign-in")).to_be_visible()


def test_an_enrolment_whose_answer_is_lost_is_not_called_undone(page, door):
    held = []
    page.route("**/v1/enroll", lambda route: held.append(route))
    visit(page, door)
    upload(page, "Enrol", "carol", draw_hand(3))
    expect(page.get_by_role("radio", name="Verify")).to_be_disabled()
    expect(page.locator("#count-down")).to_be_disabled()
    door.gallery.enroll("carol", draw_hand(3))
    while not held:
        page.wait_for_timeout(20)
    held[0].abort()
    assert verdict(page) == "No answer"
    expect(page.locator("#detail")).to_contain_text("may have been stored")
    expect(page.locator("li .name")).to_have_text(["alice", "bob", "carol"])


def test_advice_the_name_and_the_good_photos_are_not_lost(page, door):
    page.clock.install()
    visit(page, door)
    upload(page, "Enrol", "carol", draw_hand(3), draw_hand(3)[:270], draw_hand(3, 1))
    assert verdict(page) == "Try again"
    page.clock.fast_forward(600_000)
    page.locator("#person").dispatch_event("keydown", {"key": "Escape", "isComposing": True})
    expect(page.locator("#detail")).to_contain_text("1.png: ")
    expect(page.locator("#person")).to_have_value("carol")
    page.get_by_role("button", name="Enrol the rest").click()
    expect(page.locator("#detail")).to_contain_text("2 samples added")
    page.clock.fast_forward(600_000)
    assert verdict(page) == "Enrolled"
    assert "carol" in names(door)


def test_an_empty_gallery_opens_on_enrol_with_its_button_in_view_on_a_phone(page, start):
    page.set_viewport_size({"width": 360, "height": 560})
    visit(page, start(settings={"modality": "palm"}))
    expect(page.get_by_role("button", name="Enrol", exact=True)).to_be_in_viewport(ratio=1)
    expect(page.locator("#person")).to_be_in_viewport(ratio=1)
    assert page.evaluate("scrollY") == 0
    look(page, "empty")
