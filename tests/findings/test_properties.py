"""However a value or a quote is written, it is read rightly or refused."""

import json
import textwrap
from contextlib import suppress

from hypothesis import given, settings
from hypothesis import strategies as st

from agents.errors import Refusal
from agents.tools.schema import decode_arguments
from swarms.findings.cells import read_cell
from swarms.findings.fields import parse_field, parse_fields
from swarms.findings.form import Form
from swarms.findings.quotes import Haystack

seeded = settings(derandomize=True, deadline=None, max_examples=200)
FIELDS = parse_fields(["a:text", "b:number", "c:integer", "d:boolean", "e:date", "f:choice(x,1)", "g:list"])
WORDS = st.lists(st.text("abefilé0123", min_size=3, max_size=9), min_size=1, max_size=60)
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text("0123.,-e$ /x²٣", max_size=11),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from([*"abcdefg", "claim"]), inner),
    max_leaves=8,
)


@seeded
@given(st.integers(-(10**12), 10**12), st.integers(0, 3), st.sampled_from([",.", ".,", " ,", "'.", " ."]))
def test_a_number_in_any_notation_is_right_or_refused(digits, places, marks):
    number = digits / 10**places
    written = f"{number:,.{places}f}".translate(str.maketrans(",.", marks))
    try:
        assert read_cell(parse_field("x:number"), written) == number
    except Refusal:
        assert len(written.lstrip("-")) <= 7, "only one mark before three digits has two readings"


@seeded
@given(
    st.dates(), st.sampled_from(["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%B %d, %Y", "%d %b %Y", "%d/%m/%y"])
)
def test_a_date_in_any_notation_is_right_or_refused(day, layout):
    with suppress(Refusal):
        assert read_cell(parse_field("x:date"), day.strftime(layout)) == day.isoformat()


@seeded
@given(st.dictionaries(st.sampled_from(["summary", "fields", "quotes", "leads", "b"]), JSON))
def test_any_report_is_checked_and_what_is_kept_is_valid(arguments):
    report, _ = Form(FIELDS).check(arguments)
    assert {field.name: read_cell(field, report["fields"][field.name]) for field in FIELDS} == report["fields"]


def test_one_item_for_a_list_keeps_its_spelling():
    form = Form(FIELDS)
    report, _ = form.check(decode_arguments(json.dumps({"fields": {"g": "1.10"}}), form.schema()))
    assert report["fields"]["g"] == ["1.10"]


@seeded
@given(WORDS, st.integers(10, 80), st.data())
def test_whole_words_are_found_however_they_were_set(words, width, data):
    start = data.draw(st.integers(0, len(words) - 1))
    quote = " ".join(words[start : start + data.draw(st.integers(1, 8))])
    text = textwrap.fill(" ".join(words), width).replace("fi", "ﬁ")
    found = Haystack(text).find(quote)
    assert found
    assert " ".join(text[slice(*found)].replace("ﬁ", "fi").split()) == quote


@seeded
@given(WORDS, st.data())
def test_a_quote_with_one_character_changed_is_found_only_if_it_occurs(words, data):
    text = " ".join(words)
    at = data.draw(st.integers(0, len(text) - 1))
    quote = (text[:at] + data.draw(st.sampled_from(["", "7", " ", "a"])) + text[at + 1 :]).split()
    if Haystack(text).find(" ".join(quote)):
        assert f" {' '.join(quote)} " in f" {text} "
