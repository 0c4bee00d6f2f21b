"""Setting one step going, as a delegate or as a swarm. Call these under the mission's lock."""

from collections.abc import Iterable
from itertools import chain

import msgspec
from django.db import transaction
from msgspec.structs import replace

from agents.errors import Refusal
from swarms.engine.prompts import join
from swarms.engine.spawning import Spawn, spawn_swarm, start_run
from swarms.findings.text import as_text, clip
from swarms.findings.values import Target
from swarms.missions.control import retry_swarm
from swarms.models import Mission, Run
from swarms.tables.query import Query, select_results
from swarms.tables.selection import Record, Selection
from swarms.teams import briefing
from swarms.teams.adapter import NO_CHANGES
from swarms.teams.collecting import REPORTED, fail, move
from swarms.teams.finishing import last_handoff
from swarms.teams.graph import Source, Step
from swarms.teams.models import Lineup, Records, StepRecord
from swarms.teams.schedule import LOST, State

MAX_CELL = 2000  # characters of one value that a row passes to the next swarm


def start_step(lineup: Lineup, step: Step, files: list[Target], mission: Mission) -> None:
    records = lineup.records()
    record = records[step.number]
    record.attempt, record.tries = record.attempt + 1, record.tries + 1
    try:
        with transaction.atomic():
            if step.swarm:
                _start_swarm(lineup, step, step.swarm, files, mission, records)
            else:
                _start_agent(lineup, step, mission, records)
    except Refusal as refusal:
        fail(lineup.team, record, str(refusal))


def _start_agent(lineup: Lineup, step: Step, mission: Mission, records: Records) -> None:
    head, record = lineup.head(step.task.owner), records[step.number]
    if briefing.is_degraded(lineup.team, step, records):
        head = replace(head, authority=head.authority.within(NO_CHANGES))
    run = Run(id=record.key, mission=mission, parent_id=mission.pk, role=Run.Role.DELEGATE)
    run.head_snapshot = msgspec.to_builtins(head)
    start_run(run, briefing.assignment(lineup.team, step, mission.goal, records))
    record.run = run
    move(record, State.RUNNING)


def _start_swarm(
    lineup: Lineup, step: Step, source: Source, files: list[Target], mission: Mission, records: Records
) -> None:
    team, record = lineup.team, records[step.number]
    if record.swarm and retry_swarm(record.swarm):
        return move(record, State.RUNNING)
    if source.rows_of and records[source.rows_of].state in LOST:
        return move(record, State.SKIPPED, f"It needs the rows of {team.step(source.rows_of).name}.")
    if source.rows_of:
        targets = iter(_rows(records[source.rows_of], source.where))
    else:
        targets = iter(files) if source.glob else (row.as_target() for row in mission.listed_targets.iterator())
    if (first := next(targets, None)) is None:
        if source.glob:
            raise Refusal(f"No file matches {source.glob}.")
        record.swarm, record.output = None, "There were no rows to work on."
        return move(record, State.DONE)
    notes = join(
        briefing.handover(team, step, records, briefing.MAX_SWARM_HANDOVER),
        f"An earlier try failed. {record.error}" if record.error else "",
    )
    head, objective = lineup.head(step.task.owner), briefing.objective(step)
    spawn = Spawn(mission, mission.pk, record.key, head, objective, chain([first], targets), step.fields, notes)
    record.swarm = spawn_swarm(spawn)
    return move(record, State.RUNNING)


def _rows(earlier: StepRecord, where: str) -> Iterable[Target]:
    if earlier.run:
        rows = last_handoff(earlier.run.history()).rows or []
        return [Target(row.target, cells={"note": row.note} if row.note else {}) for row in rows]
    if earlier.swarm is None:
        return []
    results = select_results(earlier.swarm, Query(filter=where))
    return map(_carried, Selection(earlier.swarm, results if where else results.filter(status__in=REPORTED)))


def _carried(row: Record) -> Target:
    """The same target, with what was found about it as the rest of its row."""
    found = {"summary": row.finding.summary} | row.finding.fields
    cells = {name: clip(text, MAX_CELL) for name, value in found.items() if (text := as_text(value))}
    return Target(row.target, cells=row.cells | cells, size=row.size)
