import asyncio
import json

import pytest

from agents.errors import Refusal
from agents.models import HeadEdit
from swarms.approvals.deciding import decide
from swarms.models import Mission
from swarms.packages.catalogue import catalogue
from swarms.teams import briefing
from swarms.teams.library import find_entry
from tests.support.simulator import call, say
from tests.support.teams import finish, states, task, team_of


def in_turn(*answers):
    return lambda asked: answers[min(asked.step, len(answers) - 1)]


def test_from_a_registry_listing_to_a_result_that_meets_its_contract(crew, tao_registry, tmp_path, admin_user):
    assert "log-care-team" in [offer.name for offer in catalogue()[0]]
    tao_registry.install("log-care-team")
    (tmp_path / "app.txt").write_text("A very long log.\n")
    report = {"status": "COMPLETE", "logs_seen": 1, "shortened": ["app.txt"]}
    crew.parts = {
        "survey_logs": in_turn(call("read", path="app.txt"), finish("app.txt is too long.")),
        "shorten_logs": in_turn(call("write", path="app.txt", content="Short.\n"), finish("Shortened app.txt.")),
        "write_report": in_turn(finish(result=report | {"logs_seen": -1}), finish(result=report)),
    }
    mission = crew.start(find_entry("log-care-team", None).load(), folder=tmp_path)
    decide(crew.question(mission), admin_user, "approve")

    assert crew.engine.wait(mission).status == "succeeded"
    assert json.loads(mission.answer) == report
    assert (tmp_path / "app.txt").read_text() == "Short.\n"
    survey, last = crew.asked("survey_logs")[0], crew.asked("write_report")[-1]
    assert "write" not in survey.tools and "result" not in survey.schemas["finish_step"]["properties"]
    assert "You are the Log Care Team" in survey.system
    assert "result.logs_seen: -1 is less than the minimum of 0" in last.tool_results[0]
    assert "app.txt is too long." in last.text and "Shortened app.txt." in last.text
    assert "A very long log" not in last.text


@pytest.mark.parametrize("width", [1, 2])
def test_independent_steps_run_at_once_up_to_the_budget_and_see_only_their_ancestors(crew, simulator, width):
    async def once_the_others_have_begun(asked):
        while simulator.peak < width:
            await asyncio.sleep(0.01)
        await asyncio.sleep(0.1)
        return crew.model(asked)

    simulator.play(once_the_others_have_begun)
    roots = [task(name, "reviewer", depends_on=[]) for name in "abc"]
    mission = crew.run(team_of(*roots, budgets={"max_parallel": width}))

    assert (mission.status, mission.answer, simulator.peak) == ("succeeded", "Output of conclude.", width)
    assert "Output of" not in crew.asked("c")[0].text
    assert all(f"Output of {name}." in crew.asked("conclude")[0].text for name in "abc")


def test_swarms_chain_over_a_glob_and_filtered_rows_and_the_lead_can_query_them(crew, files):
    def rate(asked):
        report = call("report", summary="Rated", fields={"worth": int(asked.target[3:7]) * 10})
        return report if asked.step else call("read", path=asked.target)

    crew.parts = {"rate": rate, "conclude": in_turn(call("query_results", swarm=1, filter="worth = 10"), finish())}
    team = team_of(
        task("rate", "reviewer", swarm={"glob": "*.txt"}, fields=["worth:integer"]),
        task("probe", "writer", swarm={"rows_of": "rate", "where": "worth >= 30"}),
        task("none", "writer", swarm={"rows_of": "rate", "where": "worth > 900"}),
    )
    mission = crew.run(team, folder=files(5)["folder"])

    assert (mission.status, states(mission)) == ("succeeded", ["done"] * 4)
    probed = mission.swarms.get(number=2).results.all()
    assert [(row.target, dict(row.cells)["worth"]) for row in probed] == [("doc0003.txt", "30"), ("doc0004.txt", "40")]
    assert "doc0001.txt" in crew.asked("conclude")[-1].tool_results[0]


def test_a_step_must_give_its_typed_fields_and_the_rows_that_a_swarm_needs(crew):
    good = finish(fields={"count": "2"}, rows=[{"target": "Oslo", "note": "cold"}, {"target": "Lima"}])
    crew.parts = {"plan": in_turn(say("I am done."), finish(fields={"count": "many"}), good)}
    team = team_of(
        task("plan", fields=["count:integer"]),
        task("visit", swarm={"rows_of": "plan"}),
        task("listed", swarm={"list": True}, depends_on=[]),
    )
    mission = crew.run(team, targets=["Rome"])

    assert mission.status == "succeeded"
    refusal = crew.asked("plan")[-1].tool_results[0]
    assert "count" in refusal and "rows must list" in refusal
    assert {asked.target for asked in crew.asked("visit")} == {"Oslo", "Lima"}
    assert {asked.target for asked in crew.asked("listed")} == {"Rome"}
    assert '"count":2' in crew.asked("visit")[0].system


def test_what_a_step_is_handed_is_bounded(crew):
    crew.parts = dict.fromkeys("abcde", in_turn(finish("x" * 20_000), finish("x" * 15_000)))
    mission = crew.run(team_of(*map(task, "abcdefg")))
    told = crew.asked("g")[0].user_texts[0]
    assert mission.status == "succeeded"
    assert "16,000 characters" in crew.asked("a")[-1].tool_results[0]
    assert len(told) < briefing.MAX_HANDOVER + 1000 and "Output of f." in told


def test_a_member_gets_no_more_than_the_team_allows_and_cannot_turn_to_a_peer(crew, tmp_path):
    HeadEdit.objects.create(name="writer", changes={"authority.mutate": "automatic"})
    tries = [call("write", path="x.txt", content="x"), call("delegate", head="developer", task="Write x.txt")]
    crew.parts = {"draft": in_turn(tries, finish())}
    assert crew.run(team_of(task("draft", "writer")), folder=tmp_path).status == "succeeded"
    asked = crew.asked("draft")[-1]
    assert not {"write", "edit", "delegate", "dispatch_message"} & set(asked.tools)
    assert all("no tool named" in result for result in asked.tool_results)

    mission = crew.start(team_of(task("draft", "writer"), authority={"mutate": "automatic"}), folder=tmp_path)
    assert crew.question(mission).tool == "write"
    assert not (tmp_path / "x.txt").exists()


def test_a_sign_off_is_asked_only_for_a_valid_output_and_a_denial_goes_back(crew, admin_user):
    crew.parts = {"plan": in_turn(finish(" "), finish("Plan A"), finish("Plan B"))}
    mission = crew.start(team_of(task("plan", sign_off=True), task("act")))
    first = crew.question(mission)
    assert "Plan A" in first.preview and not crew.asked("act")
    decide(first, admin_user, "deny", "Too risky.")
    decide(crew.question(mission), admin_user, "approve")

    assert crew.engine.wait(mission).status == "succeeded"
    assert "Too risky." in crew.asked("plan")[-1].tool_results[-1]
    assert "Plan B" in crew.asked("act")[0].text and "Plan A" not in crew.asked("act")[0].text


@pytest.mark.parametrize(("verdict", "status"), [("approve", "succeeded"), ("deny", "failed")])
def test_a_swarm_can_need_a_sign_off(crew, admin_user, verdict, status):
    mission = crew.start(team_of(task("look", swarm={"list": True}, sign_off=True)), targets=["a", "b"])
    decide(crew.question(mission), admin_user, verdict)
    assert crew.engine.wait(mission).status == status
    assert bool(crew.asked("conclude")) == (verdict == "approve")


def test_a_member_can_stop_partway_through_its_own_rail(crew, tao_registry):
    tao_registry.install("log-reader")
    blocked = call("submit_evidence", task_id=1, evidence="The team's step ends here.", blocked=True)
    crew.parts = {"a": in_turn(call("start_rail", name="survey"), finish("Early"), blocked, finish("Stopped"))}
    mission = crew.run(team_of(task("a", "log-reader"), members=["log-reader"]))
    assert mission.status == "succeeded"
    assert "Started" in crew.asked("a")[-1].tool_results[0] and "Stopped" in crew.asked("conclude")[0].text


def test_a_result_that_admits_a_gap_leaves_the_mission_partial(crew):
    crew.parts = {"a": finish(result={"status": "DEGRADED"})}
    mission = crew.run(team_of(task("a"), contract={"type": "object"}))
    assert mission.status == "partial" and "DEGRADED" in mission.error


@pytest.mark.parametrize(
    ("team", "choices", "reason"),
    [
        (team_of(task("a", "ghost"), members=["ghost"]), {}, "needs ghost, but no head"),
        (team_of(task("a", swarm={"list": True})), {}, "list of targets"),
        (team_of(task("a"), authority={"read": "sometimes"}), {}, "may not even read"),
        (team_of(task("a")), {"targets": ["x"]}, "Leave the list out"),
        (team_of(task("a", swarm={"glob": "*"})), {}, "needs files"),
        (team_of(task("a"), contract={"$ref": "#"}), {}, "without end"),
    ],
)
def test_a_launch_that_cannot_work_stores_nothing(crew, team, choices, reason):
    with pytest.raises(Refusal, match=reason):
        crew.start(team, **choices)
    assert not Mission.objects.exists()
