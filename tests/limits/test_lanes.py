import asyncio
import random
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.limits.queue import FairQueue
from tests.support.virtual_time import ENDPOINT, VirtualProvider, ask, flood, now, simulate, swarm


@pytest.mark.parametrize(
    "provider",
    [{"latency": 4}, {"rpm": 1200}, {"rpm": 1200, "headers": False}, {"tpm": 120_000}],
    ids=["full", "requests", "hidden limit", "tokens"],
)
def test_a_fast_call_does_not_wait_for_the_heavy_lane(provider):
    async def scenario(gateway):
        async with flood(gateway, 3000):
            await asyncio.sleep(20)
            fast = []
            for _ in range(60):
                fast.append(asyncio.create_task(gateway.complete(ENDPOINT, ask(), "fast", "parent", [])))
                await asyncio.sleep(0.3)
            assert gateway.gauges()[0]["heavy"]["waiting"]
            return sorted(reply.timing.queued for reply in await asyncio.gather(*fast))

    assert simulate(scenario, VirtualProvider(**provider), heavy_slots=16 if "latency" in provider else None)[-4] == 0


def test_the_fast_lane_has_at_least_two_slots():
    provider = VirtualProvider()

    async def scenario(gateway):
        async with flood(gateway, 5, lane="fast"):
            await asyncio.sleep(1)

    simulate(scenario, provider, fast_slots=1)
    assert provider.peak == 2


def test_a_small_mission_does_not_wait_behind_a_large_one():
    async def scenario(gateway):
        async with flood(gateway, 10_000):
            await asyncio.sleep(1)
            return await swarm(gateway, 10, calls=1, flow="small")

    assert simulate(scenario, VirtualProvider(latency=1), heavy_slots=4) < 7


@pytest.mark.parametrize(("fixed", "cap", "peak"), [(5, None, 5), (200, None, 200), (None, 40, 40), (9, 1, 1)])
def test_the_heavy_lane_can_be_fixed_or_capped(fixed, cap, peak):
    provider, endpoint = VirtualProvider(), replace(ENDPOINT, max_concurrency=cap)
    simulate(lambda gateway: swarm(gateway, 300, endpoint=endpoint), provider, heavy_slots=fixed)
    assert provider.peak == peak


def test_each_model_has_its_own_lanes():
    async def scenario(gateway):
        async with flood(gateway, 50):
            return await gateway.complete(replace(ENDPOINT, model="small"), ask(), "heavy", "other", [])

    assert simulate(scenario, VirtualProvider(), heavy_slots=1).timing.queued == 0


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.integers(0, 2**16), st.integers(1, 8), st.sampled_from([0, 600]))
def test_cancelling_at_any_moment_leaks_no_slot(seed, slots, rpm):
    chance, provider = random.Random(seed), VirtualProvider(rpm=rpm)

    async def scenario(gateway):
        lanes = chance.choices(["heavy", "fast"], k=40)
        tasks = [
            asyncio.create_task(gateway.complete(ENDPOINT, ask(), lane, chance.choice("abc"), [])) for lane in lanes
        ]
        for task in chance.sample(tasks, 25):
            # The end of another call is the moment at which a waiter has a slot and does not yet know it.
            chance.choice(tasks).add_done_callback(lambda _, task=task: task.cancel())
            asyncio.get_running_loop().call_later(chance.uniform(0, 3), task.cancel)
        await asyncio.wait(tasks)
        assert sum(not task.cancelled() and task.result().text == "reply" for task in tasks) >= 15
        return gateway.gauges()[0]

    gauges = simulate(scenario, provider, heavy_slots=slots, fast_slots=2)
    assert [gauges[lane][count] for lane in ("heavy", "fast") for count in ("busy", "waiting")] == [0] * 4
    assert provider.peak <= slots + 2


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.sampled_from("abcd"), st.booleans())))
def test_flows_take_turns_in_their_own_order(arrivals):
    queue, lines = FairQueue(), {}
    for number, (flow, _) in enumerate(arrivals):
        queue.add(flow, number)
        lines.setdefault(flow, []).append(number)
    for number, (flow, leaves) in enumerate(arrivals):
        if leaves:
            queue.discard(flow, number)
            lines[flow].remove(number)
    expected = [line[turn] for turn in range(len(arrivals)) for line in lines.values() if turn < len(line)]
    assert [queue.pop() for _ in range(queue.length)] == expected


def test_timing_and_gauges_tell_what_happened():
    async def scenario(gateway):
        await swarm(gateway, 1, calls=2)
        async with flood(gateway, 30):
            await asyncio.sleep(0.1)
            gauges = gateway.gauges()
            began = now()
            reply = await gateway.complete(ENDPOINT, ask(), "heavy", "late", [])
        assert reply.timing.queued == pytest.approx(now() - began - 1, abs=0.01)
        return gauges

    assert simulate(scenario, VirtualProvider(latency=1, rpm=600, tpm=90_000), heavy_slots=3) == [
        {
            "model": "acme/large",
            "heavy": {"size": 3, "busy": 3, "waiting": 27},
            "fast": {"size": 16, "busy": 0, "waiting": 0},
            "rpm_limit": 600,
            "rpm": 5,
            "tpm_limit": 90_000,
            "tpm": 202,
            "throttled": False,
        }
    ]
