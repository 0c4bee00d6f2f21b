import asyncio
import random
import resource
import subprocess
import sys

import pytest

from agents.llm.limits.width import START, WIDEST
from tests.support.virtual_time import ENDPOINT, VirtualProvider, flood, simulate, swarm


def slots_after(seconds, provider, calls=3000):
    async def scenario(gateway):
        assert gateway.heavy_slots(ENDPOINT) == START
        async with flood(gateway, calls):
            await asyncio.sleep(seconds)
            return gateway.heavy_slots(ENDPOINT)

    return simulate(scenario, provider)


def test_it_widens_quickly_while_the_provider_keeps_up():
    assert slots_after(1, VirtualProvider(latency=1)) == WIDEST


def test_it_does_not_widen_without_demand():
    assert slots_after(1, VirtualProvider(), calls=3) == START


@pytest.mark.parametrize(("rpm", "latency"), [(600, 0.5), (600, 5), (3000, 2)])
def test_it_follows_rate_times_latency(rpm, latency):
    needed = rpm / 60 * latency
    assert needed <= slots_after(30, VirtualProvider(latency, rpm)) <= 2 * needed + START


@pytest.mark.parametrize(("parallel", "latency"), [(1, 0.2), (1, 3), (4, 1), (30, 1)])
def test_it_narrows_to_what_a_queueing_server_can_serve(parallel, latency):
    assert parallel <= slots_after(80 * latency, VirtualProvider(latency, parallel=parallel)) <= 2 * parallel + 4


def test_narrowing_leaves_a_queueing_server_no_idle_time():
    assert simulate(lambda gateway: swarm(gateway, 100), VirtualProvider(latency=1, parallel=4)) < 1.05 * 300 / 4


@pytest.mark.parametrize("seed", range(3))
def test_a_model_that_thinks_for_a_varying_time_is_no_queue(seed):
    chance = random.Random(seed)
    provider = VirtualProvider(latency=0.5, thinking=lambda: chance.lognormvariate(1, 0.7))
    simulate(lambda gateway: swarm(gateway, 500), provider)
    assert provider.peak > 400


def test_a_provider_that_slows_down_at_any_width_gets_its_width_back():
    provider = VirtualProvider(latency=1)

    async def scenario(gateway):
        await swarm(gateway, 10)
        provider.thinking = lambda: 4
        await swarm(gateway, 500)

    simulate(scenario, provider)
    assert provider.peak > 300


def test_a_busy_process_is_not_taken_for_a_slow_server():
    async def scenario(gateway):
        await swarm(gateway, 10)
        sizes = [gateway.heavy_slots(ENDPOINT)]
        async with flood(gateway, 5000):
            for _ in range(40):
                asyncio.get_running_loop().clock.now += 0.5  # as if this turn of the loop took that long
                await asyncio.sleep(0)
                sizes.append(gateway.heavy_slots(ENDPOINT))
        return sizes

    sizes = simulate(scenario, VirtualProvider())
    assert sizes == sorted(sizes)
    assert sizes[-1] > 4 * sizes[0]


def test_it_starts_narrow_again_after_a_rest():
    provider = VirtualProvider(latency=1)

    async def scenario(gateway):
        await swarm(gateway, 300)
        await asyncio.sleep(120)
        async with flood(gateway, 300):
            await asyncio.sleep(0.01)
            return provider.active

    assert simulate(scenario, provider) == START


@pytest.mark.parametrize(("hard", "connections"), [(256, 128), (1024, 512)])
def test_connections_stay_within_the_open_file_limit(hard, connections):
    code = (
        f"import resource; resource.setrlimit({resource.RLIMIT_NOFILE}, (64, {hard}));"
        "from agents.llm.limits.descriptors import most_connections; print(most_connections())"
    )
    assert int(subprocess.check_output([sys.executable, "-c", code])) == connections
