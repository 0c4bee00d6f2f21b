from collections import deque

BIN_SECONDS = 0.1


class Meter:
    """A running total that also knows how much of it came in the last minute."""

    def __init__(self) -> None:
        self.total = 0
        self._totals_before: deque[tuple[float, int]] = deque(maxlen=round(60 / BIN_SECONDS) + 1)
        self._bin_ends = float("-inf")

    def add(self, amount: int, now: float) -> None:
        if now >= self._bin_ends:
            self._totals_before.append((now, self.total))
            self._bin_ends = now + BIN_SECONDS
        self.total += amount

    def since(self, moment: float) -> int:
        before = self.total
        for began, total in reversed(self._totals_before):
            if began < moment:
                break
            before = total
        return max(0, self.total - before)
