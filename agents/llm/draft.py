"""A reply while it streams in."""

import secrets
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

import msgspec

from agents.llm.request import Request
from agents.llm.tokens import estimate_tokens, tokens_in
from agents.steps import Reply, ToolCall, Usage

CUT_OFF = ("length", "max_tokens", "model_length", "model_context_window_exceeded")
_check_json = msgspec.json.Decoder(msgspec.Raw).decode


class ErrorEvent(Exception):
    """The stream carried an error, whose JSON is the argument."""


@dataclass(slots=True)
class DraftCall:
    id: str
    name: str
    pieces: list[str] = field(default_factory=list)
    echo: dict[str, Any] | None = None


class Draft(ABC):
    def __init__(self, live: list[str]) -> None:
        self.live = live
        self.text: list[str] = []
        self.thoughts: list[str] = []
        self.calls: list[DraftCall] = []
        self.stop_reason = ""
        self.begun = False  # the model has produced something
        self.ended = False  # the stream's last event has come

    @abstractmethod
    def take(self, event: bytes) -> None: ...

    @abstractmethod
    def reported_usage(self) -> Usage: ...

    @abstractmethod
    def echo(self) -> dict[str, Any] | None: ...

    def usage(self, request: Request) -> Usage:
        """As reported, and estimated where the server sent no count, so that budgets and leases still hold."""
        usage = self.reported_usage()
        is_counted = usage.output_tokens and (self.stop_reason or self.ended)  # Anthropic opens with a count of 1
        if usage.input_tokens and is_counted:
            return usage
        written = "".join([*self.thoughts, *self.text, *(piece for call in self.calls for piece in call.pieces)])
        return msgspec.structs.replace(
            usage,
            input_tokens=usage.input_tokens or estimate_tokens(request),
            output_tokens=usage.output_tokens if is_counted else max(usage.output_tokens, tokens_in(written)),
        )

    def finished_calls(self, request: Request) -> tuple[ToolCall, ...]:
        """The calls, each with an id that no other in the conversation has."""
        taken = {call.id for message in request.messages if isinstance(message, Reply) for call in message.calls}
        calls = []
        for call in self.calls:
            call_id = call.id if call.id and call.id not in taken else secrets.token_hex(5)[:9]  # Mistral wants 9
            taken.add(call_id)
            calls.append(ToolCall(call_id, call.name, "".join(call.pieces), call.echo))
        return tuple(calls)


def is_cut_off(call: ToolCall, at_limit: bool) -> bool:
    """Whether the arguments stop short, which some servers report as a normal call."""
    if not call.arguments.strip():
        return at_limit
    try:
        _check_json(call.arguments)
    except (ValueError, RecursionError) as error:
        return at_limit or "truncated" in str(error)
    return False
