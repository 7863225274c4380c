import csv
import io
import itertools
import unicodedata

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from service.spreadsheets import Column, Kind, read_table, write_csv

tricky_text = st.text("=+-@＝＋－＠'\";,\t\n\r \u00a0a1", max_size=8)


def written(rows):
    return b"".join(write_csv(rows))


def is_a_note(text):
    """A later line with a whole row's commas is taken for the work of stray quotes."""
    return bool(text) and all(line.count(",") != 3 for line in text.split("\n")[1:])


def test_numbers_stay_numbers_and_text_stays_text():
    assert written([["Zoë", -3, 1.5, "-3", "=1+1", "a;@b", "\tx", None, True, -1e999]]) == (
        "\ufeffZoë,-3,1.5,'-3,'=1+1,a;'@b,'\tx,,yes,'-inf\r\n".encode()
    )


@settings(deadline=None, max_examples=300)
@given(st.lists(tricky_text, min_size=1, max_size=3))
@example(["x", 'a;"=1'])
@example(["x", "a\n =1"])
def test_no_text_begins_like_a_formula_whichever_separator_opens_it(cells):
    text = written([cells]).decode("utf-8-sig")
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(text, newline=""), delimiter=separator):
            for cell in row:
                assert not unicodedata.normalize("NFKC", cell).lstrip().startswith(tuple("=+-@"))


def test_a_negative_number_does_not_turn_its_line_into_a_formula():
    assert written([[-3, "x"]]).decode("utf-8-sig") == " -3,x\r\n"


@pytest.mark.parametrize("gear", [("rope", "-1 sword", "+1 bow"), ("sword, long",)])
def test_a_list_is_read_back(gear):
    assert read_table(written([["gear"], [gear]]), [Column("gear", Kind.LIST)]).sound_rows()[
        0
    ].values == {"gear": gear}


@settings(deadline=None, max_examples=200)
@given(
    st.integers(-(10**9), 10**9),
    st.floats(-1e9, 1e9) | st.just(1.125),
    st.booleans(),
    st.text("=+-@＝'\";,\t\n aë1", max_size=10).map(str.strip).filter(is_a_note),
)
@example(0, 0.0, False, "1\n1,")
def test_what_is_written_is_read_back(hp, weight, hidden, note):
    row = {"hp": hp, "weight": weight, "hidden": hidden, "note": note}
    kinds = (Kind.INTEGER, Kind.DECIMAL, Kind.YES_NO, Kind.TEXT)
    columns = [Column(name, kind) for name, kind in zip(row, kinds, strict=True)]
    data = written([list(row), list(row.values())])
    assert [found.values for found in read_table(data, columns).sound_rows()] == [row]


def test_rows_are_written_as_they_come():
    endless = ([number] for number in itertools.count())
    assert b"".join(itertools.islice(write_csv(endless), 2)).startswith(b"\xef\xbb\xbf0\r\n1\r\n")
