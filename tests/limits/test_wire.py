"""The gateway with the real client, over HTTP."""

import asyncio
from contextlib import aclosing

import pytest

from agents.llm.errors import Fault, ModelError
from agents.llm.gateway import Gateway
from agents.llm.limits.patience import Patience
from agents.llm.request import Prefix
from tests.support.simulator import fail, say
from tests.support.virtual_time import ask, swarm

both_dialects = pytest.mark.parametrize("dialect", ["openai", "anthropic"])
CONTEXT = "What the parent knows. " * 1800


@pytest.fixture
async def gateway():
    async with aclosing(Gateway(patience=Patience(first_backoff=0.001, longest_backoff=0.004))) as gateway:
        yield gateway


def siblings(gateway, endpoint, count, context=CONTEXT):
    requests = (ask(f"Target: {number}", Prefix(context, shared=True)) for number in range(count))
    return [asyncio.create_task(gateway.complete(endpoint, request, "heavy", "swarm", [])) for request in requests]


def cache_writers(simulator):
    return [asked.target for asked in simulator.served if not asked.usage["cached"]]


@both_dialects
async def test_limits_are_learned_from_headers(gateway, simulator, dialect):
    simulator.limit(rpm=3000, tpm=900_000)
    await swarm(gateway, 40, endpoint=simulator.endpoint(dialect))
    [gauges] = gateway.gauges()
    assert (gauges["rpm_limit"], gauges["tpm_limit"], gauges["rpm"]) == (3000, 900_000, 120)
    assert len(simulator.throttled) <= 6


async def test_a_limit_without_headers_loses_nothing(gateway, simulator):
    """The pauses here are so short that refusals straggle in after them."""
    simulator.limit(rpm=1200, headers=False, burst_seconds=0.5)
    await swarm(gateway, 10, endpoint=simulator.endpoint())
    assert len(simulator.served) == 30
    assert 0 < len(simulator.throttled) < 90
    assert gateway.gauges()[0]["rpm_limit"]


@both_dialects
async def test_overload_is_retried(gateway, simulator, dialect):
    simulator.play(*[fail(529, "Overloaded")] * 7, say("At last."))
    assert (await gateway.complete(simulator.endpoint(dialect), ask(), "fast", "parent", [])).text == "At last."


@both_dialects
async def test_an_outage_is_told_from_one_bad_request(gateway, simulator, dialect):
    for is_down, fault in (True, Fault.UNUSABLE), (False, Fault.TRANSIENT):
        simulator.play(lambda asked, is_down=is_down: fail(500, "Boom") if is_down or asked.target else say("Yes."))
        with pytest.raises(ModelError, match="Boom") as raised:
            await gateway.complete(simulator.endpoint(dialect), ask("Target: bad"), "heavy", "swarm", [])
        assert raised.value.fault is fault


async def test_one_sibling_writes_the_cache_and_the_rest_read_it_together(gateway, simulator):
    simulator.latency = 0.2
    await asyncio.gather(*siblings(gateway, simulator.endpoint("anthropic"), 20))
    assert cache_writers(simulator) == ["0"]
    assert simulator.peak > 10


async def test_another_sibling_leads_when_the_first_fails(gateway, simulator):
    simulator.latency = 0.05
    simulator.play(fail(500), fail(400), say("Fine."))
    replies = await asyncio.gather(*siblings(gateway, simulator.endpoint("anthropic"), 10), return_exceptions=True)
    assert sum(isinstance(reply, ModelError) for reply in replies) == 1
    assert len(cache_writers(simulator)) == 1


async def test_another_sibling_leads_when_the_first_is_cancelled(gateway, simulator):
    simulator.play(lambda asked: asyncio.sleep(60 if asked.target == "0" else 0.05))
    first, *rest = siblings(gateway, simulator.endpoint("anthropic"), 10)
    while not simulator.requests:
        await asyncio.sleep(0.01)
    first.cancel()
    await asyncio.gather(*rest)
    assert cache_writers(simulator) == ["1"]


@pytest.mark.parametrize(
    ("dialect", "context"), [("openai", CONTEXT), ("anthropic", "Short.")], ids=["openai", "short"]
)
async def test_siblings_do_not_wait_where_it_would_save_nothing(gateway, simulator, dialect, context):
    async def answer_once_all_have_asked(asked):
        while len(simulator.requests) < 5:
            await asyncio.sleep(0.01)

    simulator.play(answer_once_all_have_asked)
    assert (
        len(await asyncio.wait_for(asyncio.gather(*siblings(gateway, simulator.endpoint(dialect), 5, context)), 20))
        == 5
    )
