"""When to give up on a call. One timer serves a whole call: chunks only note the time."""

import asyncio
import math
from dataclasses import dataclass

from agents.llm.errors import Fault

LINGER = 1.0  # after the last event, for the response to end so that its connection can be used again


@dataclass(frozen=True, slots=True)
class Deadlines:
    silence: float  # seconds without a byte; pings count
    overall: float


HOSTED = Deadlines(silence=180, overall=900)
LOCAL = Deadlines(silence=600, overall=3600)  # it may load a model first, and read the prompt on a CPU


@dataclass(slots=True)
class ServerQueue:
    """What the calls to one endpoint can tell of a queue in front of it."""

    moved: float = 0  # when a reply last grew
    newest_served: float = 0  # when the latest call whose reply has begun was sent


class Watchdog:
    """Expires `timeout`. The clocks do not run while the server is seen to be busy with earlier calls."""

    fault = Fault.TRANSIENT
    verdict = "timed out"

    def __init__(self, timeout: asyncio.Timeout, deadlines: Deadlines, queue: ServerQueue, lease: float | None) -> None:
        self.timeout, self.deadlines, self.queue = timeout, deadlines, queue
        self.lease = lease or math.inf  # seconds from the first token
        self.loop = asyncio.get_running_loop()
        self.sent = self.start = self.heard = self.loop.time()
        self.begun: float | None = None
        self.ended = False
        self.timer = self.loop.call_later(min(deadlines.silence, deadlines.overall, self.lease), self.check)

    def begin(self) -> None:
        self.begun = self.start = self.loop.time()
        self.queue.newest_served = max(self.queue.newest_served, self.sent)

    def linger(self) -> None:
        if not self.ended:
            self.ended = True
            self.timer.cancel()
            self.timer = self.loop.call_later(LINGER, self.expire)

    def check(self) -> None:
        now, deadlines = self.loop.time(), self.deadlines
        # Calls sent at about the same time arrive in any order.
        overtaken = self.queue.newest_served > self.sent + deadlines.silence / 10
        if self.begun is None and not overtaken:
            self.start = max(self.start, self.queue.moved)
        silent_at = max(self.heard, self.start) + deadlines.silence
        late_at = self.start + deadlines.overall
        spent_at = (self.begun or now) + self.lease
        if (due := min(silent_at, late_at, spent_at)) > now:
            self.timer = self.loop.call_later(due - now, self.check)
        elif due == silent_at:
            self.expire(f"sent nothing for {deadlines.silence:g} seconds")
        elif due == late_at:
            self.expire(f"did not finish its reply within {deadlines.overall:g} seconds")
        else:
            self.fault = Fault.OUT_OF_TIME
            self.expire(f"was still replying when the agent's {self.lease:g} seconds ran out")

    def expire(self, verdict: str = "") -> None:
        self.verdict, self.ended = verdict, True
        self.timeout.reschedule(0)
