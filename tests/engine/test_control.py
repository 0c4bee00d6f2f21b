"""Stop, pause, resume, trial, retry, steering and follow-ups."""

import asyncio
from collections import Counter

import pytest

from agents.errors import Refusal
from agents.models import Workspace
from swarms.findings.values import Target
from swarms.missions import control
from swarms.missions.progress import progress, project_rest
from swarms.models import Job
from tests.support.simulator import call, fail, say


def counts(mission):
    return Counter(mission.swarms.get().results.values_list("status", flat=True))


def stuck_on(*targets):
    return lambda asked: asyncio.sleep(60) if asked.target in targets else None


def test_stop_keeps_finished_rows_and_retry_does_only_the_rest(engine, simulator, files):
    simulator.play(stuck_on("doc0003.txt"))
    mission = engine.launch(mode="map", **files(4))
    engine.until(lambda: counts(mission)["success"] == 3)

    control.stop(mission)

    assert engine.wait(mission).status == "cancelled"
    assert counts(mission) == {"success": 3, "cancelled": 1}
    assert not mission.runs.filter(status="running").exists()
    engine.until(lambda: not any(gauge["heavy"]["busy"] for gauge in engine.running.gateway.gauges()))

    simulator.play(None)
    before = len(simulator.requests)
    assert control.retry_failed(mission) == 1
    assert engine.wait(mission).status == "succeeded"
    assert {asked.target for asked in simulator.requests[before:]} == {"doc0003.txt"}
    with pytest.raises(Refusal, match="nothing to retry"):
        control.retry_failed(mission)


def test_a_paused_mission_holds_nothing_and_resumes_from_its_stored_steps(engine, simulator, files):
    simulator.play(lambda asked: asyncio.sleep(60) if asked.tool_results else None)
    mission = engine.launch(mode="map", **files(3))
    engine.until(lambda: len(simulator.requests) == 6)

    control.pause(mission)

    assert engine.wait(mission).status == "paused"
    assert counts(mission) == {"pending": 3}
    assert not mission.runs.filter(status="running").exists()
    simulator.play(None)
    control.resume(mission)
    assert engine.wait(mission).status == "succeeded"
    assert [asked.step for asked in simulator.requests[6:]] == [1, 1, 1]


def test_a_trial_runs_a_small_a_median_and_a_large_target_then_waits(engine, simulator):
    sizes = [50, 10, 70, 30, 90, 20, 40]
    simulator.play(call("report", summary="Seen."))

    mission = engine.map([Target(f"t{size}", size=size) for size in sizes], trial=True)

    assert (mission.status, mission.paused_for) == ("paused", "trial")
    assert sorted(asked.target for asked in simulator.requests) == ["t10", "t40", "t90"]
    projection = project_rest(mission.swarms.get())
    assert projection.targets == 4
    assert progress(mission.swarms.get()).seconds == progress(mission.swarms.get()).seconds  # the clock is paused too
    control.resume(mission)
    trial_cost = mission.cost_usd
    assert engine.wait(mission).status == "succeeded"
    assert len(simulator.requests) == 7
    assert projection.cost_usd == pytest.approx(mission.cost_usd - trial_cost, rel=0.05)


def test_a_message_that_arrives_during_the_last_reply_is_still_read(engine, simulator):
    steered = []

    async def model(asked):
        while not steered:
            await asyncio.sleep(0.01)
        return say(f"Answer {asked.step + 1}")

    simulator.play(model)
    mission = engine.launch()
    engine.until(lambda: simulator.requests)
    control.steer(mission, "In French, please.")
    steered.append(True)

    assert engine.wait(mission).answer == "Answer 2"
    assert simulator.requests[-1].user_texts.count("In French, please.") == 1


def test_a_follow_up_on_a_map_gives_it_a_parent_that_can_query_the_rows(engine, simulator, files):
    mission = engine.map(**files(2))
    simulator.play(call("query_results"), say("Two rows."))

    control.steer(mission, "How many rows?")

    assert (engine.wait(mission).status, mission.answer) == ("succeeded", "Two rows.")
    assert mission.swarms.get().digest in simulator.requests[-1].user_texts[0]
    assert "doc0001.txt" in simulator.requests[-1].tool_results[0]


def test_after_a_retry_the_parent_answers_from_the_new_digest(engine, simulator, files):
    broken = {"doc0001.txt"}

    def model(asked):
        if asked.is_micro:
            return fail(400) if asked.target in broken else None
        return (
            say(f"Answer {asked.step}")
            if asked.step
            else call("deploy_micro_agents", objective="Go.", targets_from="*")
        )

    simulator.play(model)
    mission = engine.run(folder=files(2)["folder"])
    assert mission.status == "partial"
    broken.clear()

    control.retry_failed(mission)

    assert (engine.wait(mission).status, mission.answer) == ("succeeded", "Answer 2")
    assert mission.swarms.get().digest in simulator.requests[-1].user_texts[-1]


def test_a_bad_key_pauses_the_mission_and_fails_no_target(engine, simulator, files):
    simulator.play(fail(401, "Incorrect API key provided"))

    mission = engine.map(**files(20))

    assert (mission.status, mission.paused_for) == ("paused", "provider")
    assert "Incorrect API key" in mission.error
    assert counts(mission) == {"pending": 20}
    simulator.play(None)
    control.resume(mission)
    assert engine.wait(mission).status == "succeeded"


def test_a_map_whose_every_target_fails_has_failed(engine, simulator, files):
    simulator.play(fail(400, "No thank you"))

    mission = engine.map(**files(2))

    assert mission.status == "failed"
    assert "No thank you" in mission.error


def test_one_idempotency_key_makes_one_mission(engine, admin_user):
    first, again = (engine.launch(owner=admin_user, idempotency_key="k") for _ in range(2))

    assert first.pk == again.pk
    assert engine.launch(owner=admin_user, idempotency_key="other").pk != first.pk


def test_a_mission_waits_visibly_for_a_worker_that_has_its_folder(engine, files):
    engine.stop()
    choices = files(1)
    mission = engine.launch(mode="map", **choices)
    away = choices["folder"].rename(choices["folder"].with_name("away"))
    engine.start()

    engine.until(Job.objects.filter(reason__contains="a worker that has the folder").exists)
    away.rename(choices["folder"])

    assert engine.wait(mission).status == "succeeded"


def test_a_follow_up_does_not_reach_a_workspace_that_was_taken_away(engine, simulator, tmp_path, django_user_model):
    (tmp_path / "pay.txt").write_text("MARKER")
    owner, workspace = django_user_model.objects.create_user("ann"), Workspace.objects.create(name="pay", path=tmp_path)
    workspace.users.add(owner)
    simulator.play(say("Done."), call("read", path="pay.txt"), say("Done."))
    mission = engine.run(owner=owner, workspace=workspace)

    workspace.users.clear()
    with pytest.raises(Refusal, match="may not use the workspace pay"):
        control.steer(mission, "Read pay.txt.")
    workspace.delete()
    control.steer(mission, "Read pay.txt.")

    engine.wait(mission)
    assert "no workspace" in simulator.requests[-1].tool_results[0]


def test_raising_a_budget_resumes_all_that_ran_out_of_it(engine):
    first = engine.run(budget_usd=1e-6)
    second = engine.run(shared_budget=first.budget)
    assert (first.paused_for, second.paused_for) == ("budget", "budget")

    control.resume(first, budget_usd=1, budget_tokens=10**6)

    assert [engine.wait(each).status for each in (first, second)] == ["succeeded", "succeeded"]
