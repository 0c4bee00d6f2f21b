import asyncio

import pytest

from agents.llm.errors import Fault, ModelError
from agents.llm.request import Prefix, ToolSpec
from tests.support.simulator import fail


def refuse(simulator, parameter, message):
    simulator.play(lambda asked: fail(400, message) if f"'{parameter}':" in str(asked.body) else None)


async def test_nothing_unset_is_sent(ask, simulator):
    await ask()
    assert set(simulator.requests[0].body) == {"model", "messages", "tools", "stream", "stream_options", "max_tokens"}


async def test_the_output_limit_changes_its_name_for_that_model_alone(ask, simulator):
    refuse(simulator, "max_tokens", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    await ask(max_output_tokens=77)
    await ask()
    await ask(to=simulator.endpoint(model="another"))
    assert [asked.status for asked in simulator.requests] == [400, 200, 200, 400, 200]
    assert simulator.requests[1].body["max_completion_tokens"] == 77


async def test_a_refused_temperature_is_dropped_for_all_siblings_and_each_run_is_told_once(ask, simulator, dialect):
    refuse(simulator, "temperature", "Unsupported value: 'temperature' does not support 0.2 with this model.")
    replies = await asyncio.gather(*(ask(to=dialect, temperature=0.2) for _ in range(5)))
    assert all("does not accept a temperature" in reply.notices[0] for reply in replies)
    simulator.requests.clear()
    assert (await ask(replies[0], to=dialect, temperature=0.2)).notices == ()
    assert len(simulator.requests) == 1


async def test_a_refused_forced_tool_becomes_a_reminder(ask, simulator, dialect):
    refuse(simulator, "tool_choice", 'tool_choice: type "tool" and "any" are not supported for this model.')
    await ask(to=dialect, force_tool="read")
    forced, reminded = simulator.requests
    assert (forced.forced_tool, reminded.forced_tool, reminded.user_texts[-1]) == ("read", None, "Call `read` now.")


@pytest.mark.parametrize(("to", "parameter"), [("openai", "stream_options"), ("anthropic", "cache_control")])
async def test_an_unknown_field_is_dropped(ask, simulator, to, parameter):
    refuse(simulator, parameter, f"{parameter}: Extra inputs are not permitted")
    assert (await ask(to=to)).text == "Done."
    assert [asked.status for asked in simulator.requests] == [400, 200]


@pytest.mark.parametrize(
    "message",
    [
        "max_tokens is too large: 4096. This model supports at most 2048 completion tokens, whereas you provided 4096.",
        "max_tokens: 4096 > 2048, which is the maximum allowed number of output tokens",
        "`max_tokens` must be less than or equal to `2048`, which is less than the `context_window`",
    ],
)
async def test_an_output_limit_above_the_models_is_lowered(ask, simulator, message):
    simulator.play(lambda asked: fail(400, message) if asked.body["max_tokens"] > 2048 else None)
    assert "at most 2,048 tokens" in (await ask()).notices[0]


async def test_a_refusal_that_dropping_does_not_cure_is_not_sent_for_ever(ask, simulator, dialect):
    simulator.play(fail(400, "Unsupported: temperature, cache_control, stream_options"))
    with pytest.raises(ModelError) as failed:
        await ask(to=dialect, temperature=1)
    assert (failed.value.fault, len(simulator.requests)) == (Fault.REJECTED, 2)


async def test_llama_cpp_gets_fresh_connections_and_is_forced_by_being_offered_one_tool(ask, simulator):
    simulator.headers = {"server": "llama.cpp"}
    prefix = Prefix("", (ToolSpec("read", "", {}), ToolSpec("report", "", {})))
    await ask(prefix=prefix)
    await ask(prefix=prefix, force_tool="report")
    asked = simulator.requests[1]
    assert (asked.tools, asked.body["tool_choice"], asked.headers["connection"]) == (["report"], "required", "close")
