import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agents.llm.errors import Fault, ModelError
from agents.llm.sse import EventSplitter
from agents.steps import Usage
from tests.support.simulated.streams import block, delta, ending
from tests.support.simulator import call, raw, say

TEXT = {"type": "text", "text": ""}


def piece(arguments, name=None, **marks):
    return delta(tool_calls=[{**marks, "function": {"name": name, "arguments": arguments}}])


A, B = '{"path":"a"}', '{"path":"b"}'
TWO_CALLS = {
    "no index": [piece(A, "read", id="1"), piece(B, "read", id="2")],
    "no index, in pieces": [piece(A[:3], "read", id="1"), piece(A[3:]), piece(B[:3], "read", id="2"), piece(B[3:])],
    "all at index 0": [piece(A, "read", id="1", index=0), piece(B, "read", id="2", index=0)],
    "no ids": [piece(A, "read", index=0), piece(B, "read", index=1)],
    "neither": [piece(A, "read", id=""), piece(B, "read", id="")],
    "one id twice": [piece(A, "read", id="1", index=0), piece(B, "read", id="1", index=1)],
    "interleaved": [piece("", "read", index=0), piece("", "read", index=1), piece(A, index=0), piece(B, index=1)],
    "told apart by id": [piece("", "read", id="1"), piece("", "read", id="2"), piece(A, id="1"), piece(B, id="2")],
    "name repeated": [piece(part, "read", id=i, index=0) for i, part in [("1", A[:8]), ("1", A[8:]), ("2", B)]],
    "decoded already": [piece({"path": "a"}, "read", index=0), piece({"path": "b"}, "read", index=1)],
}


@pytest.mark.parametrize("shape", TWO_CALLS)
async def test_calls_are_told_apart_however_they_are_marked(ask, simulator, shape):
    simulator.play(raw(*TWO_CALLS[shape], delta("stop"), "[DONE]"))
    reply = await ask()
    assert [(each.name, each.arguments) for each in reply.calls] == [("read", A), ("read", B)]
    assert len({each.id for each in reply.calls} - {""}) == 2
    assert not reply.truncated


async def test_an_id_from_an_earlier_reply_is_not_used_again(ask, simulator):
    simulator.play(raw(piece(A, "read", id="call_0"), delta("tool_calls")))
    first = await ask()
    assert first.calls[0].id == "call_0" != (await ask(first)).calls[0].id


@pytest.mark.parametrize(
    ("answer", "truncated"),
    [
        (say("It was a dark", truncated=True), True),
        (call("read", '{"paths": ["a", "b'), True),
        (call("read", '{"paths": ["a", 1'), True),
        (call("read", "").using(output_tokens=4096), True),
        (call("read", ""), False),
        (call("read", "{'path': 'a'}"), False),
        (call("read", "[1]"), False),
    ],
)
async def test_a_cut_off_reply_is_flagged_and_never_repaired(ask, simulator, dialect, answer, truncated):
    simulator.play(answer)
    reply = await ask(to=dialect)
    assert reply.truncated is truncated
    assert tuple((each.name, each.arguments) for each in reply.calls) == answer.calls


async def test_comments_and_chunks_without_choices_are_passed_over_but_their_usage_is_read(ask, simulator):
    usage = {"prompt_tokens": 90, "completion_tokens": 7, "prompt_tokens_details": {"cached_tokens": 64}}
    chunks = b": PROCESSING\n\n", {"choices": []}, delta("stop", content="Hi"), {"choices": [], "usage": usage}
    simulator.play(raw(*chunks, "[DONE]"))
    reply = await ask()
    assert (reply.text, reply.usage) == ("Hi", Usage(90, 64, 0, 7))


async def test_thinking_that_is_counted_only_in_the_total_is_output(ask, simulator):
    usage = {"prompt_tokens": 90, "completion_tokens": 7, "total_tokens": 500}
    simulator.play(raw(delta("stop", content="Hi") | {"usage": usage}))
    assert (await ask()).usage.output_tokens == 410


async def test_usage_is_estimated_where_none_is_sent(ask, simulator):
    simulator.play(raw(delta("stop", content="word" * 100)))
    usage = (await ask()).usage
    assert usage.output_tokens == 100
    assert 20 < usage.input_tokens < 100


async def test_the_last_of_anthropics_cumulative_counts_wins(ask, simulator):
    opening = {"input_tokens": 5, "cache_read_input_tokens": 100, "cache_creation_input_tokens": 20, "output_tokens": 1}
    start = {"type": "message_start", "message": {"usage": opening}}
    end = ending(input_tokens=6, output_tokens=9, cache_read_input_tokens=None)
    simulator.play(raw(start, {"type": "ping"}, {"type": "novel"}, *end))
    assert (await ask(to="anthropic")).usage == Usage(126, 100, 20, 9)


@pytest.mark.parametrize(
    ("error", "fault"),
    [
        ({"type": "overloaded_error", "message": "Overloaded"}, Fault.TRANSIENT),
        ({"type": "rate_limit_error", "message": "Slow down"}, Fault.THROTTLED),
        ({"code": 402, "message": "Pay up"}, Fault.UNUSABLE),
        ({"type": "invalid_request_error", "message": "Bad"}, Fault.REJECTED),
        ("upstream broke", Fault.TRANSIENT),
    ],
)
async def test_an_error_inside_a_stream_fails_the_attempt_and_takes_back_its_text(
    ask, simulator, dialect, error, fault
):
    text = [delta(content="Half")] if dialect == "openai" else block(0, TEXT, {"type": "text_delta", "text": "Half"})
    simulator.play(raw(*text, {"type": "error", "choices": [], "error": error}, "[DONE]"))
    live = []
    with pytest.raises(ModelError) as failed:
        await ask(to=dialect, live=live)
    assert (failed.value.fault, live) == (fault, [])


@pytest.mark.parametrize(
    "answer",
    [
        raw(delta(content="Half")),
        raw(delta(content="Half"), drop=True),
        raw(delta(content="Half"), "{broken", delta("stop")),
        raw(delta(content="Half"), delta("error")),
        raw(b"data: \xff\n\n"),
        raw({"choices": 3}),
        raw(drop=True),
        raw(b"{}", content_type="application/json"),
    ],
)
async def test_a_broken_stream_is_never_taken_for_a_reply(ask, simulator, answer):
    simulator.play(answer)
    with pytest.raises(ModelError) as failed:
        await ask()
    assert failed.value.fault is Fault.TRANSIENT


@pytest.mark.parametrize(("to", "chunks"), [("openai", [delta("content_filter")]), ("anthropic", ending("refusal"))])
async def test_a_filtered_reply_is_rejected(ask, simulator, to, chunks):
    simulator.play(raw(*chunks))
    with pytest.raises(ModelError, match="declined") as failed:
        await ask(to=to)
    assert failed.value.fault is Fault.REJECTED


async def test_a_server_that_does_not_stream_is_understood(ask, simulator, dialect):
    whole = {
        "openai": {"choices": [{"message": {"content": "Hi"}, "finish_reason": "stop"}]},
        "anthropic": {"type": "message", "content": [{"type": "text", "text": "Hi"}], "stop_reason": "end_turn"},
    }
    simulator.play(raw(json.dumps(whole[dialect], indent=2).encode(), content_type="application/json"))
    assert (await ask(to=dialect)).text == "Hi"


async def test_a_stream_labelled_as_json_is_understood(ask, simulator):
    simulator.play(raw(delta(content="H"), delta("stop", content="i"), content_type="application/json"))
    assert (await ask()).text == "Hi"


async def test_odd_characters_pass_through(ask, simulator, dialect):
    text = "a\u2028b\u2029c\x85d\x00e\x0cf😀"
    simulator.play(say(text))
    assert (await ask(to=dialect)).text == text


@settings(derandomize=True, max_examples=200, deadline=None)
@given(
    st.lists(st.lists(st.text("ab:\u2028é", min_size=1), min_size=1, max_size=3), max_size=4),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(1, 12),
)
def test_events_do_not_depend_on_line_ends_or_on_where_chunks_break(events, line_end, size):
    text = "".join(": note\nevent: e\n" + "".join(f"data: {line}\n" for line in lines) + "\n" for lines in events)
    stream, splitter = text.replace("\n", line_end).encode(), EventSplitter()
    found = [event for start in range(0, len(stream), size) for event in splitter.feed(stream[start : start + size])]
    assert found == ["\n".join(lines).encode() for lines in events]
