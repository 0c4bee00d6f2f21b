import asyncio
from unittest.mock import Mock

import pytest

from agents.llm.request import Price
from agents.steps import ToolMessage
from tests.support.simulator import call, say


async def test_text_and_calls_arrive_whole_and_are_shown_live(ask, simulator, dialect):
    simulator.play([say("Let me look."), call("read", path="a.txt"), call("read", path="b.txt")])
    live, observer = [], Mock()
    reply = await ask(to=dialect, live=live, observer=observer)
    assert reply.text == "Let me look."
    assert [(each.name, each.arguments) for each in reply.calls] == [
        ("read", '{"path": "a.txt"}'),
        ("read", '{"path": "b.txt"}'),
    ]
    assert not reply.truncated
    assert "".join(live) == 'Let me look.{"path": "a.txt"}{"path": "b.txt"}'
    assert [name for name, *_ in observer.mock_calls] == ["on_headers", "on_first_token"]


async def test_a_result_goes_back_with_its_call_on_the_same_connection(ask, simulator, dialect):
    simulator.play(call("read", path="a.txt"), say("Done."))
    reply = await ask(to=dialect)
    await ask(reply, ToolMessage(reply.calls[0].id, "read", "the text"), to=dialect)
    asked = simulator.requests[-1]
    assert (asked.system, asked.tools, asked.tool_results) == ("Be brief.", ["read"], ["the text"])
    assert len(simulator.connections) == 1


@pytest.mark.parametrize(
    ("terms", "cost"), [({}, None), ({"free": True}, 0), ({"price": Price(2, 10, 0.2, 2.5)}, pytest.approx(0.003))]
)
async def test_a_reply_carries_its_usage_and_cost(ask, simulator, dialect, terms, cost):
    simulator.play(say("Hi", input_tokens=1000, output_tokens=100))
    reply = await ask(to=simulator.endpoint(dialect, **terms))
    assert (reply.usage.input_tokens, reply.usage.output_tokens, reply.cost_usd) == (1000, 100, cost)


async def test_no_pool_caps_the_streams(ask, simulator):
    all_here = asyncio.Barrier(150)

    @simulator.play
    async def model(asked):
        await all_here.wait()

    await asyncio.gather(*(ask() for _ in range(150)))
    assert simulator.peak == 150
