"""What goes back to the provider. The simulator refuses a history as the vendors would."""

import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.client import WIRES
from agents.llm.request import Endpoint, Prefix, Request
from agents.llm.tokens import estimate_tokens, most_tokens
from agents.steps import Reply, Step, ToolCall, ToolMessage, UserMessage
from tests.support.simulated.asked import Asked, Invalid
from tests.support.simulated.streams import block, delta, ending
from tests.support.simulator import raw, say


@pytest.fixture
def sent_back(ask, simulator):
    """The assistant message that a streamed reply becomes, after it has been stored and loaded."""

    async def sent_back(dialect, *chunks):
        simulator.play(raw(*chunks), say("Done."))
        reply = msgspec.json.decode(msgspec.json.encode(await ask(to=dialect)), type=Step)
        await ask(reply, *(ToolMessage(call.id, call.name, "ok") for call in reply.calls), to=dialect)
        return next(message for message in simulator.requests[-1].body["messages"] if message["role"] == "assistant")

    return sent_back


async def test_thinking_blocks_go_back_unchanged_and_in_order(sent_back):
    redacted = {"type": "redacted_thinking", "data": "opaque"}
    use = {"type": "tool_use", "id": "toolu_1", "name": "read", "input": {}}
    thoughts = {"thinking": "Hm, "}, {"thinking": "yes."}, {"signature": "signed"}
    message = await sent_back(
        "anthropic",
        *block(0, {"type": "thinking", "thinking": "", "signature": ""}, *thoughts),
        *block(1, {"type": "text", "text": ""}, {"text": "Looking."}),
        *block(2, use, {"partial_json": '{"path": "a"}'}),
        *block(3, redacted),
        *ending("tool_use"),
    )
    assert message["content"] == [
        {"type": "thinking", "thinking": "Hm, yes.", "signature": "signed"},
        {"type": "text", "text": "Looking."},
        use | {"input": {"path": "a"}},
        redacted,
    ]


async def test_reasoning_and_thought_signatures_go_back_unchanged(sent_back):
    signature = {"google": {"thought_signature": "signed"}}
    call = {"id": "1", "type": "function", "function": {"name": "read", "arguments": "{}"}, "extra_content": signature}
    detail = {"type": "reasoning.text", "index": 0}
    message = await sent_back(
        "openai",
        delta(reasoning_content="Hm, ", reasoning_details=[detail | {"text": "Hm, "}]),
        delta(reasoning_content="yes.", reasoning_details=[detail | {"text": "yes.", "signature": "s"}]),
        delta("stop", tool_calls=[call]),
    )
    assert message["reasoning_content"] == "Hm, yes."
    assert message["reasoning_details"] == [detail | {"text": "Hm, yes.", "signature": "s"}]
    assert message["tool_calls"] == [call]


async def test_words_spoken_during_a_call_follow_its_results(ask, simulator, dialect):
    reply = Reply(calls=(ToolCall("1", "read", "{}"), ToolCall("2", "read", "{}")))
    await ask(
        reply, ToolMessage("1", "read", "one"), UserMessage("Hurry."), ToolMessage("2", "read", "two"), to=dialect
    )
    assert [message.text for message in simulator.requests[0].messages[2:]] == ["one", "two", "Hurry."]


def test_the_simulator_refuses_a_call_without_its_result():
    call = {"id": "1", "function": {"name": "read", "arguments": "{}"}}
    with pytest.raises(Invalid, match="no results"):
        Asked("openai", {"messages": [{"role": "assistant", "tool_calls": [call]}]}, {}).validate()


texts = st.sampled_from(["", " \n", "words", "é\x00😀"])
arguments = st.sampled_from(["", "{}", '{"a": 1}', '{"a": [1,', "[1]", "null", '"a"', '{"a": 1} {}'])
calls = st.tuples(st.sampled_from(["read", "", "no such.tool"]), arguments, st.none() | texts)
turns = st.lists(st.tuples(texts, st.lists(calls, max_size=3), st.none() | texts), max_size=4)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(turns, st.sampled_from(["openai", "anthropic"]))
def test_any_stored_history_is_valid_on_the_wire_and_its_size_is_bounded(turns, dialect):
    history = [UserMessage("Go.")]
    for number, (text, made, spoken) in enumerate(turns):
        ids = [f"functions.read:{number}{index}" for index in range(len(made))]
        history.append(Reply(text, tuple(ToolCall(id, *call[:2]) for id, call in zip(ids, made, strict=True))))
        history += [] if spoken is None else [UserMessage(spoken)]
        history += [ToolMessage(id, "read", call[2]) for id, call in zip(ids, made, strict=True) if call[2] is not None]
    request = Request(Prefix("Be brief."), history)
    wire = WIRES[dialect](Endpoint("p", "m", dialect, "http://127.0.0.1"))
    asked = Asked(dialect, msgspec.json.decode(msgspec.json.encode(wire.body(request))), wire.headers)
    asked.validate()
    assert estimate_tokens(request) <= most_tokens(request) >= len(asked.text.encode())
