"""How the workers of a fleet divide one model's limits, and what they learn from each other.

Each worker runs its own gate on a share. It publishes a claim and reads everyone else's in one atomic step, and uses
no more than the others' claims leave. Whoever wrote last saw all the rest, so the shares never add up to too much.
"""

from collections.abc import Mapping
from math import ceil, inf

from msgspec import Struct

from agents.llm.limits.gate import Gate
from agents.llm.limits.rate import STATED
from agents.llm.limits.width import NARROWEST, START, WIDEST

WHOLE_RATE = 1000  # the rate is shared in thousandths
SPARE_SLOTS = 2  # claimed beyond the demand, so that most calls need not wait for Redis
UNKNOWN_FLEET = 4  # workers assumed by one that has been unable to ask
TURN_SECONDS = 2  # when there are fewer slots than workers

Amounts = tuple[int, int, int]  # heavy slots, fast slots, rate
NOTHING = (0, 0, 0)


class Report(Struct):
    """One worker's heartbeat."""

    wants: Amounts
    claims: Amounts
    calls: int  # its own running totals
    tokens: int
    answered: bool  # it has heard from the provider
    width: float
    stated: dict[str, tuple[float, float]]  # limit and capacity, by measure
    guessed: tuple[float, bool] | None
    paused_for: float  # times are relative, since the workers' clocks differ
    unexplained_ago: float | None


def apportion(total: int, wants: Mapping[str, int], turn: int) -> dict[str, int]:
    """Max-min fair: small wants are met, and the rest get equal parts. What does not divide goes round by `turn`."""
    names = sorted(wants)
    names = names[turn % len(names) :] + names[: turn % len(names)]
    parts = dict.fromkeys(names, 0)
    left, unmet = total, [name for name in names if wants[name]]
    while left and unmet:
        each = max(1, left // len(unmet))
        for name in unmet:
            more = min(each, wants[name] - parts[name], left)
            parts[name] += more
            left -= more
        unmet = [name for name in unmet if parts[name] < wants[name]]
    return parts


class Share:
    def __init__(self, gate: Gate, worker: str, now: float) -> None:
        self.gate = gate
        self.is_member = False
        self.peers: dict[str, tuple[float, Report]] = {}  # with when each was last heard of
        self._worker = worker
        self._turn = 0
        self._peer_calls = self._peer_tokens = 0
        self._heard_pause = -inf
        self._own_calls: tuple[float, int] = (now, 0)
        self._own_rate = 0.0
        self._granted: tuple[int, ...] = NOTHING
        self._grant(NOTHING, now)

    def report(self, now: float) -> Report:
        """Gives up, before saying so, whatever is no longer this worker's due."""
        gate, rate = self.gate, self.gate.rate
        wants = self._wants(now)
        heavy, fast, part = due = self._due(wants)
        self._grant(tuple(map(min, due, self._granted)), now)
        return Report(
            wants=wants,
            claims=(max(heavy, gate.heavy.busy), max(fast, gate.fast.busy), part),
            calls=rate.calls.total - self._peer_calls,
            tokens=rate.tokens.total - self._peer_tokens,
            answered=rate.newest_answered > 0,
            width=gate.width.slots,
            stated={
                key[1]: (limit, rate.buckets[key].capacity) for key, limit in rate.limits.items() if key[0] == STATED
            },
            guessed=rate.pacer.knowledge(),
            # Only a pause of its own: two workers would hand an echo back and forth for ever.
            paused_for=max(0, rate.paused_until - now) if rate.paused_until > self._heard_pause else 0,
            unexplained_ago=None if rate.unexplained_at is None else now - rate.unexplained_at,
        )

    def hear(self, worker: str, report: Report, sent_at: float, now: float) -> None:
        rate = self.gate.rate
        if worker in self.peers:
            before = self.peers[worker][1]
            calls, tokens = report.calls - before.calls, report.tokens - before.tokens
            rate.calls.add(calls, now)
            rate.tokens.add(tokens, now)
            self._peer_calls += calls
            self._peer_tokens += tokens
        self.peers[worker] = sent_at, report
        for measure, (limit, capacity) in report.stated.items():
            if (STATED, measure) not in rate.limits:
                rate.state_limit(measure, limit, capacity, now).lower_to(0, now)
        if not self.is_member:
            if report.wants[0]:  # its slots come on top of the others'
                self.gate.width.slots = min(self.gate.width.slots, max(NARROWEST, report.width / 4))
            if report.guessed and not rate.pacer.rate:
                rate.pacer.adopt(*report.guessed, now)
            if report.wants[2] == WHOLE_RATE:  # it has spent what was saved up
                for bucket in rate.buckets.values():
                    bucket.lower_to(0, now)
        if report.paused_for and (until := sent_at + report.paused_for) > max(now, rate.paused_until + 0.05):
            rate.pause(until, None if report.unexplained_ago is None else sent_at - report.unexplained_ago, now)
            self._heard_pause = rate.paused_until

    def settle(self, report: Report, fleet_time: float, now: float) -> bool:
        """Take what was claimed, as far as the others leave it. Returns whether to claim something else at once."""
        self.is_member, self._turn = True, int(fleet_time / TURN_SECONDS)
        self.gate.rate.place = sum(worker < self._worker for worker in self.peers) / (len(self.peers) + 1)
        due = self._due(report.wants)
        free = (
            max(0, total - sum(peer.claims[kind] for _, peer in self.peers.values()))
            for kind, total in enumerate(self._totals())
        )
        granted = self._granted
        self._grant(tuple(map(min, report.claims, due, free)), now)
        self.gate.dispatch()
        return granted != self._granted and due != self._granted

    def go_alone(self, now: float) -> None:
        """Without Redis, every worker takes an equal part."""
        workers = len(self.peers) + 1 if self.is_member else UNKNOWN_FLEET
        self.peers = {worker: (now, report) for worker, (_, report) in self.peers.items()}
        self._grant(tuple(max(1, total // workers) for total in self._totals()), now)
        self.gate.dispatch()

    def withdraw(self, now: float) -> None:
        self.is_member = False
        self.peers.clear()
        self._grant(NOTHING, now)

    def is_short(self) -> bool:
        """Whether calls wait for slots that this worker has not yet asked for."""
        return any(lane.granted < min(lane.size, lane.demand) for lane in (self.gate.heavy, self.gate.fast))

    def _totals(self) -> Amounts:
        gate = self.gate
        heavy = min(gate.most_slots, gate.fixed_slots or WIDEST * (len(self.peers) + 1))
        if not (gate.fixed_slots or gate.rate.newest_answered or any(peer.answered for _, peer in self.peers.values())):
            heavy = min(heavy, START)  # nothing is known yet, so the fleet starts as narrow as one process would
        return int(heavy), gate.fast.size, WHOLE_RATE

    def _wants(self, now: float) -> Amounts:
        gate, rate = self.gate, self.gate.rate
        (counted_at, counted), calls = self._own_calls, rate.calls.total - self._peer_calls
        if now - counted_at >= 1:
            self._own_rate, self._own_calls = (calls - counted) / (now - counted_at), (now, calls)
        used = max(0, self._own_rate) / rate.calls_per_second()
        part = WHOLE_RATE if gate.is_throttled(now) else min(WHOLE_RATE - 1, ceil(WHOLE_RATE * (1.5 * used + 0.02)))
        heavy = gate.heavy.demand and min(gate.heavy.size, 2 * gate.heavy.demand + SPARE_SLOTS)
        return heavy, gate.fast.demand + min(SPARE_SLOTS, gate.fast.size // 8), part

    def _due(self, wants: Amounts) -> Amounts:
        everyone = {worker: peer.wants for worker, (_, peer) in self.peers.items()} | {self._worker: wants}
        heavy, fast, rate = (
            apportion(total, {worker: wanted[kind] for worker, wanted in everyone.items()}, self._turn)
            for kind, total in enumerate(self._totals())
        )
        unwanted_rate = (WHOLE_RATE - sum(rate.values())) // len(everyone)
        return heavy[self._worker], fast[self._worker], rate[self._worker] + unwanted_rate

    def _grant(self, amounts: tuple[int, ...], now: float) -> None:
        self._granted = amounts
        self.gate.heavy.granted, self.gate.fast.granted, rate = amounts
        self.gate.rate.reshare(max(1, rate) / WHOLE_RATE, now)
