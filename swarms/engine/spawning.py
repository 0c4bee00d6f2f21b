"""Storing a swarm, and dealing its targets out as jobs. Call these under the mission's lock."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from math import ceil
from typing import Any

import msgspec
from django.db.models import F, Max

from agents.errors import Refusal
from agents.heads.head import Head
from agents.steps import UserMessage
from swarms.engine import bulk, hooks, jobs, prompts
from swarms.engine.batch import store_steps
from swarms.engine.closing import announce_swarm, shard_jobs
from swarms.findings.text import storable
from swarms.findings.values import Field, Target
from swarms.models import Job, Mission, Result, Run, Swarm, Worker

MAX_TARGETS = 250_000
MAX_COORDINATORS = 100
SMALLEST_SHARD, LARGEST_SHARD = 20, 1000
TRIAL_SHARD, TRIAL_SIZE = 0, 3

TARGET_COLUMNS = ("position", "target", "objective", "cells", "size")
PENDING_ROW = {
    "attempt": 1,
    "status": "pending",
    "unsupported": 0,
    "summary": "",
    "error": "",
    "cause": "",
    "fields": "{}",
    "details": "{}",
}


@dataclass
class Spawn:
    mission: Mission
    parent_id: str
    origin: str
    head: Head
    objective: str
    targets: Iterable[Target]
    fields: Sequence[Field] = ()
    notes: str = ""
    quorum: int | None = None
    coordinators: bool = False
    options: dict[str, Any] = field(default_factory=dict)


def spawn_swarm(spawn: Spawn) -> Swarm:
    for adjust in hooks.SPAWNING:
        adjust(spawn)
    mission = spawn.mission
    prefix = prompts.swarm_prefix(spawn.head, mission.goal, spawn.notes, coordinators=spawn.coordinators)
    swarm = Swarm.objects.create(
        mission=mission,
        parent_id=spawn.parent_id,
        number=mission.swarms.aggregate(last=Max("number", default=0))["last"] + 1,
        origin=spawn.origin,
        role=Run.Role.COORDINATOR if spawn.coordinators else Run.Role.MICRO,
        objective=storable(spawn.objective),
        prefix=storable(prefix),
        head_snapshot=msgspec.to_builtins(spawn.head),
        field_specs=msgspec.to_builtins(spawn.fields),
        options=spawn.options | {"notes": storable(spawn.notes)} if spawn.coordinators else spawn.options,
        quorum=spawn.quorum,
    )
    rows = ((swarm.pk, row[0] // LARGEST_SHARD + 1, *row, *PENDING_ROW.values()) for row in target_rows(spawn.targets))
    swarm.size = bulk.insert(Result, ("swarm_id", "shard", *TARGET_COLUMNS, *PENDING_ROW), rows)
    if not swarm.size:
        raise Refusal("There are no targets, so no swarm was started.")
    if spawn.coordinators:
        start_coordinators(swarm)
    else:
        swarm.on_trial = bool(mission.options.get("trial")) and swarm.number == 1 and swarm.size > TRIAL_SIZE
        _deal_shards(swarm)
    swarm.save(update_fields=["size", "on_trial"])
    announce_swarm(swarm)
    return swarm


def target_rows(targets: Iterable[Target]) -> Iterator[bulk.Row]:
    """Targets in the order of `TARGET_COLUMNS`."""
    for position, target in enumerate(targets):
        if position == MAX_TARGETS:
            raise Refusal(f"A swarm takes at most {MAX_TARGETS:,} targets. Split them over several missions.")
        cells = bulk.as_json([[storable(text) for text in pair] for pair in target.cells.items()])
        yield position, storable(target.name), storable(target.objective), cells, target.size


def run_id_for(swarm: Swarm, position: int, attempt: int, part: int = 0) -> str:
    """Derived rather than drawn, so that a restarted job finds the runs that it had begun."""
    return f"{swarm.mission_id}.{swarm.number}.{position}.{attempt}.{part}"


def start_run(run: Run, task: str) -> None:
    """Store a new delegate or coordinator with its first message, and queue it."""
    run.save(force_insert=True)
    store_steps(run.pk, [UserMessage(task)])
    jobs.enqueue(run.mission_id, "run", run.pk)


def start_coordinators(swarm: Swarm) -> None:
    if swarm.size > MAX_COORDINATORS:
        raise Refusal(f"A swarm takes at most {MAX_COORDINATORS} coordinators. Give each a larger share.")
    for result in swarm.results.filter(status=Result.Status.PENDING):
        run_id = run_id_for(swarm, result.position, result.attempt)
        run = Run(id=run_id, mission_id=swarm.mission_id, parent_id=swarm.parent_id, result=result, role=swarm.role)
        start_run(run, prompts.assignment(result.as_target(), swarm.objective))


def open_shards(swarm: Swarm, count: int | None = None) -> None:
    """Queue the next shards. The rest wait, so that workers hold only the targets that they are about to start."""
    waiting = shard_jobs(swarm).filter(state=Job.State.WAITING).order_by("pk").values_list("pk", flat=True)
    jobs.wake(Job.objects.filter(pk__in=list(waiting[: count or 2 * _workers()])))


def _deal_shards(swarm: Swarm) -> None:
    size = min(max(ceil(swarm.size / _workers()), SMALLEST_SHARD), LARGEST_SHARD)
    shards = range(1, ceil(swarm.size / size) + 1)
    if len(shards) == 1 and not swarm.on_trial:
        jobs.enqueue(swarm.mission_id, "shard", f"{swarm.pk}:1")
        return
    if size < LARGEST_SHARD:
        swarm.results.filter(position__gte=size).update(shard=F("position") / size + 1)
    Job.objects.bulk_create(
        Job(mission_id=swarm.mission_id, kind="shard", key=f"{swarm.pk}:{shard}", state=Job.State.WAITING)
        for shard in shards
    )
    if swarm.on_trial:
        by_size = swarm.results.order_by("size", "position").values_list("pk", flat=True)
        chosen = [by_size[rank] for rank in (0, swarm.size // 2, swarm.size - 1)]
        swarm.results.filter(pk__in=chosen).update(shard=TRIAL_SHARD)
        jobs.enqueue(swarm.mission_id, "shard", f"{swarm.pk}:{TRIAL_SHARD}")
    else:
        open_shards(swarm)


def _workers() -> int:
    return Worker.objects.alive().count() or 1
