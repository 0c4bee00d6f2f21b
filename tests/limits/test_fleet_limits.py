"""Several gateways on one real Redis."""

import asyncio
import signal
import uuid
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import replace

import pytest
import redis
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.errors import Fault, ModelError
from agents.llm.gateway import Gateway
from agents.llm.limits import fleet
from agents.llm.limits.shares import apportion
from tests.support.services import Redis, running
from tests.support.virtual_time import ENDPOINT, VirtualProvider, ask, flood, now, swarm


@pytest.fixture
def endpoint():
    return replace(ENDPOINT, model=uuid.uuid4().hex)


@pytest.fixture
def own_redis():
    yield from running(Redis())


@asynccontextmanager
async def workers(count, redis_url, provider, **options):
    async with AsyncExitStack() as stack:
        gateways = [await stack.enter_async_context(aclosing(Gateway(redis_url, **options))) for _ in range(count)]
        for gateway in gateways:
            await gateway.client.aclose()
            gateway.client = provider
        yield gateways


async def until(condition):
    async with asyncio.timeout(30):
        while not condition():
            await asyncio.sleep(0.01)


def busy(gateway):
    return sum(gauges["heavy"]["busy"] for gauges in gateway.gauges())


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 2000), st.dictionaries(st.text(max_size=2), st.integers(0, 1500), min_size=1), st.integers(0, 99))
def test_shares_are_whole_and_fair(total, wants, turn):
    parts = apportion(total, wants, turn)
    assert sum(parts.values()) == min(total, sum(wants.values()))
    assert all(part == wants[name] or max(parts.values()) - 1 <= part < wants[name] for name, part in parts.items())


def test_workers_take_turns_at_too_few_slots():
    wants = dict.fromkeys("abc", 5)
    assert {name for turn in range(3) for name, part in apportion(1, wants, turn).items() if part} == set("abc")


@pytest.mark.parametrize("slots", [2, 7])
async def test_a_fixed_lane_is_fixed_for_the_whole_fleet(redis_url, endpoint, slots):
    provider = VirtualProvider(latency=0.05)
    async with workers(3, redis_url, provider, heavy_slots=slots) as gateways:
        await asyncio.gather(*(swarm(gateway, 2 * slots, endpoint=endpoint) for gateway in gateways))
    assert provider.peak == slots


async def test_the_fast_lane_is_shared_too_and_is_free_of_the_heavy_one(redis_url, endpoint):
    provider = VirtualProvider(latency=60)
    async with (
        workers(2, redis_url, provider, heavy_slots=2, fast_slots=3) as (one, two),
        flood(one, 9, endpoint),
        flood(one, 5, endpoint, "fast"),
        flood(two, 5, endpoint, "fast"),
    ):
        await until(lambda: provider.active == 5)
        await asyncio.sleep(0.5)
    assert provider.peak == 5


@pytest.mark.parametrize(("source", "most_refused"), [("admin", 5), ("headers", 5), ("refusals", 90)])
async def test_a_rate_limit_holds_across_workers(redis_url, endpoint, source, most_refused):
    provider = VirtualProvider(latency=0.05, rpm=3000, headers=source == "headers")
    endpoint = replace(endpoint, requests_per_minute=3000 if source == "admin" else None)
    async with workers(3, redis_url, provider) as gateways:
        await asyncio.gather(*(swarm(gateway, 20, endpoint=endpoint) for gateway in gateways))
    assert provider.refused <= most_refused


async def test_what_one_worker_learns_holds_for_another(redis_url, endpoint):
    refusals = [ModelError(Fault.THROTTLED, "Slow down.", retry_after=2)]
    provider = VirtualProvider(latency=0.01, rpm=6000)
    async with workers(2, redis_url, provider) as (one, two):
        await swarm(one, 1, endpoint=endpoint)
        provider.fault = lambda _: refusals and refusals.pop()
        async with flood(one, 1, endpoint):
            await until(lambda: not refusals)
            refused_at, sent = now(), len(provider.sent)
            await asyncio.sleep(0.5)
            async with flood(two, 1, endpoint):
                await until(lambda: two.gauges() and two.gauges()[0]["rpm_limit"] == 6000)
                await until(lambda: len(provider.sent) == sent + 2)
    assert provider.sent[sent][0] - refused_at > 1.8


async def test_a_dead_workers_slots_come_back(redis_url, endpoint, monkeypatch):
    monkeypatch.setattr(fleet, "LEASE_SECONDS", 1)
    provider = VirtualProvider(latency=60)
    async with workers(2, redis_url, provider, heavy_slots=4) as (dead, alive), flood(dead, 4, endpoint):
        await until(lambda: busy(dead) == 4)
        async with flood(alive, 4, endpoint):
            await asyncio.sleep(0.3)
            assert busy(alive) == 0
            monkeypatch.setattr(dead._fleet, "_is_closed", True)  # its heartbeat stops, with no farewell
            await until(lambda: busy(alive) == 4)


@pytest.mark.parametrize("trouble", ["flush", "restart", "freeze"])
async def test_trouble_with_redis_neither_stalls_calls_nor_frees_the_fleet(own_redis, endpoint, trouble):
    provider = VirtualProvider(latency=0.05)

    async def more_calls():
        sent = len(provider.sent)
        await until(lambda: len(provider.sent) > sent + 60)

    async with workers(3, own_redis.url, provider, heavy_slots=6) as gateways, AsyncExitStack() as floods:
        for gateway in gateways:
            await floods.enter_async_context(flood(gateway, 1000, endpoint))
        await until(lambda: [busy(gateway) for gateway in gateways] == [2, 2, 2])
        if trouble == "flush":
            with redis.Redis.from_url(own_redis.url) as client:
                client.flushall()
        elif trouble == "restart":
            own_redis.stop()
            await more_calls()
            await asyncio.to_thread(own_redis.start)
        else:
            own_redis.process.send_signal(signal.SIGSTOP)
            for _ in range(3):
                await more_calls()
            own_redis.process.send_signal(signal.SIGCONT)
        await more_calls()
    assert provider.peak == 6


async def test_a_worker_that_has_never_reached_redis_still_works_on_a_small_share(own_redis, endpoint):
    own_redis.stop()
    provider = VirtualProvider(latency=0.01)
    async with workers(1, own_redis.url, provider, heavy_slots=8) as [gateway]:
        await swarm(gateway, 8, endpoint=endpoint)
        assert (await gateway.complete(endpoint, ask(), "fast", "parent", [])).text == "reply"
    assert provider.peak == 2
