"""The job that runs a share of a swarm: one micro-agent per target, or several where a target is large."""

import asyncio
import dataclasses
import logging
from collections import defaultdict
from contextlib import suppress
from functools import partial

from msgspec.structs import replace

from agents.errors import Interruption, Refusal
from agents.loop import Agent, Ending, run_agent
from agents.steps import Step, UserMessage
from agents.tools.tool import Context
from agents.workspace.folder import Folder, Outline
from swarms.engine import hooks, prompts, sizing
from swarms.engine.assembly import Setup, assemble, prepare
from swarms.engine.claim import Claim
from swarms.engine.closing import close_if_done
from swarms.engine.journal import RunJournal
from swarms.engine.lifecycle import Status, set_status
from swarms.engine.metered import MeteredModel
from swarms.engine.seats import Seats
from swarms.engine.spawning import TARGET_COLUMNS, open_shards, run_id_for
from swarms.engine.transactions import in_database
from swarms.findings.coverage import file_in_row
from swarms.findings.merge import merge
from swarms.findings.report import conclude
from swarms.findings.values import Finding, Target
from swarms.models import Mission, Result, StoredStep, Swarm
from swarms.models.run import decode_step

log = logging.getLogger(__name__)

MAX_PARTS = 500
STARTED_TOGETHER = 6  # more, and the first requests wait for the last set-up; fewer, and the loop turns for little


@dataclasses.dataclass(frozen=True, slots=True)
class Row:
    result_id: int
    attempt: int
    position: int
    target: Target


@dataclasses.dataclass(frozen=True)
class Shard:
    claim: Claim
    swarm: Swarm
    setup: Setup
    agent: Agent  # the original, of which each micro-agent is a shallow clone
    histories: dict[str, list[Step]]  # of the runs that an earlier worker began

    async def fill(self, row: Row) -> None:
        """Give a row its finding, whatever becomes of its agents."""
        self.claim.batch.started.append(row.result_id)
        try:
            finding = await self._examine(row)
        except Interruption:
            raise
        except Refusal as refusal:
            finding = Finding("failed", error=str(refusal), cause="unreadable")
        except Exception as error:
            log.exception("Target %s of swarm %s failed", row.position, self.swarm.pk)
            finding = Finding("failed", error=f"Hydra failed on this target: {error!r}", cause="internal error")
        batch = self.claim.batch
        batch.findings[row.result_id] = finding
        batch.cells[row.position] = (row.position, finding.status, batch.cells.get(row.position, (0, "", 0))[2])

    async def _examine(self, row: Row) -> Finding:
        context = self.setup.bind(self.agent.context, row.target) if self.setup.bind else self.agent.context
        outline = await self._outline(row.target, context)
        spans = sizing.parts_of(outline, self.agent) if outline else []
        if outline is None or len(spans) < 2:
            return await self._run(row, context, outline)
        if len(spans) > MAX_PARTS:
            raise Refusal(f"It would take {len(spans):,} agents to read, and the limit is {MAX_PARTS}. Split the file.")
        parts = [asyncio.create_task(self._run(row, context, outline, *part)) for part in enumerate(spans, 1)]
        try:
            findings = await asyncio.gather(*parts)
        finally:
            for part in parts:
                part.cancel()
        return merge([(finding, last - first + 1) for finding, (first, last) in zip(findings, spans, strict=True)])

    async def _outline(self, target: Target, context: Context) -> Outline | None:
        if Folder not in context.resources or "read" not in self.agent.toolbox.tools:
            return None
        folder, part_size = context.need(Folder), sizing.part_size(self.agent)
        outline = await folder.outline(target.name, part_size)
        if not outline and (name := file_in_row(target)):
            with suppress(Refusal):  # the agent may not need that file, so it counts only if it must be split
                other = await folder.outline(name, part_size)
                return other if other and len(sizing.parts_of(other, self.agent)) > 1 else None
        return outline

    async def _run(
        self, row: Row, context: Context, outline: Outline | None, part: int = 0, span: sizing.Span | None = None
    ) -> Finding:
        run_id = run_id_for(self.swarm, row.position, row.attempt, part)
        history = self.histories.pop(run_id, [])
        journal = RunJournal(self.claim, run_id, self.swarm.parent_id, row.result_id, "micro", history)
        journal.position = row.position
        journal.record()
        source = outline.source if outline else ""
        if not history:
            objective = prompts.objective_within(self.setup.mission.goal, self.swarm.objective)
            journal.append(UserMessage(prompts.assignment(row.target, objective, span, source)))
        lease = sizing.lease_for(outline.chars if outline else row.target.size, self.agent)
        agent = dataclasses.replace(self.agent, context=replace(context, run_id=run_id), lease=lease)
        ending = await run_agent(agent, journal)
        assert isinstance(ending, Ending), "a micro-agent has no tool that waits"
        journal.end(ending)
        return conclude(
            history, fields=self.swarm.fields, source=source, span=span, stopped=ending.error, cause=ending.cause
        )


async def work_on_shard(claim: Claim) -> hooks.Closing:
    swarm, rows, histories, setup, model = await in_database(_load, claim)
    claim.swarm = swarm
    shard = Shard(claim, swarm, setup, await assemble(setup, model), histories)
    seats = claim.engine.seats.setdefault(swarm.pk, Seats(partial(claim.engine.gateway.heavy_slots, model.endpoint)))
    try:
        async with asyncio.TaskGroup() as agents:
            async with seats.turn:
                for started, row in enumerate(rows, 1):
                    await seats.take()
                    agents.create_task(shard.fill(row)).add_done_callback(seats.release)
                    if started % STARTED_TOGETHER == 0:
                        await asyncio.sleep(0)
            if len(rows) < swarm.size and not swarm.on_trial:
                await claim.transact(lambda mission: open_shards(swarm, 1))
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    return partial(_close, swarm)


def _load(claim: Claim) -> tuple[Swarm, list[Row], dict[str, list[Step]], Setup, MeteredModel]:
    swarm_id, shard = claim.job.key.split(":")
    swarm = Swarm.objects.get(pk=swarm_id)
    results = swarm.results.filter(shard=int(shard), status__in=Result.OPEN).order_by()
    rows = [
        Row(pk, attempt, position, Target(name, objective, dict(cells), size))
        for pk, attempt, position, name, objective, cells, size in results.values_list("pk", "attempt", *TARGET_COLUMNS)
    ]
    histories: dict[str, list[Step]] = defaultdict(list)
    for run_id, body in StoredStep.objects.filter(run__result__in=results).values_list("run_id", "body"):
        histories[run_id].append(decode_step(body))
    return swarm, sorted(rows, key=lambda row: row.position), histories, *prepare(claim, None, swarm)


def _close(swarm: Swarm, mission: Mission) -> None:
    if swarm.on_trial:
        set_status(mission, Status.PAUSED, "The trial is done. Check its rows, then resume.", Mission.Pause.TRIAL)
    else:
        close_if_done(swarm)
