import contextlib
import csv
import io
import re
from datetime import date, datetime

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from swarms.inputs import targets
from swarms.inputs.lists import rows as row_limits
from swarms.inputs.lists.reader import read_bytes, read_text
from swarms.inputs.targets import Pick

CLEAN = 'company,city,zip\n"Acme, Inc.",Zürich,01234\nCafé Müller,São Paulo,90210\n"Acme, Inc.",Oslo,00150\n'


def names(found):
    assert not found.question
    return [target.name for target in found.targets]


def from_csv(text, **pick):
    return read_text(text, Pick(**pick), ".csv")


def workbook(formats=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell, number_format in formats:
            sheet[cell].number_format = number_format
    book.save(stream := io.BytesIO())
    return stream.getvalue()


def test_a_row_keeps_its_other_cells_and_duplicates_keep_their_rows():
    found = from_csv(CLEAN)
    assert names(found) == ["Acme, Inc.", "Café Müller", "Acme, Inc."]
    assert found.targets[0].cells == {"city": "Zürich", "zip": "01234"}
    assert names(from_csv(CLEAN, column=" ZIP")) == names(from_csv(CLEAN, column="3")) == ["01234", "90210", "00150"]


SAVED = {
    "bom and crlf": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "unicode text": CLEAN.replace(",", "\t").replace("\t ", ", ").encode("utf-16"),
    "semicolons": CLEAN.replace(",", ";").replace("; ", ", ").replace('"', "").encode(),
    "excel's hint": ("sep=,\n" + CLEAN).encode(),
    "title rows": ("Suppliers,,\nExported:,2024-01-01,\n,,\n" + CLEAN).encode(),
    "spaces": CLEAN.replace(",", ", ").encode().replace(b",  ", b", "),
    "total and blank rows": (CLEAN + ",,\n\nTotal,,3\n").encode(),
    "headings again": (CLEAN + "company,city,zip\n").encode(),
    "from a chat": f"```csv\n{CLEAN}```\n".encode(),
}


@pytest.mark.parametrize("column", ["", "company"])
@pytest.mark.parametrize("way", SAVED)
def test_a_file_as_people_save_it_gives_the_same_targets(way, column):
    assert read_bytes(SAVED[way], ".csv", Pick(column)).targets == from_csv(CLEAN).targets


@pytest.mark.parametrize(
    ("text", "pick", "expected"),
    [
        ("company\nAcme, Inc.\nFoo, Ltd.\n", {}, ["Acme, Inc.", "Foo, Ltd."]),
        ("company\nAcme,Inc.\nGlobex\nInitech\n", {}, ["Acme,Inc.", "Globex", "Initech"]),
        ("Lieferant\nAcme, Inc.\nFoo, Ltd.\n", {"column": "Lieferant"}, ["Acme, Inc.", "Foo, Ltd."]),
        ("Smith, John\nDoe, Jane\n", {"header_row": 0}, ["Smith, John", "Doe, Jane"]),
        ("a.example,Acme\nb.example,Globex\n", {}, ["a.example", "b.example"]),
        ("007\n008\n", {}, ["007", "008"]),
        ("Kunde,Umsatz\nAcme,5\nGlobex,7\n", {}, ["Acme", "Globex"]),
        ("id,founded,company\n1,2001-03-04,Acme\n", {}, ["Acme"]),
        ("website,company\na.example,Acme\n", {}, ["Acme"]),
        ("company,file\nAcme,a.pdf\n", {}, ["a.pdf"]),
        ("note,name\nLate,17\n", {}, ["17"]),
        ("file,company\n17,Acme\n", {}, ["Acme"]),
        ("company,country\nShell,UK\nTotal,France\n", {}, ["Shell", "Total"]),
    ],
)
def test_tables_that_are_easy_to_misread(text, pick, expected):
    assert names(from_csv(text, **pick)) == expected


@pytest.mark.parametrize(
    ("text", "pick", "cause"),
    [
        ("Acme\nGlobex\nTarget\n", {}, "could be headings or the first target"),
        ("Acme,Paris\nGlobex,Oslo\n", {}, "could be headings or the first target"),
        ("Firma,2023,2024\nAcme,1,2\n", {}, "could be headings or the first target"),
        ("company,city\nAcme, Inc.,Paris\nGlobex,Oslo\n", {}, "Row 2, .* more cells than there are headings"),
        (CLEAN, {"column": "firm"}, "company, city, zip"),
    ],
)
def test_doubt_is_a_question_and_gives_no_targets(text, pick, cause):
    found = from_csv(text, **pick)
    assert not found.targets
    assert re.search(cause, found.question)


@pytest.mark.parametrize(
    ("data", "suffix", "cause"),
    [
        (b'name,city\n"Acme,Paris\nGlobex,Oslo\n', ".csv", "Row 2 has a stray or unclosed quote"),
        (b"id\n1.23457E+15\n", ".csv", "rounded a long number"),
        (b'{"a": 1}\n{"a": \n', ".jsonl", "Line 2 is not JSON"),
        (b'{"old": ["a"], "new": ["b"]}', ".json", "one object, with 2 arrays"),
        (CLEAN.encode("cp1252"), ".csv", "not UTF-8 text: line 2"),
        (b"name\nAcme\n", ".xlsx", "no XLSX file"),
        (b"%PDF-1.4", ".pdf", "cannot be listed in a .pdf"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(data, suffix, cause):
    with pytest.raises(Refusal, match=cause):
        read_bytes(data, suffix, Pick())


def test_what_is_left_out_is_listed():
    found = from_csv("Report\nname,city\n,Paris\nAcme,Oslo\n")
    assert found.skipped == [("Row 1: Report", "above the headings"), ("Row 3: Paris", "nothing in “name”")]


def test_pasted_lines_are_taken_whole_and_pasted_cells_as_a_table():
    assert names(read_text("name\n  Acme, Inc.\r\n\n#tag\n", Pick())) == ["name", "Acme, Inc.", "#tag"]
    assert read_text("name\tcity\nAcme\tOslo", Pick()).targets[0].cells == {"city": "Oslo"}


def test_workbook_cells_read_as_they_were_shown():
    rows = [
        ["Suppliers"],
        [],
        ["id", "zip", "since", "seen", "share"],
        [12345678901.0, 1234, date(2020, 1, 2), datetime(2020, 1, 2, 3, 4), 0.07],
    ]
    (target,) = read_bytes(workbook([("B4", "00000"), ("E4", "0%")], A=rows), ".xlsx", Pick("id")).targets
    assert target.name == "12345678901"
    assert target.cells == {"zip": "01234", "since": "2020-01-02", "seen": "2020-01-02 03:04:00", "share": "7%"}


def test_of_several_sheets_one_is_chosen_only_on_evidence():
    data = workbook(Old=[["name", "city"], ["Acme", "Oslo"]], New=[["name", "url"], ["Globex", "g.example"]])
    assert "Old, New" in read_bytes(data, ".xlsx", Pick("name")).question
    assert names(read_bytes(data, ".xlsx", Pick(sheet="new"))) == ["Globex"]
    by_column = read_bytes(data, ".xlsx", Pick("url"))
    assert (names(by_column), by_column.skipped[0].what) == (["g.example"], "Sheet Old")


def test_records_may_differ_in_their_keys():
    text = '{"n": 12345678901234567890, "name": "Acme"}\n\n{"name": "Globex", "tags": ["a"], "n": NaN}\n'
    found = read_text(text, Pick(), ".jsonl")
    assert names(found) == ["Acme", "Globex"]
    assert [t.cells for t in found.targets] == [{"n": "12345678901234567890", "tags": ""}, {"n": "", "tags": '["a"]'}]


@pytest.mark.parametrize(
    "text",
    ['["a", "b"]', '{"count": 2, "items": ["a", "b"]}', '{\n "items": [\n  {"name": "a"}, {"name": "b"}]}', '"a"\n"b"'],
)
def test_json_holds_an_array_however_it_is_wrapped(text):
    assert names(read_text(text, Pick(), ".json")) == ["a", "b"]


def test_short_rows_count_at_the_width_that_they_are_filled_to(monkeypatch):
    monkeypatch.setattr(row_limits, "MAX_CELLS", 50)
    with pytest.raises(Refusal, match="more than 50 cells"):
        from_csv("name,b,c,d,e,f,g,h,i,j\n" + "Acme\n" * 10)


def test_too_many_targets_are_refused(monkeypatch):
    monkeypatch.setattr(targets, "MAX_TARGETS", 2)
    with pytest.raises(Refusal, match="more than 2 targets"):
        read_text("a\nb\nc", Pick())


cells = st.text('ab1é ,;|"', min_size=1, max_size=8).map(str.strip).filter(bool)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(cells, cells), min_size=1, max_size=6), st.sampled_from(",;\t"))
def test_whatever_a_csv_writer_wrote_is_read_back(rows, separator):
    csv.writer(stream := io.StringIO(), delimiter=separator).writerows([("name", "note"), *rows])
    assert [(target.name, target.cells["note"]) for target in from_csv(stream.getvalue()).targets] == rows


@settings(derandomize=True, deadline=None)
@given(
    st.text('name1,;\t"\n{}[]: ', max_size=40),
    st.sampled_from([".csv", ".jsonl", ".txt"]),
    st.none() | st.integers(0, 2),
)
def test_any_text_gives_targets_or_a_refusal(text, suffix, header_row):
    with contextlib.suppress(Refusal):
        assert all(target.name for target in read_text(text, Pick(header_row=header_row), suffix).targets)
