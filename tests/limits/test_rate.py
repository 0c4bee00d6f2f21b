import asyncio
import math
import random
from bisect import bisect
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.errors import Fault, ModelError
from agents.llm.limits.call import Call
from agents.llm.limits.rate import RateLimiter
from tests.support.virtual_time import ENDPOINT, VirtualProvider, ask, flood, now, simulate, swarm

few = settings(derandomize=True, deadline=None, max_examples=12)
rates, latencies = st.integers(1000, 4000), st.floats(0.05, 1)


def slowdown_and_refused(provider, agents=200, endpoint=ENDPOINT):
    seconds = simulate(lambda gateway: swarm(gateway, agents, endpoint=endpoint), provider)
    ideal = 3 * agents * 60 / provider.rpm + provider.latency
    return seconds / ideal, provider.refused / len(provider.sent)


@few
@given(rates, latencies, st.booleans())
def test_a_stated_limit_is_used_in_full_and_kept(rpm, latency, overstates):
    provider = VirtualProvider(latency, rpm, overstates=overstates)
    slowdown, refused = slowdown_and_refused(provider, agents=rpm // 6)
    assert slowdown < 1.1
    assert refused < (0.05 if overstates else 0.02)


@few
@given(rates, latencies, st.sampled_from([math.ceil, float, None]))
def test_a_hidden_limit_is_learned_from_refusals(rpm, latency, retry_after):
    provider = VirtualProvider(latency, rpm, headers=False, retry_after=retry_after)
    slowdown, refused = slowdown_and_refused(provider, agents=rpm // 6)
    assert slowdown < 1.25
    assert refused < 0.1


def test_the_admins_limit_holds_from_the_first_call():
    provider = VirtualProvider(rpm=300, headers=False)
    slowdown, refused = slowdown_and_refused(provider, 50, replace(ENDPOINT, requests_per_minute=300))
    assert slowdown < 1.05
    assert refused == 0


def test_an_older_mission_does_not_undo_the_admins_new_limit():
    async def scenario(gateway):
        async with flood(gateway, 1):
            await asyncio.sleep(1)
            limited = replace(ENDPOINT, requests_per_minute=60)
            return await asyncio.gather(swarm(gateway, 5, endpoint=limited), swarm(gateway, 5))

    assert max(simulate(scenario, VirtualProvider())) > 29


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    st.integers(1, 5000),
    st.integers(2000, 200_000),
    st.lists(st.tuples(st.floats(0, 2), st.integers(0, 6000), st.booleans()), max_size=60),
)
def test_no_stretch_of_time_gets_more_than_the_limits_allow(rpm, tpm, arrivals):
    limiter, clock, sent = RateLimiter(), 0, []
    limiter.configure(replace(ENDPOINT, requests_per_minute=rpm, tokens_per_minute=tpm), clock)
    for gap, characters, fast in arrivals:
        call = Call(ENDPOINT, ask("x" * characters), fast)
        clock += gap
        clock += limiter.delay(call, clock)
        assert limiter.delay(call, clock) == 0
        limiter.take(call, clock)
        sent.append((clock, call.input_tokens + 100))
    for first, (began, _) in enumerate(sent):
        for last in range(first, len(sent)):
            minutes = (sent[last][0] - began + 1e-3) / 60
            assert last - first + 1 <= max(1, rpm / 60) + rpm * minutes
            assert sum(tokens for _, tokens in sent[first : last + 1]) <= tpm + tpm * minutes


@pytest.mark.parametrize("source", ["admin", "headers", "refusals"])
def test_token_limits(source):
    provider = VirtualProvider(tpm=300_000, headers=source == "headers")
    endpoint = replace(ENDPOINT, tokens_per_minute=300_000 if source == "admin" else None)
    request = ask("x" * 8000, max_output_tokens=1000)
    seconds = simulate(lambda gateway: swarm(gateway, 150, endpoint=endpoint, request=request), provider)
    assert seconds < 1.1 * (450 * 3000 - 300_000) / 5000
    assert provider.refused <= (0.15 * len(provider.sent) if source == "refusals" else 0)


def test_a_small_swarm_spends_what_the_minute_allows_at_once():
    provider = VirtualProvider(latency=1, rpm=60, burst=60)
    assert simulate(lambda gateway: swarm(gateway, 14), provider) < 3.2


@pytest.mark.parametrize("source", ["admin", "headers"])
def test_a_request_larger_than_the_bucket_fails_at_once_and_holds_up_no_other(source):
    endpoint = replace(ENDPOINT, tokens_per_minute=10_000 if source == "admin" else None)

    async def scenario(gateway):
        began = now()
        with pytest.raises(ModelError, match="allows only 10,000 tokens a minute") as raised:
            await gateway.complete(endpoint, ask("x" * 50_000), "heavy", "large", [])
        assert raised.value.fault is Fault.REJECTED
        await gateway.complete(endpoint, ask(), "heavy", "small", [])
        return now() - began

    assert simulate(scenario, VirtualProvider(tpm=10_000)) < 1


def test_one_refusal_pauses_the_whole_lane_and_it_resumes_gently():
    refusals = [ModelError(Fault.THROTTLED, "Slow down.", retry_after=5)]
    provider = VirtualProvider(latency=1, fault=lambda _: refusals and refusals.pop())

    async def scenario(gateway):
        async with flood(gateway, 200):
            await asyncio.sleep(30)

    simulate(scenario, provider)
    times = [at - provider.sent[0][0] for at, _ in provider.sent]
    assert bisect(times, 0) == bisect(times, 5) == 16
    assert bisect(times, 5.2) <= 18
    assert len(times) == 201


def test_refusals_that_come_at_random_stop_pausing_the_lane_but_each_still_waits():
    dice, refused_at = random.Random(0), {}

    def at_random(request):
        assert now() - refused_at.get(request.messages[0].text, 0) >= 1
        if dice.random() < 0.1:
            refused_at[request.messages[0].text] = now()
            return ModelError(Fault.THROTTLED, "Slow down.", retry_after=1)
        return None

    async def scenario(gateway):
        began = now()
        await asyncio.gather(*(gateway.complete(ENDPOINT, ask(str(n)), "heavy", "swarm", []) for n in range(900)))
        return now() - began

    assert simulate(scenario, VirtualProvider(fault=at_random)) < len(refused_at) / 2


def test_workers_whose_shares_are_under_one_call_take_turns_after_a_pause():
    waits = []
    for place in range(3):
        limiter = RateLimiter()
        limiter.configure(replace(ENDPOINT, requests_per_minute=120), 0)
        limiter.reshare(1 / 3, 0)
        limiter.place = place / 3
        limiter.pause(5, None, 0)
        waits.append(limiter.delay(Call(ENDPOINT, ask(), fast=False), 5))

    assert waits == pytest.approx([0, 0.5, 1])


def test_a_limit_that_has_gone_is_outgrown():
    provider = VirtualProvider(rpm=300, headers=False)

    async def scenario(gateway):
        await swarm(gateway, 50)
        provider.allowances.clear()
        return await swarm(gateway, 500)

    assert simulate(scenario, provider) < 300 / 4


def test_another_user_of_the_same_key_is_made_room_for():
    provider = VirtualProvider(rpm=1200)

    async def scenario(gateway):
        work = asyncio.create_task(swarm(gateway, 100))
        while not work.done():
            provider.charge({"requests": 1})
            await asyncio.sleep(0.1)
        return work.result()

    assert simulate(scenario, provider) < 1.1 * 30
    assert provider.refused < 6
