"""The dual-lane semaphore of one model at one provider."""

import asyncio
from collections.abc import Callable
from math import inf
from typing import Any

from agents.llm.errors import ModelError
from agents.llm.limits.call import Call
from agents.llm.limits.queue import FairQueue
from agents.llm.limits.rate import RateLimiter
from agents.llm.limits.width import NARROWEST, START, Width
from agents.llm.request import Endpoint

FAST_SLOTS, LEAST_FAST_SLOTS = 16, 2
TICK_SECONDS = 0.02
SHORTEST_SLEEP = 0.001  # uvloop rounds a shorter one to nothing
IDLE_SECONDS = 60  # after which the heavy lane starts narrow again
REMEMBERED_ENDPOINTS = 256

Waiter = tuple[Call, asyncio.Future[None]]


class Lane:
    def __init__(self, size: int) -> None:
        self.size = size
        self.granted = inf  # by the fleet
        self.busy = 0
        self.queue: FairQueue[Waiter] = FairQueue()

    @property
    def demand(self) -> int:
        return self.busy + self.queue.length

    def has_room(self) -> bool:
        return self.busy < self.size and self.busy < self.granted

    def gauge(self) -> dict[str, int]:
        return {"size": self.size, "busy": self.busy, "waiting": self.queue.length}


class Gate:
    def __init__(self, name: str, heavy_slots: int | None, fast_slots: int | None, connections: int) -> None:
        self.name = name
        self.rate, self.width = RateLimiter(), Width()
        self.heavy, self.fast = Lane(START), Lane(max(LEAST_FAST_SLOTS, fast_slots or FAST_SLOTS))
        self.fixed_slots = heavy_slots
        self.most_slots: float = heavy_slots or inf  # for the whole fleet
        self.stalled = 0.0  # seconds, in all, for which the loop was too busy to keep time
        self.active_at = -inf
        self.on_wait: Callable[[], None] = lambda: None
        self._connections = connections
        self._endpoints: dict[int, Endpoint] = {}
        self._loop = asyncio.get_running_loop()
        self._wake: asyncio.TimerHandle | None = None
        self._ticker: asyncio.TimerHandle | None = None
        self._busy_since = self._tick_due = 0.0

    def configure(self, endpoint: Endpoint) -> None:
        """The newest Endpoint holds: missions that began earlier must not bring back the admin's old limits."""
        if id(endpoint) in self._endpoints:
            return
        if len(self._endpoints) == REMEMBERED_ENDPOINTS:
            del self._endpoints[next(iter(self._endpoints))]
        self._endpoints[id(endpoint)] = endpoint
        self.most_slots = min(self.fixed_slots or inf, endpoint.max_concurrency or inf)
        self.rate.configure(endpoint, self._loop.time())
        self.resize()

    def try_enter(self, call: Call) -> bool:
        lane, now = self._lane(call), self._loop.time()
        if not self._ticker:
            self._start_ticking(now)
        if lane.queue.length or not lane.has_room() or (self.fast.queue.length and self.fast.has_room()):
            return False
        if self.rate.delay(call, now):
            return False
        self._admit(call, lane, now)
        return True

    async def wait_to_enter(self, call: Call, flow: str) -> None:
        """A call that has a serial holds a slot and must `leave`, even if this was cancelled."""
        self.rate.check_size(call)
        queue, waiter = self._lane(call).queue, (call, self._loop.create_future())
        queue.add(flow, waiter)
        self.on_wait()
        try:
            self.dispatch()
            await waiter[1]
        finally:
            queue.discard(flow, waiter)

    def leave(self, call: Call) -> None:
        self._lane(call).busy -= 1
        self.width.left(call.serial)
        self.dispatch()

    def dispatch(self) -> None:
        """Let in whoever may go now. A fast call that waits for the rate has first claim on it."""
        for lane in self.fast, self.heavy:
            while lane.queue.length and lane.has_room():
                (call, turn), now = lane.queue.peek(), self._loop.time()
                try:
                    if not turn.done():
                        if delay := self.rate.delay(call, now):
                            self._dispatch_in(delay)
                            return
                        self._admit(call, lane, now)
                        turn.set_result(None)
                except ModelError as too_large:
                    turn.set_exception(too_large)
                lane.queue.pop()

    def fail_waiters(self, error: ModelError) -> None:
        for lane in self.fast, self.heavy:
            while lane.queue.length:
                if not (turn := lane.queue.pop()[1]).done():
                    turn.set_exception(ModelError(error.fault, str(error)))

    def stalled_by(self, now: float) -> float:
        return self.stalled + max(0, now - self._tick_due)

    def resize(self) -> None:
        size = self.fixed_slots or self.width.slots
        if self.rate.buckets and not self.fixed_slots:
            latency = self.width.latency or (self._loop.time() - self._busy_since if self._ticker else 0)
            # Twice rate times latency, because calls vary in length; and room to spend what has been saved up.
            needed = 2 * self.rate.calls_per_second() * self.rate.share * latency + NARROWEST
            size = min(size, needed + min(START, self.rate.calls_in_hand()))
        self.heavy.size = int(min(size, self.most_slots, self._connections))

    def gauges(self) -> dict[str, Any]:
        now, rate = self._loop.time(), self.rate
        return {
            "model": self.name,
            "heavy": self.heavy.gauge(),
            "fast": self.fast.gauge(),
            "rpm_limit": rate.per_minute("requests"),
            "rpm": rate.calls.since(now - 60),
            "tpm_limit": rate.per_minute("tokens", "input-tokens"),
            "tpm": rate.tokens.since(now - 60),
            "throttled": self.is_throttled(now),
        }

    def is_throttled(self, now: float) -> bool:
        return now < max(self.rate.held_at + 1, self.rate.paused_until) and bool(self.heavy.demand or self.fast.demand)

    def close(self) -> None:
        for timer in self._wake, self._ticker:
            if timer:
                timer.cancel()

    def _lane(self, call: Call) -> Lane:
        return self.fast if call.fast else self.heavy

    def _admit(self, call: Call, lane: Lane, now: float) -> None:
        lane.busy += 1
        self.rate.take(call, now)
        if not call.fast:
            self.width.sent(call.serial, lane.busy, now)

    def _dispatch_in(self, delay: float) -> None:
        if self._wake:
            self._wake.cancel()
        self._wake = self._loop.call_later(max(SHORTEST_SLEEP, delay), self.dispatch)

    def _start_ticking(self, now: float) -> None:
        if now - self.active_at > IDLE_SECONDS:
            self.width.start_again()
        self.active_at = self._busy_since = now
        self._tick_later(now)
        self.resize()

    def _tick_later(self, now: float) -> None:
        self._tick_due = now + TICK_SECONDS
        self._ticker = self._loop.call_later(TICK_SECONDS, self._tick)

    def _tick(self) -> None:
        now = self.active_at = self._loop.time()
        self.stalled = self.stalled_by(now)
        if self.heavy.demand or self.fast.demand:
            self._tick_later(now)
            self.resize()
            self.dispatch()
        else:
            self._ticker = None
