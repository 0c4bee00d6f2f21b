import asyncio

import pytest

from agents.llm.errors import Fault, ModelError
from agents.llm.watchdog import Deadlines
from tests.support.simulated.streams import delta
from tests.support.simulator import raw

PING = (b": ping\n\n", 0.05)
WORD = (delta(content="a"), 0.05)
END = (delta("stop"), "[DONE]")


@pytest.fixture(autouse=True)
def impatient(model_client):
    model_client.deadlines = Deadlines(silence=0.5, overall=1.5)


@pytest.mark.parametrize(
    ("chunks", "verdict"), [((60,), "sent nothing"), ((*WORD, 60), "sent nothing"), (PING * 500, "did not finish")]
)
async def test_silence_and_endless_pings_both_end(ask, simulator, chunks, verdict):
    simulator.play(raw(*chunks))
    with pytest.raises(ModelError, match=verdict) as failed:
        await ask()
    assert failed.value.fault is Fault.TRANSIENT


async def test_pings_keep_a_call_alive_and_spend_no_lease(ask, simulator):
    simulator.play(raw(*PING * 14, *WORD, *END))
    timing = (await ask(stream_seconds=0.4)).timing
    assert timing.first_token > 0.5 > timing.working


async def test_a_reply_that_outlasts_the_lease_is_out_of_time(ask, simulator):
    simulator.play(raw(*WORD * 500))
    with pytest.raises(ModelError) as failed:
        await ask(stream_seconds=0.1)
    assert failed.value.fault is Fault.OUT_OF_TIME


async def test_a_servers_queue_fails_no_call(ask, simulator):
    simulator.one_at_a_time, simulator.latency = True, 0.1
    replies = await asyncio.gather(*(ask(stream_seconds=0.4) for _ in range(18)))
    assert max(reply.timing.first_token for reply in replies) > 1.5


async def test_a_call_that_later_ones_overtake_is_not_taken_to_be_queued(ask, simulator):
    simulator.play(raw(60), raw(*WORD, *END))
    stuck = asyncio.create_task(ask())
    async with asyncio.timeout(20):
        while not stuck.done():
            await (ask() if simulator.requests else asyncio.sleep(0.01))
    assert "sent nothing" in str(stuck.exception())


async def test_a_socket_left_open_after_the_last_event_does_not_lose_the_reply(ask, simulator):
    simulator.play(raw(*WORD, *END, 60))
    assert (await ask()).text == "a"


async def test_cancelling_hangs_up(ask, simulator):
    simulator.play(raw(*WORD * 2000))
    live = []
    task = asyncio.create_task(ask(live=live))
    async with asyncio.timeout(20):
        while not live:
            await asyncio.sleep(0.01)
        task.cancel()
        while simulator.active:
            await asyncio.sleep(0.01)
    assert task.cancelled()
