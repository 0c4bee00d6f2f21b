import pytest

from agents.errors import Refusal
from swarms.findings.values import Finding
from swarms.models import Run
from swarms.tables.query import Query, find_page, group_rows, select_leads, select_results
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


def test_a_search_looks_in_input_cells_and_not_in_their_names(contracts):
    assert [found(contracts, search=text) for text in ("ada", "owner")] == ["abcde", ""]


def test_only_a_field_that_a_built_in_column_hides_is_hinted_at(stored_swarm):
    swarm = stored_swarm(["status", "signed:date"], {})
    with pytest.raises(Refusal, match=r"write fields\.status"):
        found(swarm, filter="status = signed")
    with pytest.raises(Refusal, match=r"YYYY-MM-DD\.$"):
        found(swarm, filter="signed = soon")


def test_sort_search_and_group(contracts):
    assert [found(contracts, sort=sort) for sort in ("amount", "-amount", "tags")] == ["abcde", "bacde", "bacde"]
    assert [found(contracts, search=text) for text in ("ÜBER", "encrypted", "renews")] == ["a", "e", ""]
    assert [found(contracts, search=text) for text in ("000.5", "90", "-5", "0, ")] == ["b", "a", "abcde", ""]
    assert group_rows(contracts, select_results(contracts), "tags") == (5, {None: 3, "nda": 2, "Über": 1})


@pytest.mark.parametrize(
    ("asked", "lines"),
    [
        ({"group": "renews"}, ["5 rows", "(empty): 3", "no: 1", "yes: 1"]),
        ({"group": "amount", "offset": 1}, ["5 rows", "900: 1", "1000.5: 1"]),
        ({"group": "tags", "leads": True, "filter": "confidence > 0.5"}, ["1 leads", '"nda": 1', '"Über": 1']),
    ],
)
def test_groups_come_commonest_first(contracts, asked, lines):
    heading, *groups = answer(contracts.parent_id, Arguments(**asked), 5000).text.splitlines()
    assert f" {lines[0]} match" in heading and groups == lines[1:]


@pytest.mark.parametrize("leads", [False, True])
@pytest.mark.parametrize("sort", ["", "-amount", "party", "tags", "-target", "renews", "-row", "confidence"])
def test_a_page_is_a_slice_of_the_whole_with_its_count(contracts, sort, leads):
    for query in (Query(sort=sort), Query("row != 3", sort=sort), Query("amount > 1", ".pdf", sort), Query("row = 9")):
        whole = list((select_leads if leads else select_results)(contracts, query))
        for window in (slice(0, 1), slice(1, 4), slice(10**30, 10**30 + 5)):
            assert find_page(contracts, query, window, leads=leads) == (len(whole), whole[window])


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


@pytest.mark.parametrize("column", ["tags", "party", "target"])
def test_a_filter_takes_400_values_and_refuses_more(contracts, column):
    query = Query(f"{column} not in ({'é,' * 399}é)", ".pdf", "tags")
    assert find_page(contracts, query, slice(0, 1), leads=True)[0] == 2
    with pytest.raises(Refusal, match="400 values"):
        found(contracts, filter=f"{query.filter} or row = 1")
