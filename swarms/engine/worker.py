"""One process's engine: it claims jobs, runs them on the loop, and keeps their leases and writes flowing."""

import asyncio
import logging
import os
import secrets
import socket
import time
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

from django.conf import settings
from django.utils.module_loading import import_string

from agents.errors import Interruption
from agents.llm.gateway import Gateway
from swarms.engine import hooks
from swarms.engine.claim import Claim
from swarms.engine.events import publish
from swarms.engine.seats import Seats
from swarms.engine.settling import Outcome, abandon, settle
from swarms.engine.sweep import claim_job, end_lease, sweep
from swarms.engine.transactions import Outage, in_database, in_writer
from swarms.models import Job, Watch, Worker

log = logging.getLogger(__name__)

TICK_SECONDS = 0.03
STREAM_SECONDS = 0.1
SWEEP_SECONDS = 0.2
HEARTBEAT_SECONDS = 2.0
TIDY_SECONDS = 3600


class Engine:
    """Make it, and call its methods, on the background loop."""

    def __init__(self) -> None:
        self.name = f"{socket.gethostname()}:{os.getpid()}:{secrets.token_hex(2)}"
        self.started = time.time()
        self.gateway = Gateway(settings.HYDRA_REDIS_URL, settings.HYDRA_HEAVY_SLOTS, settings.HYDRA_FAST_SLOTS)
        self.seats: WeakValueDictionary[int, Seats] = WeakValueDictionary()  # by swarm id
        self.working: dict[Claim, asyncio.Task[Any]] = {}
        self.watched: dict[str, tuple[int, int]] = {}  # run id -> how much of it has been sent
        self.tasks: set[asyncio.Task[None]] = set()
        self.claiming = asyncio.Lock()  # each claim changes what there is room for
        self.stopping = False
        self.chores = [
            asyncio.create_task(_repeat(seconds, chore))
            for seconds, chore in (
                (HEARTBEAT_SECONDS, self._report_in),
                (SWEEP_SECONDS, self._sweep),
                (TICK_SECONDS, self._flush),
                (STREAM_SECONDS, self._stream),
                (TIDY_SECONDS, _tidy),
            )
        ]

    async def offer(self, job_id: int) -> None:
        if not self.stopping:
            self._start(self._take(job_id))

    async def stop(self) -> None:
        """Store what is done, and hand every job back."""
        self.stopping = True
        for task in (*self.chores, *self.working.values()):
            task.cancel()
        await asyncio.gather(*self.chores, *self.tasks, return_exceptions=True)
        with suppress(Interruption):
            await in_writer(Worker.objects.filter(pk=self.name).delete)
        await self.gateway.aclose()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self.tasks.add(task)
        task.add_done_callback(self.tasks.discard)

    async def _take(self, job_id: int) -> None:
        try:
            async with self.claiming:
                if self.stopping:
                    return
                claimed = await in_writer(claim_job, job_id, self.name, self._backlogs())
            if claimed:
                claim = Claim(self, *claimed)
                await self._settle(claim, await self._work(claim))
        except Interruption as interruption:
            log.info("Job %s is left to its next worker: %r", job_id, interruption)
        except Exception:
            log.exception("Job %s could not be taken", job_id)

    def _backlogs(self) -> tuple[str, ...]:
        """Swarms with targets here that have yet to start. In a fleet, their other shards are left to other workers."""
        if not settings.HYDRA_REDIS_URL:
            return ()
        starting = [claim.job.key for claim in self.working if claim.job.kind == "shard" and not claim.journals]
        full = [str(swarm_id) for swarm_id, seats in self.seats.items() if seats.turn.locked()]
        return tuple(f"{key.partition(':')[0]}:" for key in starting + full)

    async def _settle(self, claim: Claim, outcome: Outcome) -> None:
        try:
            await claim.transact(partial(settle, claim.job, outcome))
        except Interruption:
            await self._let_go(claim.job)
        except Exception as error:
            await in_writer(abandon, claim.job, error)

    async def _let_go(self, job: Job) -> None:
        """End a lease that an outage has broken as soon as the database is back, rather than let it run out."""
        while not self.stopping:
            with suppress(Outage):
                await in_writer(end_lease, job)
                return
            await asyncio.sleep(SWEEP_SECONDS)

    async def _work(self, claim: Claim) -> Outcome:
        if self.stopping:
            return Interruption()
        self.working[claim] = task = asyncio.create_task(_handle(claim))
        try:
            return await task
        except (asyncio.CancelledError, Exception) as error:
            return error
        finally:
            del self.working[claim]

    async def _flush(self) -> None:
        for claim in self.working:
            claim.flush()
        quiet = [claim for claim in self.working if claim.last_write < time.monotonic() - HEARTBEAT_SECONDS]
        errors = await asyncio.gather(*map(Claim.renew, quiet), return_exceptions=True)
        for claim, error in zip(quiet, errors, strict=True):
            if error:
                self.cancel(claim)

    async def _sweep(self) -> None:
        held = list(self.working)
        found = await in_database(sweep, {claim.job.pk for claim in held}, self._backlogs())
        for claim in held:
            if found.may_go_on.get(claim.job.pk) != claim.job.token:
                self.cancel(claim)
        for job_id in found.overdue:
            await self.offer(job_id)
        self.watched = {run_id: self.watched.get(run_id, (-1, 0)) for run_id in found.watched}

    def cancel(self, claim: Claim) -> None:
        if (task := self.working.get(claim)) and not task.cancelling():
            task.cancel()

    async def _stream(self) -> None:
        journals = [claim.journals[run] for run in self.watched for claim in self.working if run in claim.journals]
        for journal in journals:
            text = "".join(journal.live)
            if self.watched.get(journal.run_id) != (sent := (len(journal.history), len(text))):
                self.watched[journal.run_id] = sent
                publish(f"run.{journal.run_id}", {"type": "run.live", "text": text, "steps": sent[0]})

    async def _report_in(self) -> None:
        agents = sum(len(claim.journals) for claim in self.working)
        row = Worker(self.name, self.started, time.time(), len(self.working), agents, self.gateway.gauges())
        await in_writer(row.save)


async def _handle(claim: Claim) -> Outcome:
    handler: hooks.Handler = import_string(hooks.JOB_KINDS[claim.job.kind])
    return await handler(claim)


async def _tidy() -> None:
    await asyncio.sleep(TIDY_SECONDS / 60)  # a short command should not pay for this
    now = time.time()
    await in_database(Worker.objects.filter(seen__lt=now - TIDY_SECONDS).delete)
    await in_database(Watch.objects.filter(until__lt=now).delete)
    for tidy in hooks.TIDYING:
        await in_database(tidy)


async def _repeat(seconds: float, chore: Callable[[], Awaitable[None]]) -> None:
    while True:
        try:
            await chore()
        except Interruption as outage:
            log.warning("The database did not answer: %s", outage)
            await asyncio.sleep(1)
        except Exception:
            log.exception("The engine's %s failed", chore.__name__)
        await asyncio.sleep(seconds)
