import json

import pytest

from agents.errors import Refusal
from agents.steps import Extent, Passage, Reply, ToolCall, ToolMessage, UserMessage
from agents.tools.tool import Context, Rank
from agents.workspace import reading
from agents.workspace.folder import Folder
from swarms.findings.cells import read_cell
from swarms.findings.evidence import Sources
from swarms.findings.fields import parse_field, parse_fields
from swarms.findings.report import conclude, report_tool

FIELDS = parse_fields(["amount:number", "signed on:date"])
REPORT = ToolMessage("r", "report", "", final=True, data={"summary": "s", "fields": {}, "quotes": {}, "leads": []})


def read(text, line=1, blank=()):
    extent = Extent("a.txt", line, line, 4, blank)
    return ToolMessage("c", "read", text, passages=(Passage("a.txt", 0, len(text), line),), extent=extent)


@pytest.mark.parametrize(
    ("kind", "given", "stored"),
    [("number", "1,200,000", 1200000), ("number", "1.234,5", 1234.5), ("boolean", "Yes", True), ("text", "N/A", None),
     ("choice(Low,High)", "LOW", "Low"), ("date", "March 1st, 2024", "2024-03-01"), ("text", "a\0", "a\ufffd")],
)  # fmt: skip
def test_a_value_with_one_meaning_is_accepted(kind, given, stored):
    assert read_cell(parse_field(f"x:{kind}"), given) == stored


@pytest.mark.parametrize(("kind", "given"), [("number", "1,234"), ("number", "NaN"), ("date", "01/02/2024")])
def test_nothing_is_guessed(kind, given):
    with pytest.raises(Refusal):
        read_cell(parse_field(f"x:{kind}"), given)


async def test_every_problem_is_listed_and_the_rest_survives_the_lease():
    fields, leads = {"amount": 5, "signed_on": "soon"}, [{"claim": "c", "confidence": 80}]
    arguments = {"summary": "s", "fields": fields, "leads": leads}
    with pytest.raises(Refusal, match=r"(?s)signed on.*confidence"):
        await report_tool(FIELDS).run(None, arguments)
    finding = conclude([Reply(calls=(ToolCall("r", "report", json.dumps(arguments)),))], fields=FIELDS, cause="lease")
    assert (finding.status, finding.fields) == ("incomplete", {"amount": 5, "signed on": None})


@pytest.mark.parametrize(
    ("quote", "verified"),
    [('the "final" termination fee', True), ("fee is 1,200,000 or -50.5", True), ("is 1,200", False), ("fee", True),
     ("200,000", False), ("50.5", False), ("is", False), ("nation fee", False), ("-50.5 in June", False)],
)  # fmt: skip
def test_quotes(quote, verified):
    history = [read("the “ﬁnal” termi-\n"), read("nation  fee is 1,200,000 or -50.5\n", 2), read("in June", 4)]
    assert Sources(history).check(quote).verified is verified


def test_coverage_and_blank_pages():
    finding = conclude([read("a\n"), read("a\n"), read("b\n", 3, blank=(2,)), REPORT], source="a.txt")
    assert (finding.coverage, finding.status, finding.blank_pages) == (0.5, "incomplete", (2,))
    assert conclude([read("b\n", 3), REPORT], source="a.txt", span=(3, 3)).read_in_full


def test_an_unreadable_target_is_not_a_clean_miss():
    call = Reply(calls=(ToolCall("c", "fetch_url", '{"url": "https://a.example/"}'),))
    error = ToolMessage("c", "fetch_url", "Blocked", is_error=True)
    finding = conclude([UserMessage("Target: a.example"), call, error, REPORT])
    assert (finding.status, finding.cause) == ("failed", "unreadable")


async def test_a_quote_runs_across_two_real_reads(tmp_path):
    (tmp_path / "work").mkdir()
    (tmp_path / "work" / "a.txt").write_text("Title\nThe notice period is\nninety days.\nEnd\n")
    context = Context(None, Rank.MICRO, {Folder: Folder(tmp_path / "work", home=tmp_path / "home")})
    history = []
    for offset in (3, 1):
        shown = await reading.read.run(context, reading.ReadArguments("a.txt", offset=offset, limit=2))
        history.append(ToolMessage("c", "read", shown.text, passages=shown.passages, extent=shown.extent))
    evidence = Sources(history).check("period is ninety days")
    assert (evidence.verified, evidence.source, evidence.line) == (True, "a.txt", 2)
    assert not Sources(history).check("to continue").verified


def test_an_excerpt_is_cut_between_words_and_says_so():
    before, _, after = Sources([read("wording " * 50 + "(the fee) " + "wording " * 50)]).check("the fee").excerpt
    assert (before.split()[0], after.split()[-1]) == ("…wording", "wording…")
