import pytest

from agents.errors import Refusal
from swarms.findings.values import Finding
from swarms.models import Run
from swarms.tables.query import Query, group_rows, select_leads, select_results
from swarms.tables.tool import Arguments, answer


def found(swarm, **query):
    return "".join(row.target[0] for row in select_results(swarm, Query(**query)))


def test_filters(contracts):
    expected = {
        "status = failed or amount > 950": "be",
        "not amount > 950": "acde",
        "amount != 900": "b",
        "party = émile & co and renews = yes": "a",
        "signed < 2024-01-01": "b",
        "tags = über": "a",
        "target in (a.pdf, 'C.pdf')": "ac",
        "target ~ %": "",
        "amount is empty and coverage < 1": "c",
        "amount is verified": "a",
        "amount is unsupported and amount is disputed": "b",
    }
    assert {text: found(contracts, filter=text) for text in expected} == expected
    assert [lead.claim for lead in select_leads(contracts, Query("amount > 950"))] == ["Odd"]


def test_sort_search_and_group(contracts):
    assert [found(contracts, sort=sort) for sort in ("amount", "-amount", "tags")] == ["abcde", "bacde", "bacde"]
    assert [found(contracts, search=text) for text in ("ÜBER", "encrypted", "renews")] == ["a", "e", ""]
    assert group_rows(contracts, select_results(contracts), "tags") == [(None, 3), ("nda", 2), ("Über", 1)]
    assert group_rows(contracts, select_results(contracts), "renews") == [(None, 3), (False, 1), (True, 1)]


@pytest.mark.parametrize("name", ["2024", "a__b", 'say "x"', "größe 100%", "a\\b"])
def test_any_field_name(stored_swarm, name):
    rows = {"a": Finding("success", fields={name: 10}), "b": Finding("success", fields={name: 9})}
    assert found(stored_swarm([f"{name}:integer"], rows), filter=f"`{name}` > 1", sort=name) == "ba"


@pytest.mark.parametrize(("text", "says"), [("amont > 1", "mean amount"), ("amount >", "a value"), ("(" * 99, "nest")])
def test_a_wrong_filter_says_why(contracts, text, says):
    with pytest.raises(Refusal, match=says):
        found(contracts, filter=text)


def test_the_tool_is_bounded_and_sees_only_swarms_below_its_run(contracts):
    text = answer(contracts.parent_id, Arguments(), 600).text
    assert len(text) <= 600 and "call again with offset=" in text
    output = answer(contracts.parent_id, Arguments(leads=True), 5000)
    assert [output.text[passage.start : passage.end] for passage in output.passages] == ["fee of 900"]
    child = Run.objects.create(id="child", mission=contracts.mission, parent=contracts.parent)
    with pytest.raises(Refusal, match="no swarm"):
        answer(child.pk, Arguments(swarm=1), 5000)
    contracts.mission.swarms.update(parent=child)
    assert '"failed": 1' in answer(contracts.mission_id, Arguments(group="status"), 5000).text
