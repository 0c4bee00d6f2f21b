"""Failure policies, and what a person can do to a team's mission."""

import pytest

from agents.errors import Refusal
from agents.models import HeadEdit
from swarms.approvals.deciding import decide
from swarms.missions import control
from swarms.missions.deletion import delete_mission
from tests.support.simulator import call, fail
from tests.support.teams import finish, states, task, team_of

GIVES_UP = finish("The disk is gone.", outcome="failed")
ABC = [task("a"), task("b"), task("c")]


@pytest.mark.parametrize("policy", ["halt", "something_else"])
def test_a_failure_halts_and_retry_redoes_only_what_is_left(crew, policy):
    crew.parts = {"b": GIVES_UP}
    mission = crew.run(team_of(*ABC, policy=policy))
    assert (mission.status, states(mission)) == ("failed", ["done", "failed", "pending"])
    assert mission.error == "The team halted at step 2 (B). The disk is gone."

    crew.parts = {}
    assert control.retry_failed(mission) == 1
    assert crew.engine.wait(mission).status == "succeeded"
    assert [len(crew.asked(name)) for name in "abc"] == [1, 2, 1]
    with pytest.raises(Refusal, match="nothing to retry"):
        control.retry_failed(mission)
    delete_mission(mission)


@pytest.mark.parametrize(("failures", "status"), [(2, "succeeded"), (3, "failed")])
def test_retry_tries_a_step_up_to_max_iterations(crew, failures, status):
    crew.parts = {"b": lambda asked: GIVES_UP if len(crew.asked("b")) <= failures else None}
    assert crew.run(team_of(*ABC, policy="retry", budgets={"max_iterations": 3})).status == status
    assert ["The disk is gone." in asked.text for asked in crew.asked("b")] == [False, True, True]


def test_a_swarm_whose_targets_all_failed_is_retried_in_place(crew):
    crew.parts = {"look": lambda asked: fail(400, "No.") if len(crew.asked("look")) == 1 else None}
    mission = crew.run(team_of(task("look", swarm={"list": True}), policy="retry"), targets=["x"])
    assert (mission.status, mission.swarms.get().results.get().attempt) == ("succeeded", 2)


def test_a_glob_that_matches_nothing_halts_the_team_before_the_next_step_starts(crew, tmp_path):
    mission = crew.run(team_of(task("look", swarm={"glob": "*.pdf"}), task("b", depends_on=[])), folder=tmp_path)
    assert (mission.status, states(mission)) == ("failed", ["failed", "pending", "pending"])
    assert "No file matches *.pdf" in mission.error


def test_escalation_asks_a_person_each_time(crew, admin_user):
    crew.parts = {"b": GIVES_UP}
    mission = crew.start(team_of(*ABC, policy="escalate"))
    question = crew.question(mission)
    assert "The disk is gone." in question.preview
    decide(question, admin_user, "approve", "It is back.")
    decide(crew.question(mission), admin_user, "deny")

    assert crew.engine.wait(mission).status == "failed"
    assert "It is back." in crew.asked("b")[1].text and not crew.asked("c")


def test_a_degraded_team_goes_on_but_changes_nothing_after_the_loss(crew, tmp_path):
    crew.parts = {"a": fail(400, "No.")}
    tasks = [
        task("a"),
        task("each", swarm={"rows_of": "a"}),
        task("fix", "writer"),
        task("own", "writer", depends_on=[]),
    ]
    mission = crew.run(team_of(*tasks, policy="degrade", authority={"mutate": "explicit_approval"}), folder=tmp_path)

    assert (mission.status, states(mission)) == ("partial", ["failed", "skipped", "done", "done", "done"])
    assert "write" not in crew.asked("fix")[0].tools and "write" in crew.asked("own")[0].tools
    assert "degraded" in crew.asked("conclude")[0].text


def test_a_step_on_its_last_reply_can_still_hand_on(crew, tmp_path):
    crew.parts = {"a": lambda asked: None if asked.forced_tool == "finish_step" else call("ls")}
    assert crew.run(team_of(task("a")), folder=tmp_path).status == "succeeded"


def test_retrying_failed_rows_redoes_the_steps_that_were_built_on_them(crew):
    crew.parts = {"look": lambda asked: fail(400, "No.") if asked.target == "y" else None}
    tasks = [task("aside"), task("look", swarm={"list": True}), task("deeper", swarm={"rows_of": "look"})]
    mission = crew.run(team_of(*tasks), targets=["x", "y"])
    assert (mission.status, states(mission)) == ("partial", ["done", "partial", "done", "done"])

    crew.parts = {}
    assert control.retry_failed(mission) == 1
    assert crew.engine.wait(mission).status == "succeeded"
    assert [swarm.size for swarm in mission.swarms.all()] == [2, 1, 2]
    assert (len(crew.asked("aside")), len(crew.asked("conclude"))) == (1, 2)


def test_a_stopped_team_withdraws_its_question_and_can_be_retried(crew, admin_user):
    mission = crew.start(team_of(task("a"), task("b", sign_off=True), task("c")))
    crew.question(mission)
    control.stop(mission)
    assert crew.engine.wait(mission).status == "cancelled" and not mission.approvals.pending()

    control.retry_failed(mission)
    decide(crew.question(mission), admin_user, "approve")
    assert crew.engine.wait(mission).status == "succeeded"
    assert [len(crew.asked(name)) for name in "abc"] == [1, 2, 1]


def test_a_team_survives_a_pause_a_restart_and_a_change_to_its_heads(crew, admin_user):
    mission = crew.start(team_of(task("a", sign_off=True), task("b", "writer"), task("c")))
    question = crew.question(mission)
    control.pause(mission)
    decide(question, admin_user, "approve")
    HeadEdit.objects.create(name="writer", changes={"prompt": "A later prompt."})
    crew.engine.restart()
    assert crew.engine.wait(mission).status == "paused" and not crew.asked("b")

    control.resume(mission)
    assert crew.engine.wait(mission).status == "succeeded"
    assert [len(crew.asked(name)) for name in "abc"] == [1, 1, 1]
    assert "A later prompt." not in crew.asked("b")[0].system


def test_a_team_pauses_at_its_budget_and_goes_on_with_more(crew):
    mission = crew.run(team_of(*ABC), budget_usd=1e-6, budget_tokens=1)
    assert (mission.status, mission.paused_for) == ("paused", "budget")
    control.resume(mission, 5, 5_000_000)
    assert crew.engine.wait(mission).status == "succeeded"
