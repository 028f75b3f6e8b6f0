import pytest

from tegata._support.text import percent, printable


@pytest.mark.parametrize(
    ("rate", "text"),
    [
        (0, "0%"),
        (1e-8, "0.000001%"),
        (0.12345, "12.3%"),
        (0.9996, "99.96%"),
        (0.999992, "99.9992%"),
        (1, "100%"),
    ],
)
def test_percent_never_rounds_to_none_or_all(rate, text):
    assert percent(rate) == text


def test_printable_spells_out_only_what_cannot_be_shown():
    assert printable("手形 é\n\u202e\u200f\udcff") == r"手形 é\n\u202e\u200f\udcff"
