"""Workbooks, as two independent readers see them."""

import io
from datetime import date, datetime
from itertools import count, islice

import openpyxl
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from python_calamine import CalamineWorkbook

from agents.errors import Refusal
from swarms.tables.export import write_export
from swarms.tables.sheets import Sheet
from swarms.tables.workbook import MAX_CELL, MAX_COLUMNS, workbook


def read_back(*sheets):
    book = CalamineWorkbook.from_filelike(io.BytesIO(b"".join(workbook(*sheets))))
    return {name: book.get_sheet_by_name(name, load_merged_cells=False).to_python() for name in book.sheet_names}


def test_an_export_has_typed_cells_literal_text_and_its_leads(contracts, tmp_path):
    write_export(contracts, tmp_path / "out.xlsx")
    book = openpyxl.load_workbook(tmp_path / "out.xlsx")
    header, *rows = book["Results"]
    row = {title.value: cell for title, cell in zip(header, rows[1], strict=True)}
    values = [row[name].value for name in ("amount", "renews", "signed", "party", "summary", "error")]
    assert values == [1000.5, False, datetime(2023, 1, 31), "=1+1", "<r><b>bold</b></r>", None]
    assert (row["party"].data_type, row["renews"].data_type, row["signed"].number_format) == ("s", "b", "yyyy-mm-dd")
    assert (header[0].font.b, row["amount check"].fill.fgColor.rgb) == (True, "FFFDF4E0")
    assert book["Results"].freeze_panes == "C2"
    assert [lead[2:4] for lead in book["Leads"].values] == [("claim", "confidence"), ("High fee", 0.9), ("Odd", 0.4)]


cells = (
    st.text(st.characters(codec="utf-8", exclude_characters="\ufffe\uffff"), min_size=1)
    | st.integers(-(2**53), 2**53)
    | st.floats(allow_nan=False, allow_infinity=False)
    | st.booleans()
    | st.dates(date(1900, 3, 1))
)


@settings(derandomize=True, deadline=None)
@given(st.lists(cells, min_size=1, max_size=30))
@example([0, False, " a\r\nb\t", "\x01", "_x0041_x0042_", "_x0041\x01", "]]>&amp;", "007"] * 100)
def test_any_cell_comes_back_as_it_was(row):
    header = [f"<{number}>" for number in range(len(row))]
    assert read_back(Sheet("A", header, [row])) == {"A": [header, row]}


def test_what_excel_cannot_hold_is_cut_made_text_or_refused():
    row = ["a" * MAX_CELL, "a" * (MAX_CELL + 1), "a" + "😀" * MAX_CELL, date(1900, 2, 28), "\uffff"]
    cut = ["a" * (MAX_CELL - 1) + "…", "a" + "😀" * (MAX_CELL // 2 - 1) + "…"]
    assert read_back(Sheet("A", list("abcde"), [row]))["A"][1][:4] == [row[0], *cut, "1900-02-28"]
    with pytest.raises(Refusal, match="CSV"):
        workbook(Sheet("A", ["a"] * (MAX_COLUMNS + 1), []))


@pytest.mark.parametrize(("limit", "value"), [("MAX_ROWS", 3), ("MAX_SHEET_BYTES", 60)])
def test_rows_past_a_full_sheet_go_on_in_the_next(monkeypatch, limit, value):
    monkeypatch.setattr(f"swarms.tables.workbook.{limit}", value)
    sheets = Sheet("A", ["n"], [[1], [2], [3], [4], [5]]), Sheet("B", ["n"], [[6], [7]]), Sheet("C", ["n"], [])
    found = {name: [cell for (cell,) in rows] for name, rows in read_back(*sheets).items()}
    assert found == {"A": ["n", 1, 2], "A 2": ["n", 3, 4], "A 3": ["n", 5], "B": ["n", 6, 7], "C": ["n"]}


def test_rows_are_sent_before_the_last_is_read():
    endless = Sheet("A", ["n"], ([number] for number in count()))
    assert len(b"".join(islice(workbook(endless), 20_000))) > 50_000
