"""429s that come at random, whatever the rate. Pausing the lane for those would cost much and prevent none.

After each pause a real limit lets about as many calls through before the next. Chance does not.
"""

from collections import deque
from math import inf

PAUSES_COMPARED, UNEVEN = 5, 0.4
TRUST_SECONDS = 60
SMOOTHING = 1 / 40
LEAST_ALARM, MOST_ALARM = 0.15, 0.4  # shares of calls refused


class Strays:
    def __init__(self) -> None:
        self._accepted: deque[int] = deque(maxlen=PAUSES_COMPARED)  # calls from each pause to the next
        self._refused = 0.0  # the recent share of calls
        self._alarm = 0.0
        self._until = -inf

    def count(self, refused: bool) -> None:
        self._refused += SMOOTHING * (refused - self._refused)
        if self._accepted and not refused:
            self._accepted[-1] += 1

    def paused(self, now: float) -> None:
        """If pauses have not helped, bear for a while with about as many refusals as there have been."""
        runs = sorted(self._accepted)
        if len(runs) == PAUSES_COMPARED and runs[1] + 1 < UNEVEN * runs[-2]:
            self._alarm = min(max(2.5 * self._refused, LEAST_ALARM), MOST_ALARM)
            self._until = now + TRUST_SECONDS
            self._accepted.clear()
        self._accepted.append(0)

    def are_expected(self, now: float) -> bool:
        if self._refused > self._alarm:  # a real limit has been reached too
            self._until = -inf
        return now < self._until
