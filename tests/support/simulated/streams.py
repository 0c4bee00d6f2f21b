"""An answer as each vendor streams it."""

import json
from itertools import count

PIECES = 3
_ids = count(1)


def event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n".encode()
    name = f"event: {data['type']}\n" if "type" in data else ""
    return f"{name}data: {json.dumps(data, ensure_ascii=False)}\n\n".encode()


def delta(finish_reason=None, **fields):
    """One Chat Completions chunk."""
    return {"choices": [{"index": 0, "delta": fields, "finish_reason": finish_reason}]}


def block(index, opening, *deltas):
    """The events of one Messages content block."""
    return [
        {"type": "content_block_start", "index": index, "content_block": opening},
        *({"type": "content_block_delta", "index": index, "delta": each} for each in deltas),
        {"type": "content_block_stop", "index": index},
    ]


def ending(stop_reason="end_turn", **usage):
    return [{"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}, {"type": "message_stop"}]


def openai_events(answer, asked):
    events = [delta(role="assistant", content=piece) for piece in _pieces(answer.text)]
    for index, (name, arguments) in enumerate(answer.calls):
        opening = {"index": index, "id": f"call_{next(_ids)}", "type": "function", "function": {"name": name}}
        events.append(delta(tool_calls=[opening]))
        events += [delta(tool_calls=[{"index": index, "function": {"arguments": p}}]) for p in _pieces(arguments)]
    events.append(delta("length" if answer.truncated else "tool_calls" if answer.calls else "stop"))
    if asked.body.get("stream_options", {}).get("include_usage"):
        usage = {"prompt_tokens": asked.usage["input"], "completion_tokens": asked.usage["output"]}
        events.append({"choices": [], "usage": usage})
    return [*events, "[DONE]"]


def anthropic_events(answer, asked):
    usage = asked.usage
    counts = {
        "input_tokens": usage["input"] - usage["cached"] - usage["cache_write"],
        "cache_read_input_tokens": usage["cached"],
        "cache_creation_input_tokens": usage["cache_write"],
        "output_tokens": 1,
    }
    events = [{"type": "message_start", "message": {"role": "assistant", "content": [], "usage": counts}}]
    if answer.text:
        pieces = ({"type": "text_delta", "text": piece} for piece in _pieces(answer.text))
        events += block(0, {"type": "text", "text": ""}, *pieces)
    for index, (name, arguments) in enumerate(answer.calls, bool(answer.text)):
        pieces = ({"type": "input_json_delta", "partial_json": piece} for piece in _pieces(arguments))
        events += block(index, {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}, *pieces)
    stop_reason = "max_tokens" if answer.truncated else "tool_use" if answer.calls else "end_turn"
    return events + ending(stop_reason, output_tokens=usage["output"])


def _pieces(text):
    size = -(-len(text) // PIECES) or 1
    return [text[start : start + size] for start in range(0, len(text), size)]
