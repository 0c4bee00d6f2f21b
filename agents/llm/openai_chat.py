"""OpenAI's Chat Completions, as also spoken by Azure, Gemini, OpenRouter, Ollama, vLLM and llama.cpp."""

import hashlib
import re
from functools import lru_cache
from typing import Any

import msgspec
from msgspec import Raw, Struct

from agents.llm.draft import Draft, DraftCall, ErrorEvent
from agents.llm.request import Endpoint, Prefix, Request
from agents.llm.turns import is_object, object_arguments, safe_name
from agents.llm.wire import Body, Wire
from agents.steps import Message, Reply, ToolCall, ToolMessage, Usage

AZURE = (".azure.com", ".azure.us", ".azure.cn")
TAKES_BREAKPOINTS = re.compile(r"gpt-(5\.([6-9]|\d\d)|[6-9])")
EXPLICIT = {"mode": "explicit"}


class ChatWire(Wire):
    path = "/chat/completions"
    models_path = "/models"
    cache_mark = "prompt_cache_breakpoint"

    def __init__(self, endpoint: Endpoint) -> None:
        super().__init__(endpoint)
        at_openai = self.url.host.endswith("api.openai.com")
        self.limit_name = "max_completion_tokens" if at_openai else "max_tokens"
        if not at_openai:
            self.refused.add("prompt_cache_key")
        if not (at_openai and TAKES_BREAKPOINTS.match(endpoint.model)):
            self.refused.add(self.cache_mark)

    def own_headers(self, key: str) -> dict[str, str]:
        if not key:
            return {}
        return {"authorization": f"Bearer {key}"} | ({"api-key": key} if self.url.host.endswith(AZURE) else {})

    def compose(self, request: Request, messages: list[Message], max_tokens: int) -> Body:
        # Left to itself, a model that takes breakpoints sets one after the target, which siblings do not share.
        marked = request.prefix.shared and self.cache_mark not in self.refused
        system, tools, cache_key = _encoded(request.prefix, marked)
        named = {"type": "function", "function": {"name": request.force_tool}}
        return {
            "messages": [*system, *map(_message, messages)],
            "tools": tools,
            "tool_choice": ("required" if self.is_llama_cpp else named) if request.force_tool else None,
            self.limit_name: max_tokens,
            "stream_options": {"include_usage": True},
            "prompt_cache_key": cache_key,
            "prompt_cache_options": EXPLICIT if marked else None,
        }

    def adapt(self, body: Body, refusal: str) -> bool:
        if "max_tokens" in body and "max_completion_tokens" in refusal and "support" in refusal:
            self.limit_name = "max_completion_tokens"
            return True
        return super().adapt(body, refusal)

    def draft(self, live: list[str]) -> Draft:
        return ChatDraft(live)


@lru_cache(maxsize=256)
def _encoded(prefix: Prefix, marked: bool) -> tuple[list[Raw], Raw | None, str]:
    content = [{"type": "text", "text": prefix.system, ChatWire.cache_mark: EXPLICIT}] if marked else prefix.system
    system = msgspec.json.encode({"role": "system", "content": content})
    tools = msgspec.json.encode([{"type": "function", "function": tool} for tool in prefix.tools])
    cache_key = hashlib.sha256(tools + system).hexdigest()[:32]
    return [Raw(system)] if prefix.system else [], Raw(tools) if prefix.tools else None, cache_key


def _message(message: Message) -> Body:
    if isinstance(message, ToolMessage):
        return {"role": "tool", "tool_call_id": message.call_id, "content": message.text or "(no output)"}
    if not isinstance(message, Reply):
        return {"role": "user", "content": message.text}
    sent: Body = {"role": "assistant", "content": message.text}
    if message.calls:
        sent["tool_calls"] = [_call(call) for call in message.calls]
    return sent | message.echo.get("openai", {}) if message.echo else sent


def _call(call: ToolCall) -> Body:
    function = {"name": safe_name(call.name), "arguments": object_arguments(call)}
    return {"id": call.id, "type": "function", "function": function, **(call.echo or {})}


class Function(Struct, gc=False):
    name: str | None = None
    arguments: str | dict[str, Any] | None = None


class CallDelta(Struct, gc=False):
    index: int | None = None
    id: str | None = None
    function: Function | None = None
    extra_content: Any = None  # Gemini's thought signature


class Delta(Struct, gc=False):
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[CallDelta] | None = None
    reasoning_content: str | None = None  # DeepSeek, llama.cpp
    reasoning: str | None = None  # Ollama, vLLM, OpenRouter
    reasoning_details: list[dict[str, Any]] | None = None  # OpenRouter


class Choice(Struct, gc=False):
    delta: Delta | None = None
    message: Delta | None = None  # from a server that does not stream
    finish_reason: str | None = None
    error: Any = None


class CacheCounts(Struct, gc=False):
    cached_tokens: int | None = None
    cache_write_tokens: int | None = None


class Counts(Struct, gc=False):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    total_tokens: int | None = None
    prompt_tokens_details: CacheCounts | None = None
    prompt_cache_hit_tokens: int | None = None  # DeepSeek


class Chunk(Struct, gc=False):
    choices: list[Choice] | None = None
    usage: Counts | None = None
    error: Any = None


_decode = msgspec.json.Decoder(Chunk, strict=False).decode


class ChatDraft(Draft):
    def __init__(self, live: list[str]) -> None:
        super().__init__(live)
        self.by_index: dict[int | None, DraftCall] = {}
        self.reasoning: list[str] | None = None
        self.details: list[dict[str, Any]] = []
        self.counts = Counts()

    def take(self, event: bytes) -> None:
        if event == b"[DONE]":
            self.ended = True
            return
        chunk = _decode(event)
        if chunk.error:
            raise ErrorEvent(event)
        if chunk.usage:
            self.counts = chunk.usage
        if not chunk.choices:
            return
        choice = chunk.choices[0]
        if choice.finish_reason:
            self.stop_reason = choice.finish_reason
            if choice.error or choice.finish_reason in ("error", "insufficient_system_resource"):
                raise ErrorEvent(msgspec.json.encode(choice.error or choice.finish_reason))
        if not (delta := choice.delta or choice.message):
            return
        if text := delta.content or delta.refusal:
            if not isinstance(text, str):  # Mistral's list of parts
                text = "".join(str(part.get("text", "")) for part in text)
            self.text.append(text)
            self.live.append(text)
            self.begun = True
        if delta.tool_calls:
            for piece in delta.tool_calls:
                self.take_call(piece)
            self.begun = True
        if delta.reasoning_content is not None or delta.reasoning or delta.reasoning_details:
            self.take_reasoning(delta)

    def take_call(self, piece: CallDelta) -> None:
        function = piece.function or Function()
        call = self.by_index.get(piece.index)
        if call is None or piece.id or function.name:
            call = self.by_index[piece.index] = self.call_for(piece, function, call)
        if piece.extra_content:
            call.echo = {"extra_content": piece.extra_content}
        if arguments := function.arguments:
            text = arguments if isinstance(arguments, str) else msgspec.json.encode(arguments).decode()
            call.pieces.append(text)
            self.live.append(text)

    def call_for(self, piece: CallDelta, function: Function, call: DraftCall | None) -> DraftCall:
        """The call that a piece belongs to. Servers omit or repeat indexes and ids, so neither alone can tell."""
        call_id, name = piece.id or "", function.name or ""
        if not name:
            same_id = (known for known in reversed(self.calls) if call_id and known.id == call_id)
            call = next(same_id, call or (self.calls[-1] if self.calls and piece.index is None else None))
        elif call and call.name and _starts_anew(call, call_id, name, function.arguments):
            call = None
        if call is None:
            self.calls.append(call := DraftCall(call_id, name))
        call.id, call.name = call.id or call_id, call.name or name
        return call

    def take_reasoning(self, delta: Delta) -> None:
        if thought := delta.reasoning_content or delta.reasoning:
            self.begun = True
            self.thoughts.append(thought)
        if delta.reasoning_content is not None:
            self.reasoning = self.reasoning or []
            self.reasoning.append(delta.reasoning_content)
        for detail in delta.reasoning_details or ():
            last = self.details[-1] if self.details else {}
            key = {"reasoning.text": "text", "reasoning.summary": "summary"}.get(str(detail.get("type")))
            if key and (last.get("type"), last.get("index")) == (detail["type"], detail.get("index")):
                joined = f"{last.get(key) or ''}{detail.get(key) or ''}"
                last |= {name: value for name, value in detail.items() if value} | {key: joined}
            else:
                self.details.append(detail)

    def reported_usage(self) -> Usage:
        counts, cache = self.counts, self.counts.prompt_tokens_details or CacheCounts()
        prompt = counts.prompt_tokens or 0
        output = max(counts.completion_tokens or 0, (counts.total_tokens or 0) - prompt)  # Gemini omits its thinking
        cached = cache.cached_tokens or counts.prompt_cache_hit_tokens or 0
        return Usage(prompt, cached, cache.cache_write_tokens or 0, output)

    def echo(self) -> dict[str, Any] | None:
        echo: Body = {"reasoning_details": self.details} if self.details else {}
        if self.reasoning is not None:
            echo["reasoning_content"] = "".join(self.reasoning)
        return {"openai": echo} if echo else None


def _starts_anew(call: DraftCall, call_id: str, name: str, arguments: object) -> bool:
    """Whether a named piece opens another call, rather than repeating the name of this one."""
    if name != call.name or (call_id and call.id and call_id != call.id):
        return True
    opens = isinstance(arguments, dict) or str(arguments).lstrip().startswith("{")
    return opens and is_object("".join(call.pieces))
