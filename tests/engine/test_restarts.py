"""Leases, the fence, and carrying on from stored steps. Real crashes are in tests/fleet."""

import asyncio
from unittest.mock import Mock

import pytest
from django.db import connection
from msgspec import Struct

from agents.heads.head import Authority, Head
from agents.tools.catalog import TOOLS
from agents.tools.tool import Output, Rank, tool
from swarms.engine import hooks, jobs, sweep
from swarms.engine.transactions import locked
from swarms.missions import control
from swarms.models import Job, Mission, StoredStep
from tests.support.simulator import call, say


class Nothing(Struct):
    pass


def test_a_mutation_whose_outcome_is_unknown_is_not_repeated(engine, simulator, monkeypatch):
    payments = []

    @tool(Nothing, level="mutate", rank=Rank.DELEGATE)
    async def pay(context, arguments):
        """Pay."""
        payments.append(1)
        await asyncio.sleep(60)
        return Output("Paid.")

    monkeypatch.setitem(TOOLS, "pay", pay)
    simulator.play(call("pay"), say("I will check."))
    mission = engine.launch(head=Head("payer", tools=("pay",), authority=Authority(mutate="automatic")))
    engine.until(lambda: payments)

    engine.restart()

    assert engine.wait(mission).status == "succeeded"
    assert payments == [1]
    assert "may or may not have taken effect" in simulator.requests[-1].tool_results[0]


def test_a_restart_during_a_swarm_neither_spawns_again_nor_repeats_stored_calls(engine, simulator, files):
    stuck = {"doc0002.txt"}

    def model(asked):
        if asked.is_micro:
            return asyncio.sleep(60) if asked.target in stuck and asked.step else None
        return say("Done.") if asked.step else call("deploy_micro_agents", objective="Go.", targets_from="*")

    simulator.play(model)
    mission = engine.launch(folder=files(3)["folder"])
    engine.until(lambda: mission.runs.filter(status="done").count() == 2 and len(simulator.requests) == 7)
    stuck.clear()

    engine.restart()

    assert engine.wait(mission).status == "succeeded"
    assert mission.swarms.count() == 1
    assert [(asked.target, asked.step) for asked in simulator.requests[7:]] == [("doc0002.txt", 1), (None, 1)]


def test_a_worker_that_has_lost_its_lease_writes_nothing(engine, simulator, monkeypatch):
    from swarms.engine import worker

    monkeypatch.setattr(worker.Engine, "cancel", lambda self, claim: None)  # as if frozen: it notices nothing
    taken = []

    async def model(asked):
        first = asked is simulator.requests[0]
        while first and not taken:
            await asyncio.sleep(0.01)
        return say("From the old holder." if first else "From the new holder.")

    simulator.play(model)
    mission = engine.launch()
    engine.until(lambda: simulator.requests)
    with locked(mission.pk):
        jobs.hand_back(Job.objects.get())
    engine.wait(mission)
    taken.append(True)
    engine.until(lambda: not engine.running.tasks)

    assert engine.wait(mission).answer == "From the new holder."
    assert not StoredStep.objects.filter(body__contains="old holder").exists()
    assert mission.calls == 1


def test_a_celery_message_starts_the_job_before_any_sweep_would(engine, monkeypatch):
    from swarms.engine import wakeups

    engine.until(wakeups.worker_is_here.is_set)
    monkeypatch.setattr(wakeups, "SWEEP_AFTER_SECONDS", 3600)

    assert engine.run().status == "succeeded"


def test_a_wrong_statement_fails_the_mission_instead_of_passing_for_an_outage(engine, monkeypatch):
    monkeypatch.setattr(hooks, "PREPARING", [lambda setup: connection.cursor().execute("SELECT 1 FROM nowhere")])

    mission = engine.run()

    assert mission.status == "failed"
    assert "nowhere" in mission.error


def lose_worker():
    job = Job.objects.get()
    assert jobs.take(job.pk, "doomed")
    sweep.expire_all()
    sweep.sweep((), ())


def test_a_step_that_keeps_killing_workers_pauses_its_mission(engine):
    engine.stop()
    mission = engine.launch()
    for _ in range(sweep.MOST_CRASHES - 1):
        lose_worker()
    assert Mission.objects.get().status == "queued"

    lose_worker()

    assert engine.wait(mission).paused_for == "crashes"
    control.resume(mission)
    lose_worker()
    engine.start()
    assert engine.wait(mission).status == "succeeded"
    assert Job.objects.get().crashes == 0


def test_a_stop_whose_caller_dies_halfway_is_finished_by_a_worker(engine, simulator, monkeypatch):
    simulator.play(lambda asked: asyncio.sleep(60))
    mission = engine.launch(mode="map", targets=["a", "b"])
    engine.until(lambda: simulator.requests)
    monkeypatch.setattr(control, "end_mission", Mock(side_effect=SystemExit))

    with pytest.raises(SystemExit):
        control.stop(mission)

    mission.jobs.filter(kind="stop").update(due=0)
    assert engine.wait(mission).status == "cancelled"
    assert set(mission.swarms.get().results.values_list("status", flat=True)) == {"cancelled"}
