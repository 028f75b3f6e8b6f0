import csv

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tegata._support.text import text_cell


def read(cell):
    [[text]] = csv.reader(cell.encode().decode().splitlines())
    return text


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@A1", " =1", "'quoted", "NA", "null", "None", "nan"])
def test_formulas_and_words_for_nothing_are_guarded(text):
    assert read(text_cell(text)) == f"'{text}"


@pytest.mark.parametrize("text", ["007", "Zoë", 'a "b", c', "Nancy", "0001_l/a-1.jpg"])
def test_ordinary_names_are_kept(text):
    assert read(text_cell(text)) == text


@given(st.sets(st.text(st.sampled_from("='\"\\n\n\r\t,x\udce9"), max_size=3), max_size=60))
def test_different_names_stay_different_and_on_one_line(texts):
    assert len({read(text_cell(text)) for text in texts}) == len(texts)
