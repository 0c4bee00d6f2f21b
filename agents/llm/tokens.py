"""Token counts without a tokenizer, which would cost more than the rest of a call."""

from collections.abc import Iterator
from functools import lru_cache

import msgspec

from agents.llm.request import Prefix, Request
from agents.steps import Reply

BYTES_PER_TOKEN = 4
MESSAGE_FRAME = 32  # bytes allowed for a message's role and delimiters
TOOL_INSTRUCTIONS = 600  # tokens that a provider may add to explain tool use


def estimate_tokens(request: Request) -> int:
    """The typical size of the input."""
    return _input_bytes(request) // BYTES_PER_TOKEN + 1


def most_tokens(request: Request) -> int:
    """An upper bound on the input: no token is shorter than a byte."""
    return _input_bytes(request) + (TOOL_INSTRUCTIONS if request.prefix.tools else 0)


def tokens_in(text: str) -> int:
    return -(-_size(text) // BYTES_PER_TOKEN)


def _input_bytes(request: Request) -> int:
    return _prefix_bytes(request.prefix) + sum(_message_bytes(request))


def _message_bytes(request: Request) -> Iterator[int]:
    for message in request.messages:
        yield MESSAGE_FRAME + _size(message.text)
        if isinstance(message, Reply):
            yield sum(MESSAGE_FRAME + len(call.name) + _size(call.arguments) for call in message.calls)
            yield len(msgspec.json.encode(message.echo)) if message.echo else 0


@lru_cache(maxsize=256)
def _prefix_bytes(prefix: Prefix) -> int:
    return MESSAGE_FRAME + _size(prefix.system) + len(msgspec.json.encode(prefix.tools))


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
