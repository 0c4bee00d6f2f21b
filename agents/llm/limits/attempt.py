"""One pass through the gate to the provider, telling the gate all that it sees on the way."""

import asyncio
from collections.abc import Mapping

from agents.llm.client import ModelClient
from agents.llm.errors import Fault, ModelError
from agents.llm.limits.call import Call
from agents.llm.limits.gate import Gate
from agents.llm.limits.headers import read_allowances
from agents.llm.limits.health import Health
from agents.llm.limits.warmup import CacheEntry
from agents.steps import Reply, Usage

GROWTH_AHEAD = 4  # the lane grows to this many times the demand, which in turn follows the lane


class Attempt:
    def __init__(self, call: Call, gate: Gate, health: Health, cache_entry: CacheEntry | None = None) -> None:
        self.call = call
        self._gate, self._health, self._cache_entry = gate, health, cache_entry
        self._clock = asyncio.get_running_loop().time
        self._leading = self._answered = False
        self._first_token_at: float | None = None
        self._stalled_before = 0.0

    async def run(self, client: ModelClient, flow: str, live: list[str]) -> Reply:
        call, gate, entry = self.call, self._gate, self._cache_entry
        try:
            if entry:
                self._leading = await entry.wait_or_lead()
                call.cached_tokens = 0 if self._leading else entry.tokens
            if not gate.try_enter(call):
                await gate.wait_to_enter(call, flow)
            self._stalled_before = gate.stalled
            try:
                reply = await client.attempt(call.endpoint, call.request, self, live)
            except ModelError as error:
                # Before the slot is free, or the next call would go straight into the same refusal.
                if error.fault is Fault.THROTTLED:
                    self._health.throttled(call, error, self._clock())
                raise
            self._succeeded(reply)
            return reply
        finally:
            self._step_down()
            if call.serial:
                gate.rate.unanswered -= not self._answered
                gate.leave(call)

    def on_headers(self, status: int, headers: Mapping[str, str]) -> None:
        rate = self._gate.rate
        self.call.allowances = read_allowances(headers)
        rate.answered(self.call, status != 429, self._clock())
        rate.unanswered -= not self._answered
        self._answered = True

    def on_first_token(self) -> None:
        call, gate = self.call, self._gate
        now = self._first_token_at = self._clock()
        if self._cache_entry:
            self._cache_entry.used(now)
            self._step_down()
        if not (call.fast or gate.fixed_slots):
            stalled = gate.stalled_by(now) - self._stalled_before
            most = min(GROWTH_AHEAD * gate.heavy.demand, 2 * gate.heavy.size)
            gate.width.first_token(call.serial, call.sent_at, now, stalled, most)
            gate.resize()
            gate.dispatch()

    def on_lost(self, usage: Usage) -> None:
        self.call.used = usage

    def _succeeded(self, reply: Reply) -> None:
        call, now = self.call, self._clock()
        call.used = reply.usage
        self._gate.rate.settle(call, reply.usage, now)
        self._health.succeeded(call)
        if not call.fast:
            self._gate.width.finished(now - call.sent_at, now - (self._first_token_at or now))

    def _step_down(self) -> None:
        if self._leading and self._cache_entry:
            self._leading = False
            self._cache_entry.step_down()
