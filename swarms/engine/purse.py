"""The hard budget. A job takes a share into escrow, and reserves the worst case of each call from that."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING

from django.db.models import Sum

from swarms.engine.lifecycle import Pause
from swarms.models import Budget, Job, Mission

if TYPE_CHECKING:
    from swarms.engine.claim import Claim

SPARE_SHARE = 0.1  # of the free budget, taken beyond the need so that few calls wait for the database
RETRY_SECONDS = 0.05


class Purse:
    def __init__(self, claim: "Claim", unit: str) -> None:
        self.claim = claim
        self.unit = unit  # usd, or tokens where the price is unknown
        self.available = 0.0
        self.calls_out = 0
        self.reserved = 0.0
        self.wanted = 0.0
        self.queue = asyncio.Lock()

    async def reserve(self, amount: float) -> None:
        """Wait while other calls hold the rest of the budget. Raise Pause only when it is really spent."""
        if self.available < amount or self.queue.locked():
            self.wanted += amount
            try:
                async with self.queue:
                    while self.available < amount:
                        await self._top_up(amount)
            finally:
                self.wanted -= amount
        self.available -= amount
        self.reserved += amount
        self.calls_out += 1

    def settle(self, reserved: float, spent: float) -> None:
        self.calls_out -= 1
        self.reserved = self.reserved - reserved if self.calls_out else 0
        self.available += reserved - spent
        if spent:
            self.claim.batch.spent[self.unit] += spent

    def give_up_if_idle(self) -> bool:
        """Empty the purse unless a call draws on it. The caller clears the escrow in its next write."""
        if self.calls_out or self.queue.locked() or not self.available:
            return False
        self.available = 0
        return True

    async def _top_up(self, amount: float) -> None:
        # Give the surplus back first, so that two jobs never wait on each other's.
        self.available = 0
        granted = await self.claim.transact(partial(self._grant, amount, self.wanted, self.reserved))
        if granted is None:
            raise Pause(Mission.Pause.BUDGET, self._explain(amount))
        self.available += granted
        if self.available < amount:
            await asyncio.sleep(RETRY_SECONDS)

    def _grant(self, least: float, wanted: float, reserved: float, mission: Mission) -> float | None:
        escrow, job_id = f"escrow_{self.unit}", self.claim.job.pk
        limit, spent = Budget.objects.values_list(f"limit_{self.unit}", f"spent_{self.unit}").get(pk=mission.budget_id)
        others = Job.objects.filter(mission__budget=mission.budget_id, state=Job.State.RUNNING).exclude(pk=job_id)
        if limit - spent < least:
            return 0 if reserved else None  # let this job's calls land before it pauses
        free: float = limit - spent - reserved - (others.aggregate(held=Sum(escrow))["held"] or 0)
        granted = min(free, wanted + free * SPARE_SHARE) if free >= least else 0
        Job.objects.filter(pk=job_id).update(**{escrow: reserved + granted})
        return granted

    def _explain(self, amount: float) -> str:
        cost = f"cost ${amount:.4f}" if self.unit == "usd" else f"take {amount:,.0f} tokens (its price is unknown)"
        return f"The budget is spent: the next call could {cost}, which is more than is left. Raise it and resume."
