"""What several workers share: a swarm, the lanes and the budget."""

import shutil
from dataclasses import replace

from tests.support.rig import kill, sender
from tests.support.services import wait_until


def test_an_uploaded_swarm_spreads_over_workers_that_share_one_lane_and_no_disk(rig):
    rig.start_workers("a", "b", "c", HYDRA_HEAVY_SLOTS=6)
    rig.holds = lambda asked: True
    rig.launch(90, upload=True)
    shutil.rmtree(rig.hydra.project / "doc")
    shutil.rmtree(rig.hydra.home)
    wait_until(lambda: len(rig.rows("SELECT DISTINCT worker FROM swarms_job WHERE state = 'running'")) == 3)
    wait_until(lambda: rig.simulator.active == 6)
    rig.simulator.latency = 0.02
    rig.release()

    rig.assert_whole(90)
    assert set(map(sender, rig.simulator.requests)) == {"a", "b", "c"}
    assert (rig.simulator.peak, len(rig.simulator.requests)) == (6, 180)


def test_the_budget_holds_across_workers_and_resume_finishes(rig):
    async def spendthrift(asked):
        answer = await rig.model(asked)
        return replace(answer, output_tokens=asked.body.get("max_tokens") or asked.body["max_completion_tokens"])

    rig.simulator.play(spendthrift)
    rig.start_workers("a", "b")
    rig.simulator.latency = 0.1
    mission = rig.launch(60, budget_usd=0.1)
    wait_until(lambda: rig.is_finished() and not rig.count("swarms_job WHERE state = 'running'"))

    assert rig.rows("SELECT status, paused_for FROM swarms_mission") == [("paused", "budget")]
    billed = sum(asked.usage["input"] * 0.15 + asked.usage["output"] * 0.6 for asked in rig.simulator.served) / 1e6
    assert 0.08 < billed <= 0.1
    rig.assert_nothing_held()
    assert rig.hydra.run("resume", mission, "--budget", 10).returncode == 0
    rig.assert_whole(60)


def test_a_small_mission_passes_a_huge_one_on_redis_without_postgresql(alone, redis_url):
    alone.hydra.env |= {"HYDRA_REDIS_URL": redis_url, "HYDRA_HEAVY_SLOTS": 4}
    alone.simulator.latency = 0.2
    for worker in [alone.hydra.start("worker", OPENAI_API_KEY=name) for name in "ab"]:
        alone.wait_for_engine(worker)
    huge = alone.launch(3000, "huge")
    wait_until(lambda: set(map(sender, alone.simulator.requests)) == {"a", "b"})

    assert alone.start_map(3, name="small").wait(60) == 0
    assert "small" not in map(sender, alone.simulator.requests)
    assert alone.count("swarms_result WHERE status = 'pending'") > 2000
    assert alone.hydra.run("stop", huge).returncode == 0
    alone.assert_nothing_held()
    wait_until(lambda: not alone.simulator.active)


def test_a_mission_waits_visibly_for_its_folder_and_a_command_that_has_it_runs_it(rig):
    mission = rig.launch(2)
    folder = rig.hydra.project / "doc"
    elsewhere = folder.rename(folder.with_name("elsewhere"))
    worker = rig.start_worker("worker")
    wait_until(lambda: rig.count(f"swarms_job WHERE reason = 'Waiting for a worker that has the folder {folder}.'"))
    assert not rig.simulator.requests
    kill(worker)
    rig.change("UPDATE swarms_worker SET seen = seen + 3600")  # as if it lived on, on a machine without the folder
    elsewhere.rename(folder)

    assert rig.hydra.run("resume", mission).returncode == 0
    rig.assert_whole(2)
