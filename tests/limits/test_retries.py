import asyncio
from itertools import pairwise

import pytest

from agents.llm.errors import Fault, ModelError
from agents.llm.gateway import PROBE
from tests.support.virtual_time import ENDPOINT, VirtualProvider, ask, now, simulate, swarm


def failing(times, fault=Fault.TRANSIENT, retry_after=None):
    errors = [ModelError(fault, "Boom.", retry_after) for _ in range(times)]
    return VirtualProvider(fault=lambda _: errors and errors.pop())


def call(gateway, text="Hello", lane="heavy", live=None):
    return gateway.complete(ENDPOINT, ask(text), lane, "mission", [] if live is None else live)


def outcomes(calls):
    return asyncio.gather(*calls, return_exceptions=True)


def gaps(provider):
    return [later - earlier for (earlier, _), (later, _) in pairwise(provider.sent)]


def test_seven_failures_are_survived_with_growing_waits_and_no_stale_text():
    provider, live = failing(7), []
    simulate(lambda gateway: call(gateway, live=live), provider)
    assert live == ["reply"]
    assert gaps(provider)[:6] == sorted(gaps(provider)[:6])
    assert gaps(provider)[-1] > 10 * gaps(provider)[0]


def test_retries_are_jittered():
    provider = failing(10)
    simulate(lambda gateway: asyncio.gather(*(call(gateway) for _ in range(10))), provider)
    assert provider.sent[-1][0] - provider.sent[10][0] > 0.1


@pytest.mark.parametrize("lane", ["heavy", "fast"])
@pytest.mark.parametrize("fault", [Fault.TRANSIENT, Fault.THROTTLED])
def test_retry_after_is_honoured(fault, lane):
    provider = failing(7, fault, retry_after=20)
    simulate(lambda gateway: call(gateway, lane=lane), provider)
    assert gaps(provider) == [pytest.approx(20, abs=0.2)] * 7


def test_a_short_retry_after_takes_the_place_of_the_backoff():
    provider = failing(7, retry_after=0.1)
    simulate(call, provider)
    assert gaps(provider) == [pytest.approx(0.1, abs=0.03)] * 7


def test_throttling_spends_no_retries():
    errors = [ModelError(fault, "No.", 1) for fault in [Fault.TRANSIENT] * 7 + [Fault.THROTTLED] * 25]
    provider = VirtualProvider(fault=lambda _: errors and errors.pop())
    assert simulate(call, provider).text == "reply"
    assert PROBE not in [request for _, request in provider.sent]


@pytest.mark.parametrize("fault", [Fault.REJECTED, Fault.CONTEXT_TOO_LONG, Fault.UNUSABLE, Fault.OUT_OF_TIME])
def test_what_would_fail_again_is_not_retried(fault):
    provider = failing(1, fault)
    [error] = simulate(lambda gateway: outcomes([call(gateway)]), provider)
    assert (error.fault, len(provider.sent)) == (fault, 1)


@pytest.mark.parametrize("lane", ["heavy", "fast"])
@pytest.mark.parametrize(
    ("fault", "retry_after"),
    [(Fault.TRANSIENT, None), (Fault.THROTTLED, None), (Fault.THROTTLED, 1), (Fault.THROTTLED, 7200)],
)
def test_a_provider_that_stays_down_gives_one_message_and_is_then_tried_afresh(fault, retry_after, lane):
    provider = VirtualProvider()

    async def scenario(gateway):
        await swarm(gateway, 5)
        provider.fault, began = lambda _: ModelError(fault, "Boom.", retry_after), now()
        errors = await outcomes(call(gateway, lane=lane) for _ in range(40))
        assert now() - began < 90
        provider.fault = None
        assert await swarm(gateway, 14) < 5
        return {(error.fault, str(error)) for error in errors}

    [(fault, message)] = simulate(scenario, provider)
    assert fault is Fault.UNUSABLE
    assert "acme/large" in message
    assert "Boom." in message


def test_a_provider_that_hangs_is_not_waited_for_eight_times():
    class Silent(VirtualProvider):
        async def attempt(self, *_):
            await asyncio.sleep(90)
            raise ModelError(Fault.TRANSIENT, "Silence.")

    async def scenario(gateway):
        began = now()
        [error] = await outcomes([call(gateway)])
        return error.fault, now() - began

    assert simulate(scenario, Silent()) == (Fault.UNUSABLE, pytest.approx(180))


@pytest.mark.parametrize("others", [0, 1000], ids=["alone", "among others"])
@pytest.mark.parametrize("poisoned", [1, 5])
def test_a_poisoned_request_fails_alone(poisoned, others):
    provider = VirtualProvider(
        latency=1, fault=lambda request: request.messages[0].text == "poison" and ModelError(Fault.TRANSIENT, "Boom.")
    )

    async def scenario(gateway):
        errors, _ = await asyncio.gather(
            outcomes(call(gateway, "poison") for _ in range(poisoned)), swarm(gateway, others)
        )
        return [error.fault for error in errors]

    assert simulate(scenario, provider, heavy_slots=20) == [Fault.TRANSIENT] * poisoned
    assert (PROBE in [request for _, request in provider.sent]) == (not others)


@pytest.mark.parametrize("others", [0, 300], ids=["alone", "among others"])
def test_a_request_that_alone_is_always_throttled_fails_alone(others):
    provider = VirtualProvider(
        fault=lambda request: request.messages[0].text == "huge" and ModelError(Fault.THROTTLED, "No.", 1)
    )

    async def scenario(gateway):
        [error], _ = await asyncio.gather(outcomes([call(gateway, "huge")]), swarm(gateway, others))
        return error.fault

    assert simulate(scenario, provider) is (Fault.TRANSIENT if others else Fault.UNUSABLE)


def test_throttling_is_no_outage_while_long_calls_are_being_served():
    provider = VirtualProvider(latency=200)
    provider.fault = lambda _: provider.active > 3 and ModelError(Fault.THROTTLED, "Three at a time.", 1)

    async def scenario(gateway):
        calls = []
        for _ in range(5):
            calls.append(asyncio.create_task(call(gateway)))
            await asyncio.sleep(0.1)
        return await asyncio.gather(*calls)

    assert len(simulate(scenario, provider)) == 5
