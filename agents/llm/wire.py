"""How to speak to one endpoint, and what it has been found to refuse."""

import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import httpx
import msgspec

from agents.llm.draft import Draft
from agents.llm.errors import Fault, ModelError
from agents.llm.request import Endpoint, Request
from agents.llm.turns import well_formed
from agents.steps import Message, Reply, UserMessage

Body = dict[str, Any]

OUTPUT_CAP = re.compile(
    r"max_(?:completion_)?tokens.*?(?:at most|less than or equal to|\d >|valid range of \w+ is \[1,) `?(\d+)"
)
# What a request can do without, and the words by which a refusal names it.
OPTIONAL = {
    "temperature": re.compile("temperature"),
    "tool_choice": re.compile("tool[_ ]choice|forced tool"),
    "stream_options": re.compile("stream_options|include_usage"),
    "prompt_cache_key": re.compile("prompt_cache_key"),
    "prompt_cache_options": re.compile("prompt_cache_(options|breakpoint)"),
}


class Wire(ABC):
    path: str  # of a call, under the base URL
    models_path: str
    cache_mark: str  # the key that marks the end of a prefix to be cached

    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self.base_url = _checked_url(endpoint)
        self.url = self.url_of(self.path)
        key = endpoint.api_key.strip()
        if not (key.isascii() and key.isprintable()):
            raise ModelError(Fault.UNUSABLE, f"The API key of {endpoint.name} has stray characters. Enter it again.")
        common = {"content-type": "application/json", "accept-encoding": "identity", "user-agent": "hydra-swarm"}
        self.headers = httpx.Headers(common | self.own_headers(key))
        if self.url.userinfo and "authorization" in self.headers:
            raise ModelError(Fault.UNUSABLE, f"{endpoint.name} has a key, and a password in its base URL. Keep one.")
        self.refused: set[str] = set()
        self.output_cap: int | None = None
        self.is_llama_cpp = self.is_ollama = False

    @abstractmethod
    def own_headers(self, key: str) -> dict[str, str]: ...

    @abstractmethod
    def compose(self, request: Request, messages: list[Message], max_tokens: int) -> Body:
        """The request in this dialect. Fields that are None or refused are left out afterwards."""

    @abstractmethod
    def draft(self, live: list[str]) -> Draft: ...

    def url_of(self, path: str) -> httpx.URL:
        return self.base_url.copy_with(path=self.base_url.path.rstrip("/") + path)

    def recognize(self, headers: Mapping[str, str]) -> None:
        if not self.is_llama_cpp and headers.get("server") == "llama.cpp":
            self.is_llama_cpp = True
            self.headers["connection"] = "close"  # it hangs up after each stream, unannounced

    def body(self, request: Request) -> Body:
        if request.force_tool and self.is_llama_cpp:  # it can force a call, but not say of which tool
            only = tuple(tool for tool in request.prefix.tools if tool.name == request.force_tool)
            request = replace(request, prefix=replace(request.prefix, tools=only))
        messages = well_formed(request.messages)
        if request.force_tool and "tool_choice" in self.refused:
            messages.append(UserMessage(f"Call `{request.force_tool}` now."))
        body = self.compose(request, messages, self.max_tokens(request))
        body |= {"model": self.endpoint.model, "stream": True, "temperature": request.temperature}
        return {name: value for name, value in body.items() if value is not None and name not in self.refused}

    def max_tokens(self, request: Request) -> int:
        return min(request.max_output_tokens, self.output_cap or request.max_output_tokens)

    def adapt(self, body: Body, refusal: str) -> bool:
        """Learn from a refusal of `body`. True if the request is now worth sending again."""
        asked = body.get("max_tokens") or body.get("max_completion_tokens", 0)
        if (cap := OUTPUT_CAP.search(refusal)) and 0 < int(cap[1]) < asked:
            self.output_cap = int(cap[1])
            return True
        named = {name for name, words in OPTIONAL.items() if name in body and words.search(refusal)}
        if self.cache_mark in refusal and f'"{self.cache_mark}":'.encode() in msgspec.json.encode(body):
            named.add(self.cache_mark)
        self.refused |= named
        return bool(named)

    def notices(self, request: Request) -> tuple[str, ...]:
        """What people should know was changed, said once in each run."""
        notices = []
        if request.temperature is not None and "temperature" in self.refused:
            notices.append(f"{self.endpoint.name} does not accept a temperature, so its default was used.")
        if self.output_cap and self.output_cap < request.max_output_tokens:
            notices.append(f"{self.endpoint.name} writes at most {self.output_cap:,} tokens a reply.")
        if not notices:
            return ()
        told = {notice for message in request.messages if isinstance(message, Reply) for notice in message.notices}
        return tuple(notice for notice in notices if notice not in told)


def _checked_url(endpoint: Endpoint) -> httpx.URL:
    try:
        url = httpx.URL(endpoint.base_url.strip())
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise ModelError(Fault.UNUSABLE, f"The base URL of {endpoint.name} must look like https://host/path.")
    return url
