"""What the pages show, and what it costs to show it."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from swarms.missions import control
from swarms.models import Budget, Mission, Result, Run, StoredStep
from swarms.web import slots
from swarms.web.lists import PAGE_SIZE
from tests.support.simulator import fail
from tests.support.web import signed_in_as

pytestmark = pytest.mark.django_db(transaction=True)


def queries(client, path):
    with CaptureQueriesContext(connection) as captured:
        assert client.get(path).status_code == 200
    return len(captured)


def listed(client, query):
    return re.findall(r'id="mission-(\w+)"', client.get(f"/missions/{query}").text)


@pytest.mark.parametrize("path", ["/", "/missions/"])
def test_lists_make_no_more_queries_for_more_missions(stored_mission, admin_client, path):
    def store_some():
        stored_mission()
        control.pause(stored_mission())
        control.stop(stored_mission())

    store_some()
    few = queries(admin_client, path)
    for _ in range(4):
        store_some()

    assert queries(admin_client, path) == few


def test_a_missions_views_make_no_more_queries_for_more_agents(engine, files, admin_client):
    small, large = (engine.run(mode="map", **files(count)).get_absolute_url() for count in (21, 90))

    for view in ("", "map/1/", "agents/1/0/", "parts/figures/", "parts/waterfall/?slowest"):
        assert queries(admin_client, large + view) == queries(admin_client, small + view), view


def test_missions_are_searched_filtered_and_paged(stored_mission, admin_client):
    leases = stored_mission(1, "Read the office LEASES.")
    control.pause(leases)
    others = [stored_mission(1, "Read the invoices.").pk for _ in range(PAGE_SIZE)]

    assert listed(admin_client, "") == others[::-1]
    for query in ("?page=2", "?page=99", "?q=leases+read", f"?q={leases.pk}", "?status=paused"):
        assert listed(admin_client, query) == [leases.pk], query
    for query in ("?q=leases&status=queued", "?q=%25", "?q=%00"):
        assert listed(admin_client, query) == [], query


def test_the_overview_sorts_missions_by_what_they_need(stored_mission, admin_client):
    running, paused, asking, ended = (stored_mission() for _ in range(4))
    control.pause(paused)
    control.stop(ended)
    asking.jobs.filter(kind="map").update(for_person=True, reason="May it write?")
    Mission.objects.update(cost_usd=0.5)

    response = admin_client.get("/")

    groups = [[row.mission for row in response.context[name]] for name in ("waiting", "running", "recent")]
    assert groups == [[asking, paused], [running], [ended]]
    assert "May it write?" in response.text
    assert "$2.00" in response.text


def test_a_large_snapshot_lists_only_the_unusual_cells(stored_mission, admin_client):
    mission = stored_mission(450)
    Result.objects.filter(position=7).update(status="failed")
    Result.objects.filter(position=300).update(status="running")
    Run.objects.create(id="busy", mission=mission, result=Result.objects.get(position=300), step=2)

    snapshot = admin_client.get(f"/missions/{mission.pk}/map/1/").json()

    assert (snapshot["number"], snapshot["usual"]) == (2, "pending")
    assert {position: cell for position, *cell in snapshot["cells"]} == {7: ["failed", 0], 300: ["running", 2]}
    assert admin_client.get(f"/missions/{mission.pk}/map/1/names/2/").json()["names"][-1] == "target449"


def test_the_drawer_offers_each_attempt_at_a_target(engine, simulator, files, admin_client):
    simulator.play(fail(400, "Not today"))
    mission = engine.run(mode="map", **files(1))
    simulator.play(lambda asked: None)
    admin_client.post(f"/missions/{mission.pk}/retry/")
    assert engine.wait(mission).status == "succeeded"
    drawer = f"/missions/{mission.pk}/agents/1/0/"

    latest, first = admin_client.get(drawer).text, admin_client.get(drawer, {"run": f"{mission.pk}.1.0.1.0"}).text

    assert "Attempt 2" in latest
    assert "is worth 0 dollars" in latest
    assert ("Not today" in latest, "Not today" in first) == (False, True)


@pytest.mark.parametrize("budget", ["lots", "nan", "-1", "0"])
def test_a_bad_budget_is_refused_with_a_message(stored_mission, admin_client, budget):
    control.pause(mission := stored_mission())

    response = admin_client.post(f"/missions/{mission.pk}/resume/", {"budget_usd": budget}, follow=True)

    assert "number" in str(*response.context["messages"])
    assert (Mission.objects.get().status, Budget.objects.get().limit_usd) == ("paused", 5)


def test_only_an_ended_mission_is_deleted_and_nothing_of_it_stays(engine, files, admin_client):
    ended, paused = engine.run(mode="map", **files(5)), engine.run(mode="map", trial=True, **files(5))

    for mission in (ended, paused):
        admin_client.post(f"/missions/{mission.pk}/delete/")

    assert [budget.missions.get() for budget in Budget.objects.all()] == [paused]
    assert set(StoredStep.objects.values_list("run__mission", flat=True)) == {paused.pk}
    assert Result.objects.count() == 5


def test_features_fill_slots_for_those_who_may_use_them(stored_mission, people, admin_client, monkeypatch):
    monkeypatch.setattr(slots, "_added", [])
    slots.add(
        slots.NavItem("Back room", "web:missions", "key", count=lambda user: 4321, staff_only=True),
        slots.MissionAction("Meddle", "web:pause", opens="post"),
        slots.MissionAction("Peek", "web:mission", for_viewers=True),
        slots.MissionAction("Never", "web:mission", when=lambda mission: False),
    )
    mission = stored_mission()
    mission.shared_with.add(people["friend"])

    def offered(client):
        html = client.get(mission.get_absolute_url()).text
        return [label for label in ("Back room", "Meddle", "Peek", "Never") if label in html]

    assert offered(admin_client) == ["Back room", "Meddle", "Peek"]
    assert offered(signed_in_as(people["friend"])) == ["Peek"]
    assert ">4321<" in admin_client.get("/counts/").text


def test_a_missions_page_does_not_ask_for_the_write_lock(engine, files, admin_client):
    page = engine.run(mode="map", **files(21)).get_absolute_url()
    vars(connection.features).pop("supports_json_field", None)  # as on the new connection that each request has

    with CaptureQueriesContext(connection) as captured:
        admin_client.get(page)

    assert not [query for query in captured if query["sql"].startswith("BEGIN")]
