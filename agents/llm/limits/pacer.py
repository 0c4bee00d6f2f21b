"""Finds a limit that the provider does not state, from its 429s alone.

The provider's bucket is empty at each 429, so what it accepted between two of them, over the time between them,
is at most its rate, and is exactly that if it was kept busy. The pacer runs at the best recent such measurement and
speeds up slowly until the next 429, which gives it another.
"""

from collections import deque
from math import inf

from agents.llm.limits.meter import Meter

MEMORY_SECONDS = 30
FORGET_AFTER_SECONDS = 300
FEWEST_MEASURED = 8  # calls, if in under a second
LEAST_FIRST_GUESS = 4  # calls for each pause
SEARCH_GROWTH = 0.06  # for each accepted call, until there is a measurement
SCATTERED, STRAY_ALLOWANCE = 0.75, 3
LONGEST_STEP = 0.08  # seconds of progress for one call, so that a slow limit is not tested every few calls


class Pacer:
    def __init__(self, accepted: Meter) -> None:
        self.rate: float | None = None  # calls a second, for the whole fleet
        self._accepted = accepted
        self._measurements: deque[tuple[float, float]] = deque()
        self._measuring_from = inf, 0  # the time of a 429, and the total accepted by then
        self._base = self._progress = self._refused_at = 0.0

    def learn(self, refused_at: float, pause: float) -> None:
        """Call at the end of the pause after a 429, when it is known how many of the calls then in flight got in."""
        self._refused_at, (began, total_then) = refused_at, self._measuring_from
        calls, seconds = self._accepted.total - total_then, refused_at - began
        if self.rate is None:
            burst = max(LEAST_FIRST_GUESS, self._accepted.since(refused_at - 1)) / max(1, pause)
            self._base = max(burst, self._accepted.since(refused_at - 60) / 60)
        elif calls > 0 and seconds > 0 and (seconds >= 1 or calls >= FEWEST_MEASURED):
            while self._measurements and self._measurements[0][0] < refused_at - MEMORY_SECONDS:
                self._measurements.popleft()
            # The bucket held up to one call at the start, which matters over a short time.
            self._measurements.append((refused_at, (calls - (seconds < 1)) / seconds))
            self._base = max(self._base / 2, self._estimate())
        elif 0 < seconds < 1:
            self._restart(self._base)
            return  # too little to go by: measure on
        self._measuring_from = refused_at, self._accepted.total
        self._restart(self._base)

    def knowledge(self) -> tuple[float, bool] | None:
        """The rate before any speeding up, and whether it was measured or only guessed."""
        if self._measurements:
            return max(rate for _, rate in self._measurements), True
        return (self._base, False) if self.rate else None

    def adopt(self, rate: float, is_measured: bool, now: float) -> None:
        if is_measured:
            self._measurements.append((now, rate))
        self._refused_at = now
        self._restart(rate)

    def speed_up(self, share: float, boldly: bool) -> None:
        """The provider accepted a call that the pacer had held back, on a worker with that share of the rate."""
        if self.rate is None:
            return
        if self._measurements and not boldly:
            self._progress += min(1 / self.rate, LONGEST_STEP) / max(share, 0.1)
            self.rate = self._base * (1 + 0.03 * self._progress + 0.002 * self._progress**3)
        else:
            self.rate += min(1, SEARCH_GROWTH * self.rate)  # at most e-fold in a second

    def forget_if_old(self, now: float) -> None:
        if now - self._refused_at > FORGET_AFTER_SECONDS:
            self.rate = None
            self._measurements.clear()

    def _estimate(self) -> float:
        """The best measurement, not the last: idle time and stray 429s make one too low, never too high."""
        rates = sorted(rate for _, rate in self._measurements)
        # A limit measures alike each time. Scattered figures come from 429s that slowing down would not prevent.
        is_scattered = len(rates) > 3 and rates[len(rates) // 4] < SCATTERED * rates[-1 - len(rates) // 4]
        return max(rates) * (STRAY_ALLOWANCE if is_scattered else 1)

    def _restart(self, rate: float) -> None:
        self.rate = self._base = rate
        self._progress = 0
