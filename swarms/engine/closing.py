"""How a swarm ends: Dehydra, then waking whoever waits for it. Call these under the mission's lock."""

import time

from django.db.models import Q, QuerySet
from django.utils import timezone

from swarms.engine import jobs
from swarms.engine.events import emit
from swarms.findings.dehydra import digest
from swarms.findings.values import HIGH_CONFIDENCE
from swarms.models import Job, Result, Run, Steer, Swarm
from swarms.models.swarm import FINDING_COLUMNS, finding_from

QUORUM = "quorum"


def shard_jobs(swarm: Swarm) -> QuerySet[Job]:
    return Job.objects.filter(mission_id=swarm.mission_id, kind="shard", key__startswith=f"{swarm.pk}:")


def announce_swarm(swarm: Swarm) -> None:
    emit(swarm.mission_id, "swarm", swarm=swarm.number, size=swarm.size, finished=swarm.finished is not None)


def close_if_done(swarm: Swarm) -> None:
    if not swarm.results.filter(status__in=Result.OPEN).exists():
        _close(swarm)
        if swarm.options.get("retried") and jobs.root_job(swarm.mission_id).filter(kind="run").exists():
            Steer.objects.create(mission_id=swarm.mission_id, text=f"I retried the failed targets.\n\n{swarm.digest}")


def close_on_quorum(swarm: Swarm) -> None:
    if not swarm.quorum or not swarm.results.filter(status__in=Result.OPEN).exists():
        return
    if swarm.leads.filter(confidence__gt=HIGH_CONFIDENCE).values("result").distinct().count() >= swarm.quorum:
        cancel_swarm(swarm, QUORUM, f"Not needed: {swarm.quorum} targets had given a high-confidence lead.")


def cancel_swarm(swarm: Swarm, cause: str, error: str) -> None:
    """Keep the finished rows, and cancel the rest with all that works on them."""
    for inner in Swarm.objects.filter(parent__result__swarm=swarm, finished=None):
        cancel_swarm(inner, cause, error)
    runs = Run.objects.filter(result__swarm=swarm, status__in=Run.OPEN)
    coordinators = Q(kind="run", key__in=runs.filter(role=Run.Role.COORDINATOR).values("pk"))
    jobs.retire(shard_jobs(swarm) | Job.objects.filter(coordinators))
    runs.update(status=Run.Status.CANCELLED, ended=time.time())
    swarm.results.filter(status__in=Result.OPEN).update(status=Result.Status.CANCELLED, cause=cause, error=error)
    _close(swarm)


def _close(swarm: Swarm) -> None:
    swarm.finished, swarm.on_trial = timezone.now(), False
    rows = swarm.results.exclude(status=Result.Status.CANCELLED).values_list("position", "target", *FINDING_COLUMNS)
    findings = ((row[0], row[1], finding_from(*row[2:])) for row in rows.iterator())
    cancelled = swarm.results.filter(status=Result.Status.CANCELLED).count()
    swarm.digest = digest(swarm.number, swarm.fields, findings, cancelled)
    swarm.save(update_fields=["digest", "finished", "on_trial"])
    announce_swarm(swarm)
    jobs.wake_run(swarm.mission_id, swarm.parent_id)
