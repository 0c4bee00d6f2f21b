"""Ways in which a job could be paid for again and again, or wait for ever."""

import asyncio

import pytest
from msgspec import Struct

from agents.heads.head import Head
from agents.tools.catalog import TOOLS
from agents.tools.tool import Output, Rank, tool
from swarms.engine.claim import Claim
from swarms.engine.settling import abandon
from swarms.models import Job, Mission
from tests.support.simulator import call, say


class Nothing(Struct):
    pass


@pytest.fixture
def launch_with(engine, simulator, monkeypatch):
    """Launches a parent that calls a tool once. The tool's body is given the job's claim."""

    def launch(body):
        @tool(Nothing, rank=Rank.DELEGATE)
        async def probe(context, arguments):
            """Probe."""
            await body(context.need(Claim))
            return Output("Probed.")

        monkeypatch.setitem(TOOLS, "probe", probe)
        simulator.play(lambda asked: say(asked.tool_results[0]) if asked.step else call("probe"))
        return engine.launch(head=Head("prober", tools=("probe",)))

    return launch


def test_a_tool_whose_write_fails_is_undone_and_the_job_goes_on(engine, simulator, launch_with):
    def write(mission):
        Mission.objects.update(goal="Half done.")
        raise KeyError

    mission = engine.wait(launch_with(lambda claim: claim.transact(write)))

    assert (mission.status, mission.goal) == ("succeeded", "Look into it.")
    assert "failed unexpectedly" in mission.answer
    assert sum("probe" in asked.tools for asked in simulator.requests) == 2


def test_a_batch_that_can_never_be_stored_fails_the_mission_once(engine, simulator, launch_with):
    async def spoil(claim):
        claim.batch.steps.append((claim.job.key, 0, "{}"))  # that number is taken
        await claim.commit()

    mission = engine.wait(launch_with(spoil))

    assert mission.status == "failed"
    assert "IntegrityError" in mission.error
    assert sum("probe" in asked.tools for asked in simulator.requests) == 1


def test_a_job_that_makes_no_calls_frees_its_escrow_and_an_old_holder_cannot_fail_it(engine, launch_with):
    held = []

    async def linger(claim):
        held.append(claim.purses["usd"].available)
        while len(held) < 2:
            await asyncio.sleep(0.01)

    mission = launch_with(linger)
    engine.until(lambda: held)
    assert held[0] > 0
    job = engine.until(Job.objects.filter(state="running", escrow_usd=0).first)
    job.token -= 1
    abandon(job, KeyError())
    held.append(0)

    assert engine.wait(mission).status == "succeeded"
