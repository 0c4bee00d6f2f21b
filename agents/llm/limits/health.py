"""Whether a provider works at all, as against one request that does not."""

import asyncio
from collections.abc import Awaitable, Callable
from math import inf

from agents.llm.errors import Fault, ModelError
from agents.llm.limits.call import Call
from agents.llm.limits.gate import Gate
from agents.llm.limits.patience import Patience

PROBES = 3
FAILURES_TO_NARROW = 16  # in a row


class Health:
    def __init__(self, gate: Gate, patience: Patience) -> None:
        self.worked_at = -inf  # when the newest call that succeeded was sent
        self._gate, self._patience = gate, patience
        self._failures = self._pauses = 0  # in a row
        self._throttled_since = 0.0
        self._outage: tuple[float, str] = (-inf, "")
        self._probing = asyncio.Lock()

    def succeeded(self, call: Call) -> None:
        self.worked_at = max(self.worked_at, call.sent_at)
        self._failures = self._pauses = 0

    def failed(self) -> None:
        self._failures += 1
        if self._failures % FAILURES_TO_NARROW == 0:
            self._gate.width.back_off()

    def throttled(self, call: Call, error: ModelError, now: float) -> None:
        """Pause the lane. Raises if no wait would help."""
        rate, patience = self._gate.rate, self._patience
        rate.calls.add(-1, now)
        rate.strays.count(refused=True)
        rate.check_size(call)
        is_news = rate.is_news(call, now)
        if is_news:
            if not self._pauses or now - rate.paused_until > patience.outage:
                self._pauses, self._throttled_since = 0, now
            self._pauses += 1
        pause = error.retry_after
        if not pause:
            pause = patience.backoff(self._pauses) if is_news else 0
            # A reset is when the whole allowance is back, which is seldom worth waiting for at the first refusal.
            if is_news and self._pauses > 2:
                pause = max([pause, *(each.reset or 0 for each in call.allowances.values() if each.remaining == 0)])
        self.check_wait(pause, error, now)
        lasted = now - self._throttled_since
        most = patience.outage if self._pauses > patience.retries else patience.longest_wait
        # Calls that got in and are still at work show that the provider is only busy.
        if is_news and lasted > most and self._gate.heavy.busy + self._gate.fast.busy - rate.unanswered <= 1:
            raise self._give_up(f"has refused every request for {lasted:.0f} seconds", error, now)
        call.retry_at = now + pause
        rate.refused(call, pause, now)

    def check_wait(self, seconds: float, error: ModelError, now: float) -> None:
        if seconds > self._patience.longest_wait:
            raise self._give_up(f"asks for a wait of {seconds / 60:,.0f} minutes", error, now)

    async def confirm_working(self, since: float, error: ModelError, probe: Callable[[], Awaitable[object]]) -> None:
        """Raises unless a call sent after `since` has succeeded, or a trivial one does now."""
        clock = asyncio.get_running_loop().time
        async with self._probing:
            began = clock()
            for failures in range(1, PROBES + 1):
                self.check_outage(since)
                if self.worked_at >= since:
                    return
                try:
                    await probe()
                    return
                except ModelError as refusal:
                    if refusal.fault is Fault.UNUSABLE:
                        raise
                    if refusal.fault in (Fault.REJECTED, Fault.CONTEXT_TOO_LONG):  # it is there to say no
                        self.worked_at = clock()
                        return
                if failures == PROBES or clock() - began > self._patience.outage:
                    break
                await asyncio.sleep(self._patience.backoff(failures))
            if self.worked_at < since:
                raise self._give_up("is not answering", error, clock())

    def check_outage(self, since: float) -> None:
        """Requests that were failing when an outage was declared share its message. Later ones start afresh."""
        declared_at, message = self._outage
        if declared_at > max(since, self.worked_at):
            raise ModelError(Fault.UNUSABLE, message)

    def _give_up(self, what: str, error: ModelError, now: float) -> ModelError:
        outage = ModelError(Fault.UNUSABLE, f"{self._gate.name} {what}. Resume when it is back. Last error: {error}")
        self._outage = now, str(outage)
        self._pauses = 0
        self._gate.rate.lift_pause()
        self._gate.fail_waiters(outage)
        return outage
