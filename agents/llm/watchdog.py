"""When to give up on a call. One timer serves a whole call: chunks only note the time."""

import asyncio
from dataclasses import dataclass

LINGER = 1.0  # after the last event, for the response to end so that its connection can be used again


@dataclass(frozen=True, slots=True)
class Patience:
    silence: float  # seconds without a byte; pings count
    overall: float


HOSTED = Patience(silence=180, overall=900)
LOCAL = Patience(silence=600, overall=3600)  # it may load a model first, and read the prompt on a CPU


@dataclass(slots=True)
class ServerQueue:
    """What the calls to one endpoint can tell of a queue in front of it."""

    moved: float = 0  # when a reply last grew
    newest_served: float = 0  # when the latest call whose reply has begun was sent


class Watchdog:
    """Expires `timeout`. The clocks do not run while the server is seen to be busy with earlier calls."""

    __slots__ = ("begun", "heard", "loop", "patience", "queue", "sent", "start", "timeout", "timer", "verdict")

    def __init__(self, timeout: asyncio.Timeout, patience: Patience, queue: ServerQueue) -> None:
        self.timeout, self.patience, self.queue = timeout, patience, queue
        self.loop = asyncio.get_running_loop()
        self.sent = self.start = self.heard = self.loop.time()
        self.begun: float | None = None
        self.verdict = "timed out"
        self.timer = self.loop.call_later(min(patience.silence, patience.overall), self.check)

    def begin(self) -> None:
        self.begun = self.start = self.loop.time()
        self.queue.newest_served = max(self.queue.newest_served, self.sent)

    def linger(self) -> None:
        self.timer.cancel()
        self.timer = self.loop.call_later(LINGER, self.timeout.reschedule, 0)

    def check(self) -> None:
        # Calls sent at about the same time arrive in any order.
        overtaken = self.queue.newest_served > self.sent + self.patience.silence / 10
        if self.begun is None and not overtaken:
            self.start = max(self.start, self.queue.moved)
        silent_at = max(self.heard, self.start) + self.patience.silence
        late_at = self.start + self.patience.overall
        if (left := min(silent_at, late_at) - self.loop.time()) > 0:
            self.timer = self.loop.call_later(left, self.check)
            return
        if silent_at <= late_at:
            self.verdict = f"sent nothing for {self.patience.silence:g} seconds"
        else:
            self.verdict = f"did not finish its reply within {self.patience.overall:g} seconds"
        self.timeout.reschedule(0)
