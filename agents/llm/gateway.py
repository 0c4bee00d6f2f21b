"""The one way out to a model: lanes and retries around the client's single attempts."""

import asyncio
import random
import time
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from msgspec.structs import replace

from agents.llm.errors import Fault, ModelError
from agents.llm.request import Endpoint, LaneName, Request
from agents.steps import Reply

RETRIES = 7


class Gateway:
    def __init__(self, redis_url: str = "", heavy_slots: int | None = None, fast_slots: int | None = None) -> None:
        from agents.llm.client import ModelClient

        self.client = ModelClient()
        self._sizes = {"heavy": heavy_slots or 16, "fast": fast_slots or 8}
        self._lanes: dict[str, dict[str, asyncio.Semaphore]] = defaultdict(
            lambda: {lane: asyncio.Semaphore(size) for lane, size in self._sizes.items()}
        )

    async def complete(self, endpoint: Endpoint, request: Request, lane: LaneName, flow: str, live: list[str]) -> Reply:
        started, failures = time.time(), 0
        while True:
            try:
                async with self._lanes[endpoint.name][lane]:
                    queued = time.time() - started
                    reply = await self.client.attempt(endpoint, request, self, live)
                return replace(reply, timing=replace(reply.timing, started=started, queued=queued))
            except ModelError as error:
                failures += error.fault is Fault.TRANSIENT
                if error.fault not in (Fault.THROTTLED, Fault.TRANSIENT) or failures > RETRIES:
                    raise
                live.clear()
                await asyncio.sleep(error.retry_after or random.uniform(0.25, 0.5) * 2**failures)

    def on_headers(self, status: int, headers: Mapping[str, str]) -> None:
        pass

    def on_first_token(self) -> None:
        pass

    def heavy_slots(self, endpoint: Endpoint) -> int:
        return self._sizes["heavy"]

    def gauges(self) -> list[dict[str, Any]]:
        return []

    async def aclose(self) -> None:
        await self.client.aclose()
