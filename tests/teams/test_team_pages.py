import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from swarms.approvals.deciding import decide
from swarms.missions import control
from swarms.models import Mission
from swarms.teams.builder import proposals_of
from swarms.teams.library import save_team
from swarms.teams.models import SavedTeam
from tests.support.browser import assert_accessible
from tests.support.simulator import call
from tests.support.teams import finish, task, team_files, team_of, write_team
from tests.support.web import signed_in_as


def design(owner="reviewer", title="Contract <b>check</b>"):
    steps = [
        {"name": "read_terms", "owner": owner, "instructions": "Read them.", "done_when": "They are read."},
        {
            "name": "sum_up",
            "owner": "general",
            "instructions": "Sum up.",
            "done_when": "Done.",
            "depends_on": ["read_terms"],
        },
    ]
    return call("propose_team", title=title, objective="Check contracts.", lead="general", steps=steps)


def test_a_team_is_proposed_mended_reviewed_saved_and_run(crew, simulator, page):
    simulator.play(design(owner="lawyer"), design())
    page.goto("/teams/")
    assert_accessible(page)
    page.get_by_role("link", name="Build a team").click()
    page.get_by_label("Goal").fill("Check our contracts.")
    assert_accessible(page)
    page.get_by_role("button", name="Propose a team").click()
    page.get_by_role("link", name="Review, then run or save").click()

    expect(page.get_by_role("heading", level=1)).to_have_text("Contract <b>check</b>")
    assert "needs lawyer, but no head" in simulator.requests[1].tool_results[0]
    assert "- reviewer: Checks code" in simulator.requests[0].system
    assert Mission.objects.count() == 1
    assert_accessible(page)
    page.get_by_label("Name").fill("checkers")
    page.get_by_role("button", name="Save the team").click()
    expect(page).to_have_url(re.compile("/teams/named/checkers/"))

    simulator.play(crew.model)
    page.get_by_role("button", name="Run the team").click()
    expect(page.locator('.team-graph [data-status="done"]')).to_have_count(2)
    expect(page.locator("#answer")).to_contain_text("Output of sum_up.")


def test_the_graph_is_live_and_its_steps_open(crew, page, admin_user):
    team = team_of(task("plan", sign_off=True), task("look", swarm={"list": True}))
    mission = crew.start(team, targets=["x", "y"], owner=admin_user)
    page.goto(mission.get_absolute_url())
    expect(page.locator("#node-1")).to_have_attribute("data-status", "waiting")
    expect(page.locator("#node-2")).to_have_attribute("data-status", "pending")
    assert_accessible(page)
    decide(crew.question(mission), admin_user, "approve")
    expect(page.locator("#node-3")).to_have_attribute("data-status", "done")

    page.locator("#node-1").click()
    expect(page.locator("#drawer")).to_contain_text("Output of plan.")
    page.keyboard.press("Escape")
    page.locator("#node-2").click()
    expect(page).to_have_url(re.compile(r"swarm=1#results"))


def test_a_halted_team_says_why_and_is_retried_from_its_page(crew, page):
    crew.parts = {"b": finish("No <i>disk</i>.", outcome="failed")}
    page.goto(crew.run(team_of(task("a"), task("b"))).get_absolute_url())
    expect(page.locator(".team-errors")).to_contain_text("No <i>disk</i>.")
    crew.parts = {}
    page.get_by_role("button", name="Retry 1 failed").click()
    expect(page.locator("#node-2")).to_have_attribute("data-status", "done")


def test_a_team_runs_on_uploaded_files(crew, people):
    save_team("mine", team_files(task("look", swarm={"glob": "*.txt"})), people["owner"])
    sent = {"goal": "Go.", "files": [SimpleUploadedFile(name, b"Text") for name in ("a.txt", "b.txt")]}
    signed_in_as(people["owner"]).post("/teams/named/mine/", sent)
    results = crew.engine.wait(Mission.objects.get()).swarms.get().results
    assert [row.target for row in results.all()] == ["a.txt", "b.txt"]


def test_a_follow_up_brings_a_new_proposal_and_the_reviewed_one_still_runs(crew, simulator, people):
    simulator.play(design(title="First"), design(title="Second"))
    client = signed_in_as(people["owner"])
    client.post("/teams/build/", {"goal": "Check them."})
    mission = crew.engine.wait(Mission.objects.get())
    control.steer(mission, "Rename it.")
    first, _ = proposals_of(crew.engine.wait(mission))
    assert "Proposed: Second" in client.get(f"/missions/{mission.pk}/proposal/").text

    simulator.play(crew.model)
    address = f"/teams/proposed/{mission.pk}/{first}/"
    assert signed_in_as(people["stranger"]).post(address, {"goal": "Go."}).status_code == 404
    client.post(address, {"goal": "Go."})
    assert Mission.objects.get(mode="team").lineup.team.title == "First"


def test_a_saved_team_is_its_owners(crew, people):
    save_team("mine", team_files(task("a")), people["owner"])
    owner, stranger = signed_in_as(people["owner"]), signed_in_as(people["stranger"])
    assert "The Crew" in owner.get("/teams/").text and "The Crew" not in stranger.get("/teams/").text
    stranger.post("/teams/named/mine/", {"goal": "Go."})
    refused = owner.post("/teams/named/mine/", {"goal": "Keep my words.", "workspace": "secret"}).text
    assert "no workspace called" in refused and "Keep my words." in refused
    assert not Mission.objects.exists()
    assert stranger.post("/teams/named/mine/delete/").status_code == 404
    owner.post("/teams/named/mine/delete/")
    assert not SavedTeam.objects.exists()


def test_the_panel_makes_as_many_queries_for_any_team(crew, people):
    client, counts = signed_in_as(people["owner"]), set()
    for size in (1, 4):
        tasks = [task(f"s{n}", **({"swarm": {"list": True}} if n % 2 else {})) for n in range(2 * size)]
        mission = crew.run(team_of(*tasks), targets=["x"], owner=people["owner"])
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/missions/{mission.pk}/team/").text.count('data-status="done"') == 2 * size + 1
        counts.add(len(queries))
    assert len(counts) == 1
    assert signed_in_as(people["stranger"]).get(f"/missions/{mission.pk}/team/").status_code == 404


def test_the_command_lists_and_runs(crew, settings, tmp_path, capfd):
    settings.HYDRA_PROJECT = tmp_path
    write_team(tmp_path / "teams/crew", team_files(task("a")))
    write_team(tmp_path / "teams/wrong", team_files(task("a", "nobody")))
    call_command("team", "list", "--json")
    listed = json.loads(capfd.readouterr().out)
    assert [(each["name"], bool(each["problem"])) for each in listed] == [("crew", False), ("wrong", True)]

    with pytest.raises(SystemExit):
        call_command("team", "run", "wrong", "Go.", "--json")
    assert "not a member" in json.loads(capfd.readouterr().out)["error"]
    call_command("team", "run", "crew", "Go.", "--any-site", "--json", "--workspace", str(tmp_path))
    assert json.loads(capfd.readouterr().out)["answer"] == "Output of a."
    assert Mission.objects.get().options == {"web": {"any_site": True}}


def test_a_saved_team_that_another_has_shadowed_can_be_deleted(admin_client, settings, tmp_path):
    settings.HYDRA_HOME = tmp_path
    write_team(tmp_path / "teams/crew", team_files(task("a")))
    SavedTeam.objects.create(name="crew", files=team_files(task("b")))

    assert 'action="/teams/named/crew/delete/"' in admin_client.get("/teams/").text
    assert "Cannot run" not in admin_client.post("/teams/named/crew/delete/", follow=True).text
