"""A worker's hold on one job. Every write that the job makes goes through it, and checks the fence."""

import asyncio
import time
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from django.db import transaction
from django.db.models import F

from agents.errors import Interruption
from swarms.engine import jobs
from swarms.engine.batch import Batch
from swarms.engine.closing import close_on_quorum
from swarms.engine.purse import Purse
from swarms.engine.settling import abandon
from swarms.engine.transactions import in_writer, is_outage, locked
from swarms.models import Job, Mission, Swarm

if TYPE_CHECKING:
    from swarms.engine.journal import RunJournal
    from swarms.engine.worker import Engine

T = TypeVar("T")

FLUSH_SECONDS = 0.1


class ClaimLost(Interruption):
    """The job was stopped, or is another worker's now."""


class Claim:
    def __init__(self, engine: "Engine", job: Job, mission: Mission) -> None:
        self.engine = engine
        self.job = job
        self.mission = mission  # as it stood when the job was claimed
        self.swarm: Swarm | None = None  # whose rows the job fills, if any
        self.batch = Batch()
        self.journals: dict[str, RunJournal] = {}  # of its running agents
        self.purses = {unit: Purse(self, unit) for unit in ("usd", "tokens")}
        self.last_write = time.monotonic()
        self.flushing = self.lost = False

    async def commit(self) -> None:
        await self.transact(lambda mission: None)

    async def renew(self) -> None:
        """Keep the lease of a job that has gone quiet, and free the budget that it is not using."""
        idle = {f"escrow_{unit}": 0 for unit, purse in self.purses.items() if purse.give_up_if_idle()}
        await self.transact(lambda mission: idle and Job.objects.filter(pk=self.job.pk).update(**idle))

    async def transact(self, work: Callable[[Mission], T]) -> T:
        """Store all steps so far and run `work`, in one transaction under the mission's lock.

        An error from `work` undoes only what `work` did.
        """
        outcome = await self._send(work)
        if isinstance(outcome, Exception):
            raise outcome
        return outcome

    def flush(self) -> None:
        """Start storing the batch if it is due. Agents call this too, as a timer is late on a loop that they fill."""
        if self.batch and time.monotonic() - self.last_write >= FLUSH_SECONDS and not self.flushing:
            self.flushing = True
            self._send(self._flushed).add_done_callback(self._stop_if_lost)

    def _flushed(self, mission: Mission) -> None:
        self.flushing = False

    def _stop_if_lost(self, write: asyncio.Future[Any]) -> None:
        if write.exception():
            self.engine.cancel(self)

    def _send(self, work: Callable[[Mission], T]) -> asyncio.Future[T | Exception]:
        batch, self.batch = self.batch, Batch()
        self.last_write = time.monotonic()
        return in_writer(self._write, batch, self.engine.gateway.gauges(), work)

    def _write(self, batch: Batch, gauges: list[dict[str, Any]], work: Callable[[Mission], T]) -> T | Exception:
        if self.lost:
            raise ClaimLost
        # Until this batch is known to be stored, no later one may follow it: that would leave a gap in a history.
        self.lost = True
        try:
            with locked(self.job.mission_id) as mission:
                self._renew(batch)
                batch.store(mission, self.swarm, gauges)
                outcome = _undone_on_error(work, mission)
                if self.swarm and batch.findings:
                    close_on_quorum(self.swarm)
        except Exception as error:
            if isinstance(error, ClaimLost) or is_outage(error):
                raise
            abandon(self.job, error)
            raise ClaimLost from error
        self.lost = False
        return outcome

    def _renew(self, batch: Batch) -> None:
        spent = {f"escrow_{unit}": F(f"escrow_{unit}") - amount for unit, amount in batch.spent.items()}
        changes = {"due": jobs.lease_end(), **spent} | ({"crashes": 0} if batch.steps else {})
        if not Job.objects.filter(pk=self.job.pk, token=self.job.token).update(**changes):
            raise ClaimLost


def _undone_on_error(work: Callable[[Mission], T], mission: Mission) -> T | Exception:
    try:
        with transaction.atomic():
            return work(mission)
    except Exception as error:
        if is_outage(error):
            raise
        return error
