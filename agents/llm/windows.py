"""The context window that a server really serves, which can be far below its model's."""

import asyncio
import time
from contextlib import suppress
from typing import Any

import aiohttp
import httpx
import msgspec

from agents.llm.prices import known_window
from agents.llm.transport import whole_body
from agents.llm.wire import Wire

ASKING_SECONDS = 2
LOADING_SECONDS = 120
FRESH_SECONDS = 60  # a local server may be restarted with another window
OLLAMA_SMALLEST = 4096
WINDOW_KEYS = ("max_model_len", "context_length", "context_window", "max_context_length", "max_input_tokens")
CATALOGUED = ("api.openai.com", "generativelanguage.googleapis.com")  # their lists of models give no windows


class Windows:
    def __init__(self, http: httpx.AsyncClient) -> None:
        self.http = http
        self.known: dict[Wire, int | None] = {}
        self.learning: dict[Wire, tuple[float, asyncio.Task[int | None]]] = {}

    async def of(self, wire: Wire) -> int | None:
        began, task = self.learning.get(wire, (0, None))
        if task is None or (task.done() and time.monotonic() - began > FRESH_SECONDS):
            task = asyncio.create_task(self._learn(wire))
            self.learning[wire] = time.monotonic(), task
        self.known[wire] = await asyncio.shield(task)
        return self.known[wire]

    def doubt(self, wire: Wire) -> None:
        """A prompt did not fit, so someone may be about to enlarge the window: ask again next time."""
        if wire in self.learning:
            self.learning[wire] = -FRESH_SECONDS, self.learning[wire][1]

    def cancel(self) -> None:
        for _, task in self.learning.values():
            task.cancel()

    async def _learn(self, wire: Wire) -> int | None:
        endpoint = wire.endpoint
        if wire.url.host not in CATALOGUED and (served := await self._served(wire)):
            return served
        if last := self.known.get(wire):  # a busy server may not answer in time
            return last
        return await asyncio.to_thread(known_window, endpoint.provider, endpoint.base_url, endpoint.model)

    async def _served(self, wire: Wire) -> int | None:
        model = wire.endpoint.model
        models, llama, ollama = await asyncio.gather(
            self._ask(wire, wire.url_of(wire.models_path)),
            self._ask(wire, _beside_v1(wire, "/props")),
            self._ask(wire, _beside_v1(wire, "/api/ps")),
        )
        if tokens := _count(llama.get("default_generation_settings"), "n_ctx"):
            return tokens
        if isinstance(ollama.get("models"), list):
            wire.is_ollama = True
            if not _entry(ollama["models"], "name", model):  # only a loaded model has a window
                await self._ask(wire, _beside_v1(wire, "/api/generate"), {"model": model}, LOADING_SECONDS)
                ollama = await self._ask(wire, _beside_v1(wire, "/api/ps"))
            return _count(_entry(ollama.get("models"), "name", model), "context_length") or OLLAMA_SMALLEST
        return _count(_entry(models.get("data"), "id", model), *WINDOW_KEYS)

    async def _ask(self, wire: Wire, url: httpx.URL, body: object = None, seconds: int = ASKING_SECONDS) -> Any:
        with suppress(httpx.RequestError, aiohttp.ClientError, OSError, ValueError, RecursionError):
            async with (
                asyncio.timeout(seconds),
                self.http.stream("POST" if body else "GET", url, headers=wire.headers, json=body) as response,
            ):
                wire.recognize(response.headers)
                answer = await whole_body(response)
            return msgspec.json.decode(answer, type=dict) if response.is_success else {}
        return {}


def _beside_v1(wire: Wire, path: str) -> httpx.URL:
    return wire.base_url.copy_with(path=wire.base_url.path.rstrip("/").removesuffix("/v1") + path)


def _entry(listing: object, key: str, model: str) -> object:
    entries = (entry for entry in listing if isinstance(entry, dict)) if isinstance(listing, list) else ()
    return next((entry for entry in entries if entry.get(key) in (model, f"{model}:latest")), None)


def _count(entry: object, *keys: str) -> int | None:
    values = map(entry.get, keys) if isinstance(entry, dict) else ()
    return next((value for value in values if isinstance(value, int) and value > 0), None)
