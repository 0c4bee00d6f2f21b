"""The one way out to a model: lanes, rate limits and retries around the client's single attempts."""

import asyncio
import time
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, nullcontext
from math import inf
from typing import Any, NamedTuple

from msgspec.structs import replace

from agents.llm.client import ModelClient
from agents.llm.errors import Fault, ModelError
from agents.llm.limits.attempt import Attempt
from agents.llm.limits.call import Call
from agents.llm.limits.descriptors import most_connections
from agents.llm.limits.gate import SHORTEST_SLEEP, Gate
from agents.llm.limits.health import Health
from agents.llm.limits.patience import Patience
from agents.llm.limits.warmup import PromptCache
from agents.llm.request import Endpoint, LaneName, Prefix, Request
from agents.steps import Reply, UserMessage

PROBE = Request(Prefix("Answer in one word."), (UserMessage("Are you there?"),), max_output_tokens=16)

# Entered around each attempt at a request, since each may be billed.
Payer = Callable[[Call], AbstractAsyncContextManager[object]]


class Route(NamedTuple):
    """All that is kept about one model at one provider."""

    gate: Gate
    health: Health
    cache: PromptCache


class Gateway:
    """One for each event loop."""

    def __init__(
        self,
        redis_url: str = "",
        heavy_slots: int | None = None,
        fast_slots: int | None = None,
        patience: Patience | None = None,
    ) -> None:
        self.client = ModelClient()
        self.patience = patience or Patience()
        self._slots = heavy_slots, fast_slots, most_connections()
        self._routes: dict[tuple[str, str, str], Route] = {}
        self._fleet = None
        if redis_url:
            from agents.llm.limits.fleet import Fleet

            self._fleet = Fleet(redis_url)

    async def complete(
        self,
        endpoint: Endpoint,
        request: Request,
        lane: LaneName,
        flow: str,
        live: list[str],
        paying: Payer = nullcontext,
    ) -> Reply:
        """Never raises THROTTLED; raises TRANSIENT only if other requests work, and UNUSABLE if none does."""
        gate, health, cache = self._route(endpoint)
        patience, clock = self.patience, asyncio.get_running_loop().time
        started, began = time.time(), clock()
        entry = cache.entry_for(request.prefix, began) if endpoint.dialect == "anthropic" else None
        failures = refusals = 0
        hung, failed_at, refused_at = 0.0, inf, inf

        async def probe() -> Reply:
            return await Attempt(Call(endpoint, PROBE, fast=True), gate, health).run(self.client, flow, [])

        while True:
            call = Call(endpoint, request, lane == "fast")
            try:
                async with paying(call):
                    reply = await Attempt(call, gate, health, entry).run(self.client, flow, live)
                return replace(reply, timing=replace(reply.timing, started=started, queued=call.sent_at - began))
            except ModelError as error:
                live.clear()
                now = clock()
                if error.fault is Fault.THROTTLED:
                    refusals += health.worked_at > refused_at
                    refused_at = now
                    if refusals > patience.refusals:
                        raise ModelError(Fault.TRANSIENT, f"Always throttled, while others pass: {error}") from error
                    # Where its lane is not paused as a whole, the call that was refused waits by itself.
                    if gate.rate.paused_until < call.retry_at:
                        await asyncio.sleep(call.retry_at - now)
                    while call.fast and (pause := gate.rate.paused_until - clock()) > 0:
                        await asyncio.sleep(max(pause, SHORTEST_SLEEP))
                    health.check_outage(call.sent_at)
                    continue
                if error.fault is not Fault.TRANSIENT:
                    raise
                health.failed()
                health.check_wait(error.retry_after or 0, error, now)
                failures += 1
                hung += now - call.sent_at
                if failures > patience.retries and health.worked_at >= failed_at:
                    raise ModelError(Fault.TRANSIENT, f"Failed {failures} times. Last error: {error}") from error
                failed_at = now
                if failures > patience.retries or hung > patience.outage:
                    await health.confirm_working(failed_at, error, probe)
                await asyncio.sleep(patience.backoff(failures, error.retry_after))
                health.check_outage(failed_at)

    def heavy_slots(self, endpoint: Endpoint) -> int:
        return self._route(endpoint).gate.heavy.size

    def gauges(self) -> list[dict[str, Any]]:
        return [route.gate.gauges() for route in self._routes.values()]

    async def aclose(self) -> None:
        for route in self._routes.values():
            route.gate.close()
        if self._fleet:
            await self._fleet.aclose()
        await self.client.aclose()

    def _route(self, endpoint: Endpoint) -> Route:
        key = endpoint.provider, endpoint.model, endpoint.base_url
        if not (route := self._routes.get(key)):
            gate = Gate(endpoint.name, *self._slots)
            route = self._routes[key] = Route(gate, Health(gate, self.patience), PromptCache())
            if self._fleet:
                self._fleet.join(gate)
        route.gate.configure(endpoint)
        return route
