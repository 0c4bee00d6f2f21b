"""Anthropic's Messages API."""

from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from agents.llm.draft import Draft, DraftCall, ErrorEvent
from agents.llm.request import Prefix, Request
from agents.llm.turns import object_arguments, safe_name
from agents.llm.wire import Body, Wire
from agents.steps import Message, Reply, ToolMessage, Usage

CACHED = {"cache_control": {"type": "ephemeral"}}
THINKING = ("thinking", "redacted_thinking")


class MessagesWire(Wire):
    path = "/v1/messages"
    models_path = "/v1/models"
    cache_mark = "cache_control"

    def own_headers(self, key: str) -> dict[str, str]:
        return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})

    def compose(self, request: Request, messages: list[Message], max_tokens: int) -> Body:
        caching = self.cache_mark not in self.refused
        system, tools = _encoded(request.prefix, caching)
        turns: list[Body] = []
        for message in messages:
            role = "assistant" if isinstance(message, Reply) else "user"
            if not turns or turns[-1]["role"] != role:
                turns.append({"role": role, "content": []})
            turns[-1]["content"] += _blocks(message)
        # A long-lived run reads its own history back at each step. A micro-agent ends too soon to repay the write.
        if caching and not request.prefix.shared:
            turns[-1]["content"][-1] |= CACHED
        return {
            "system": system,
            "tools": tools,
            "messages": turns,
            "tool_choice": {"type": "tool", "name": request.force_tool} if request.force_tool else None,
            "max_tokens": max_tokens,
        }

    def draft(self, live: list[str]) -> Draft:
        return MessagesDraft(live)


@lru_cache(maxsize=256)
def _encoded(prefix: Prefix, caching: bool) -> tuple[Raw | None, Raw | None]:
    tools: list[Body] = [
        {"name": tool.name, "description": tool.description, "input_schema": tool.parameters} for tool in prefix.tools
    ]
    system: list[Body] = [{"type": "text", "text": prefix.system}] if prefix.system.strip() else []
    if caching and (blocks := system or tools):  # the cache reads tools, then system, then messages
        blocks[-1] |= CACHED
    return Raw(msgspec.json.encode(system)) if system else None, Raw(msgspec.json.encode(tools)) if tools else None


def _blocks(message: Message) -> list[Body]:
    if isinstance(message, ToolMessage):
        result = {"tool_use_id": safe_name(message.call_id), "content": message.text.strip() and message.text}
        return [{"type": "tool_result", **result, "is_error": message.is_error}]
    blocks: list[Body] = [{"type": "text", "text": message.text}] if message.text.strip() else []
    if isinstance(message, Reply):
        for call in message.calls:
            named = {"id": safe_name(call.id), "name": safe_name(call.name)}
            blocks.append({"type": "tool_use", **named, "input": Raw(object_arguments(call))})
        if message.echo and "anthropic" in message.echo:
            uses = iter(blocks[len(blocks) - len(message.calls) :])
            kept = [next(uses, None) if block is None else block for block in message.echo["anthropic"]]
            return [block for block in kept if block]
    return blocks


class Delta(Struct, gc=False):
    text: str | None = None
    partial_json: str | None = None
    thinking: str | None = None
    signature: str | None = None
    stop_reason: str | None = None


class Opening(Struct, gc=False):
    usage: dict[str, Any] | None = None


class Event(Struct, gc=False):
    type: str = ""
    index: int = 0
    delta: Delta | None = None
    content_block: dict[str, Any] | None = None
    message: Opening | None = None
    usage: dict[str, Any] | None = None
    error: Any = None
    content: list[dict[str, Any]] | None = None  # with `stop_reason`, from a server that does not stream
    stop_reason: str | None = None


_decode = msgspec.json.Decoder(Event).decode


class MessagesDraft(Draft):
    def __init__(self, live: list[str]) -> None:
        super().__init__(live)
        self.blocks: dict[int, tuple[Body, list[str]]] = {}  # each as it was opened, and its pieces
        self.counts: dict[str, int] = {}

    def take(self, event: bytes) -> None:
        if event == b"[DONE]":  # gateways add OpenAI's ending
            return
        taken = _decode(event)
        if taken.type == "content_block_delta" and taken.delta:
            self.extend(taken.index, taken.delta)
            return
        if taken.error or taken.type == "error":
            raise ErrorEvent(event)
        if taken.content_block:
            self.open(taken.index, taken.content_block)
        for index, block in enumerate(taken.content or ()):
            self.open(index, block)
        if counts := (taken.message or taken).usage:  # cumulative, so the last value of each wins
            self.counts |= {name: count for name, count in counts.items() if isinstance(count, int)}
        self.stop_reason = (taken.delta or taken).stop_reason or self.stop_reason
        if taken.type == "message_stop":
            self.ended = True

    def open(self, index: int, block: Body) -> None:
        self.begun = True
        pieces: list[str] = []
        self.blocks[index] = block, pieces
        if block.get("type") == "tool_use":
            self.calls.append(DraftCall(str(block.get("id") or ""), str(block.get("name") or ""), pieces))
            if block.get("input"):
                pieces.append(msgspec.json.encode(block["input"]).decode())
        elif block.get("text"):
            self.extend(index, Delta(text=str(block["text"])))

    def extend(self, index: int, delta: Delta) -> None:
        if index not in self.blocks:
            self.open(index, {"type": "text"})
        block, pieces = self.blocks[index]
        if shown := delta.partial_json or delta.text:
            pieces.append(shown)
            self.live.append(shown)
            if delta.text:
                self.text.append(shown)
        elif delta.thinking:
            pieces.append(delta.thinking)
            self.thoughts.append(delta.thinking)
        elif delta.signature:
            block["signature"] = delta.signature

    def reported_usage(self) -> Usage:
        count = self.counts.get
        read, written = count("cache_read_input_tokens", 0), count("cache_creation_input_tokens", 0)
        return Usage(count("input_tokens", 0) + read + written, read, written, count("output_tokens", 0))

    def echo(self) -> dict[str, Any] | None:
        """With thinking, the blocks must go back in their order. None holds the place of a call."""
        if not any(block.get("type") in THINKING for block, _ in self.blocks.values()):
            return None
        kept: list[Body | None] = []
        for block, pieces in self.blocks.values():
            kind, text = block.get("type"), "".join(pieces)
            if kind == "tool_use":
                kept.append(None)
            elif kind == "text" and text.strip():
                kept.append({"type": "text", "text": text})
            elif kind == "thinking" and block.get("signature"):  # unsigned, it was cut off and would be refused
                kept.append(block | {"thinking": f"{block.get('thinking') or ''}{text}"})
            elif kind == "redacted_thinking":
                kept.append(block)
        return {"anthropic": kept}
