"""A stored history in the shape that every provider accepts, whatever the model wrote and whenever a person spoke."""

import re
from collections.abc import Sequence

import msgspec

from agents.steps import Message, Reply, ToolCall, ToolMessage, UserMessage

UNSAFE = re.compile(r"[^a-zA-Z0-9_-]")
_decode_object = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def well_formed(messages: Sequence[Message]) -> list[Message]:
    """No empty message, and after each reply exactly one result per call, before anything that a user said."""
    ordered: list[Message] = []
    awaited: dict[str, int] = {}
    for message in messages:
        if isinstance(message, ToolMessage):
            if message.call_id in awaited:
                ordered[awaited.pop(message.call_id)] = message
        elif isinstance(message, Reply) and message.calls:
            ordered.append(message)
            awaited = {call.id: len(ordered) + index for index, call in enumerate(message.calls)}
            ordered += [ToolMessage(call.id, call.name, "This call was not run.", True) for call in message.calls]
        elif message.text.strip():
            ordered.append(message)
    if not ordered or isinstance(ordered[-1], Reply):  # else it is taken as a reply to be continued
        ordered.append(UserMessage("Continue."))
    return ordered


def object_arguments(call: ToolCall) -> str:
    """The call's arguments, or none if they are no JSON object: providers parse them, and refuse the history."""
    return call.arguments if is_object(call.arguments) else "{}"


def is_object(text: str) -> bool:
    try:
        _decode_object(text)
    except (ValueError, RecursionError):
        return False
    return True


def safe_name(name: str) -> str:
    return UNSAFE.sub("_", name)[:64] or "unnamed"
