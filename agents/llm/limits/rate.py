"""When the next call may go: the limits that the admin set, that headers state and that 429s reveal."""

from math import inf

from agents.llm.errors import Fault, ModelError
from agents.llm.limits.bucket import HEADROOM_CALLS, Bucket
from agents.llm.limits.call import Call
from agents.llm.limits.meter import Meter
from agents.llm.limits.pacer import Pacer
from agents.llm.limits.strays import Strays
from agents.llm.request import Endpoint
from agents.steps import Usage

SET, STATED, GUESSED = "set", "stated", "guessed"
PACE = (GUESSED, "requests")
MARGIN = 0.98  # of a stated rate; the headers give back what this leaves unused
PACE_BURST_SECONDS = 0.1
SMOOTHING = 0.1
INSTANT = 1e-6


class RateLimiter:
    """Has no clock and does no waiting: every method is told the time."""

    def __init__(self) -> None:
        self.buckets: dict[tuple[str, str], Bucket] = {}  # by source and measure
        self.limits: dict[tuple[str, str], float] = {}  # a minute, where set or stated
        self.share = 1.0  # this worker's part of every limit
        self.place = 0.0  # and its place among the workers, from 0 up to 1
        self.calls, self.tokens = Meter(), Meter()  # accepted, from the whole fleet
        self.pacer = Pacer(self.calls)
        self.strays = Strays()
        self.sent = self.unanswered = 0
        self.paused_until = self.held_at = -inf
        self.unexplained_at: float | None = None  # the time of a 429 that no header explained, until its pause ends
        self._sent_before_pause = self.newest_answered = 0
        self._paced = False
        self._in_step = False  # with the other workers, as after a pause
        self._typical_output = 256.0
        self._typical_cost: dict[str, float] = {}

    def configure(self, endpoint: Endpoint, now: float) -> None:
        rpm, tpm = endpoint.requests_per_minute or 0, endpoint.tokens_per_minute or 0
        # A limit a minute may be enforced each second, and no header is here to say otherwise.
        for measure, limit, capacity in ("requests", rpm, max(1, rpm / 60)), ("tokens", tpm, tpm):
            if limit:
                self.limits[SET, measure] = limit
                self._tune((SET, measure), limit / 60, capacity, now)
            elif self.limits.pop((SET, measure), None):
                del self.buckets[SET, measure]

    def delay(self, call: Call, now: float) -> float:
        """Seconds until the call may go. Raises if it never can."""
        if self.unexplained_at is not None and now >= self.paused_until:
            self.pacer.learn(self.unexplained_at, self.paused_until - self.unexplained_at)
            self.unexplained_at = None
            self.strays.paused(now)
        if self.pacer.rate:
            self._follow_pacer(now)
        if self._in_step and now >= self.paused_until:
            self._in_step = False
            for key, bucket in self.buckets.items():
                bucket.stagger(self._cost(key), self.place, now)
        delay = 0 if call.fast else self.paused_until - now
        if self.buckets:
            self.check_size(call)
            for key, bucket in self.buckets.items():
                # The pacer's bucket is too small to hold headroom, so the fast lane borrows instead.
                loan = HEADROOM_CALLS if call.fast and key == PACE else 0
                wait = bucket.delay(call.cost(key[1], self._typical_output) - loan, call.fast, now)
                self._paced |= key == PACE and wait > max(delay, INSTANT)
                delay = max(delay, wait)
        if delay < INSTANT:
            return 0
        self.held_at = now + delay
        return delay

    def check_size(self, call: Call) -> None:
        for (_, measure), limit in self.limits.items():
            if (least := call.cost(measure, typical_output=0)) > limit:
                raise ModelError(
                    Fault.REJECTED,
                    f"This request counts as about {least:,.0f} tokens, but {call.endpoint.name} allows only "
                    f"{limit:,.0f} {measure.replace('-', ' ')} a minute, so it can never be sent. "
                    "Send less, allow less output, or raise the limit.",
                )

    def take(self, call: Call, now: float) -> None:
        self.sent += 1
        self.unanswered += 1
        self.calls.add(1, now)
        call.serial, call.sent_at = self.sent, now
        call.paced, self._paced = self._paced, False
        for (_, measure), bucket in self.buckets.items():
            cost = call.cost(measure, self._typical_output)
            call.marks[bucket] = bucket.take(cost, call.fast, now), cost
            typical = self._typical_cost.get(measure, cost)
            self._typical_cost[measure] = typical + SMOOTHING * (cost - typical)

    def answered(self, call: Call, accepted: bool, now: float) -> None:
        """The response's headers have come."""
        if accepted:
            self.strays.count(refused=False)
        if accepted and call.paced and call.serial > self._sent_before_pause:
            self.pacer.speed_up(self.share, boldly=self.strays.are_expected(now))
        for measure, (limit, remaining, _) in call.allowances.items():
            cost, is_new = call.cost(measure, self._typical_output), (STATED, measure) not in self.buckets
            # What remains shows how much of the minute may be spent at once.
            capacity = limit / 60 if remaining is None else remaining + cost
            bucket = self.state_limit(measure, limit, capacity, now)
            if remaining is None:
                continue
            if is_new:
                bucket.lower_to(max(0, remaining - cost * (self.unanswered - 1)), now)
            elif bucket in call.marks and call.serial > self.newest_answered:
                bucket.correct(call.marks[bucket][0], remaining)
            if not accepted:
                bucket.lower_to(remaining, now)
        self.newest_answered = max(self.newest_answered, call.serial)

    def state_limit(self, measure: str, limit: float, capacity: float, now: float) -> Bucket:
        key = STATED, measure
        if key in self.buckets:
            capacity = max(capacity, self.buckets[key].capacity)
        self.limits[key] = limit
        return self._tune(key, MARGIN * limit / 60, min(capacity, limit), now)

    def settle(self, call: Call, usage: Usage, now: float) -> None:
        """Put what the call really used in place of the estimate. Headers do that for the limits they state."""
        used = usage.total - (usage.cached_tokens if call.endpoint.dialect == "anthropic" else 0)
        self.tokens.add(used, now)
        self._typical_output += SMOOTHING * (usage.output_tokens - self._typical_output)
        if used and (bucket := self.buckets.get((SET, "tokens"))) in call.marks:
            bucket.refill(now)
            bucket.level += call.marks[bucket][1] - used

    def is_news(self, call: Call, now: float) -> bool:
        """Whether this call's 429 tells anything that the last pause did not already answer."""
        return call.serial > self._sent_before_pause and now >= self.paused_until

    def refused(self, call: Call, pause: float, now: float) -> None:
        is_explained = any(
            remaining is not None and remaining < call.cost(measure, self._typical_output)
            for measure, (_, remaining, _) in call.allowances.items()
        )
        if not is_explained and self.strays.are_expected(now):
            return
        if not self.is_news(call, now):
            self.paused_until = max(self.paused_until, now + pause)
            return
        self.pause(now + pause, None if is_explained else now, now)

    def pause(self, until: float, unexplained_at: float | None, now: float) -> None:
        """Hold the heavy lane after a 429, here or on another worker."""
        if now >= self.paused_until:
            self._sent_before_pause, self.unexplained_at = self.sent, unexplained_at
        self.paused_until = max(self.paused_until, until)
        self._in_step = True

    def lift_pause(self) -> None:
        self.paused_until = -inf
        self.unexplained_at = None

    def reshare(self, share: float, now: float) -> None:
        self.share = share
        for bucket in self.buckets.values():
            bucket.reshare(share, now)

    def calls_per_second(self) -> float:
        """The most that the whole fleet can keep up."""
        return min((bucket.rate / self._cost(key) for key, bucket in self.buckets.items()), default=inf)

    def calls_in_hand(self) -> float:
        """How many this worker could send at once, as of the last call."""
        return max(0, min((bucket.level / self._cost(key) for key, bucket in self.buckets.items()), default=inf))

    def per_minute(self, *measures: str) -> int | None:
        limits = [self.limits.get(key, bucket.rate * 60) for key, bucket in self.buckets.items() if key[1] in measures]
        return round(min(limits)) if limits else None

    def _cost(self, key: tuple[str, str]) -> float:
        return max(1, self._typical_cost.get(key[1], 1))

    def _follow_pacer(self, now: float) -> None:
        self.pacer.forget_if_old(now)
        if self.pacer.rate is None:
            self.buckets.pop(PACE, None)
            return
        # Under a known limit the 429 was for a burst, and there is no faster rate to look for.
        known = min(self.limits.get((SET, "requests"), inf), self.limits.get((STATED, "requests"), inf))
        rate = self.pacer.rate = min(self.pacer.rate, MARGIN * known / 60)
        self._tune(PACE, rate, max(1, rate * PACE_BURST_SECONDS), now)

    def _tune(self, key: tuple[str, str], rate: float, capacity: float, now: float) -> Bucket:
        if key not in self.buckets:
            self.buckets[key] = Bucket(rate, capacity, self.share, now)
        bucket = self.buckets[key]
        bucket.refill(now)
        bucket.rate, bucket.capacity = rate, capacity
        return bucket
