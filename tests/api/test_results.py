import json

import pytest

from swarms.missions.summary import stream_mission


@pytest.fixture
def get(api_as, admin_user, contracts):
    client = api_as(admin_user)
    return lambda path, **params: client.get(f"/missions/{contracts.mission_id}/swarms/1/{path}", params=params)


def test_rows_are_those_of_json_output(get, contracts):
    printed = json.loads(b"".join(stream_mission(contracts.mission)))
    assert get("results").json() == {"count": 5, "items": printed["swarms"][0]["results"]}


def test_filter_sort_search_and_page(get):
    page = get("results", filter="amount > 1", sort="-amount", offset=1, limit=1).json()
    assert (page["count"], [row["target"] for row in page["items"]]) == (2, ["a.pdf"])
    assert get("results", search="ÉMILE").json()["count"] == 1
    assert get("results", offset=10**9).json() == {"count": 5, "items": []}
    (lead,) = get("leads", filter="verified = true").json()["items"]
    assert (lead["target"], lead["claim"], lead["evidence"][0]["page"]) == ("a.pdf", "High fee", 2)
    assert json.loads(get("export.jsonl", filter="status = failed").text)["target"] == "e.pdf"
    assert "Did you mean amount?" in get("results", sort="amont").json()["error"]
