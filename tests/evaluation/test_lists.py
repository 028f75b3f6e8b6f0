"""What a list may hold in place of paths."""

import io

import pytest

from tegata import TegataError, evaluate, template
from tegata.demo.hands import draw_hand, draw_palm
from tegata.errors import TemplateError
from tegata.images import encode_image

SHOTS = [(1, 0), (1, 1), (2, 0), (2, 1), (2, 1)]
LABELS = [person for person, _ in SHOTS]


@pytest.mark.parametrize(
    ("draw", "options"), [(draw_hand, {}), (draw_palm, {"cropped": True, "matcher": "sift", "ransac": True})]
)
def test_templates_bring_their_options_and_give_the_figures_of_their_photos(draw, options, tmp_path):
    photos = [draw(*shot) for shot in SHOTS]
    mixed = [photos[0], *(template(photo, **options) for photo in photos[1:])]
    expected = evaluate(photos, LABELS, **options)
    result = evaluate(mixed, LABELS, report=tmp_path / "report.html", thumbnails=True)
    assert (result.settings, result.scores) == (expected.settings, expected.scores)
    assert result.details.worst_impostor == expected.details.worst_impostor
    assert [[str(copy.path) for copy in group] for group in result.details.duplicates] == [
        ["photos[3]", "photos[4]"]
    ]
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.count("<img") == page.count('<div class="photo">') > 0


def test_templates_are_for_the_first_matcher_and_serve_any_beside_it():
    photos = [draw_palm(*shot) for shot in SHOTS]
    stored, both = [template(photo, cropped=True) for photo in photos], ["poc", "sift"]
    expected = evaluate(photos, LABELS, matcher=both, cropped=True)
    assert evaluate(stored, LABELS, matcher=both).scores == expected.scores
    with pytest.raises(TemplateError, match=r"photos\[0\].*--matcher poc.*not with.*--matcher sift"):
        evaluate(stored, LABELS, matcher="sift")


def test_the_report_does_not_promise_to_find_all_copies_among_templates(tmp_path):
    stored = [template(draw_palm(*shot), cropped=True) for shot in SHOTS[:4]]
    evaluate(stored, LABELS[:4], report=tmp_path / "report.html")
    assert "exact copy" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_an_open_file_is_read_from_its_start():
    files = [io.BytesIO(encode_image(draw_palm(*shot))) for shot in SHOTS]
    for file in files:
        file.read()
    assert evaluate(files, LABELS, cropped=True).failed == ()


def test_a_gap_in_a_list_is_named():
    with pytest.raises(TegataError, match=r"photos\[1\] is None"):
        evaluate(["1.png", None], [1, 2])
