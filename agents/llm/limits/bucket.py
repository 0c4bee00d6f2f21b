"""A token bucket that mirrors one of the provider's, and keeps headroom in it for the fast lane."""

HEADROOM_CALLS = 3
HEADROOM_SECONDS = 0.25  # also absorbs uneven delays on the way to the provider
RAISE_BY = 0.25  # requests overtake each other, so good news from one response is believed only in part


class Bucket:
    """`rate` and `capacity` are the whole fleet's. `level` is this worker's, and is negative while in debt."""

    def __init__(self, rate: float, capacity: float, share: float, now: float) -> None:
        self.rate, self.capacity, self.share = rate, capacity, share
        self.level = capacity * share
        self._filled_at = now
        self._fast_cost = 0.0
        self._corrections = 0.0

    def delay(self, cost: float, fast: bool, now: float) -> float:
        """Seconds until a call may go. One that could never fit goes when the bucket is full."""
        self.refill(now)
        headroom = max(HEADROOM_CALLS * max(cost, self._fast_cost), HEADROOM_SECONDS * self.rate)
        headroom = min(headroom, self.capacity / 2)
        # Every worker's heavy lane leaves its part of the headroom, and any worker's fast lane may use it all.
        needed = cost + headroom * self.share - (headroom if fast else 0)
        return max(0, min(needed, self.capacity * self.share) - self.level) / (self.rate * self.share)

    def take(self, cost: float, fast: bool, now: float) -> float:
        """Returns the mark by which `correct` finds out how wrong the level was at this moment."""
        self.refill(now)
        self.level -= cost
        if fast:
            self._fast_cost = cost
        return self.level - self._corrections

    def correct(self, mark: float, remaining: float) -> None:
        """Follow the provider, which had `remaining` (rounded down) just after the call that got `mark`."""
        believed = mark + self._corrections
        too_low, too_high = remaining * self.share - believed, believed - (remaining + 1) * self.share
        change = RAISE_BY * max(0, too_low) - max(0, too_high)
        self.level += change
        self._corrections += change

    def lower_to(self, remaining: float, now: float) -> None:
        self.refill(now)
        excess = max(0, self.level - remaining * self.share)
        self.level -= excess
        self._corrections -= excess

    def stagger(self, cost: float, place: float, now: float) -> None:
        """Where no worker's share holds a whole call, they must take turns, or they would all send at once."""
        self.refill(now)
        if (full := self.capacity * self.share) < cost:
            self.level = min(self.level, full - place * cost)

    def reshare(self, share: float, now: float) -> None:
        self.refill(now)
        if self.level > 0:
            self.level *= share / self.share
        self.share = share

    def refill(self, now: float) -> None:
        self.level = min(self.capacity * self.share, self.level + (now - self._filled_at) * self.rate * self.share)
        self._filled_at = now
