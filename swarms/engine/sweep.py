"""A worker's look at the database: which jobs it has lost, which it should take, and who is watching."""

import time
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from django.db.models import Q

from agents.errors import Interruption
from swarms.engine import jobs
from swarms.engine.events import emit
from swarms.engine.lifecycle import Pause, set_status
from swarms.engine.settling import settle
from swarms.engine.transactions import locked
from swarms.models import Job, Mission, Watch

CLAIMS_PER_SWEEP = 20
MOST_CRASHES = 10
KEEPS_CRASHING = (
    f"{MOST_CRASHES} workers in a row were lost on the same step, which may be what kills them. "
    "Check their logs and memory, then resume."
)


@dataclass(frozen=True)
class Sweep:
    may_go_on: dict[int, int]  # job id -> its token, for those of the worker's jobs that may still run
    overdue: list[int]  # jobs whose wake-up was lost, or whose worker was
    watched: set[str]


def sweep(held: Collection[int], backlogs: tuple[str, ...]) -> Sweep:
    """`backlogs` begin the keys of the shards that this worker has no room for."""
    now = time.time()
    late = Q(state__in=(Job.State.QUEUED, Job.State.RUNNING), due__lt=now)
    may_go_on, overdue = {}, []
    rows = Job.objects.filter(late | Q(pk__in=held)).values_list(
        "pk", "kind", "key", "token", "state", "reason", "afterwards", "mission", "mission__status", "mission__folder"
    )
    for pk, kind, key, token, state, reason, afterwards, mission_id, status, folder in rows:
        may_run = afterwards or status in Mission.ACTIVE
        if pk in held:
            if may_run:
                may_go_on[pk] = token
            continue
        if state == Job.State.RUNNING:
            _expire(mission_id, pk)
        if may_run and (not reason or _is_here(folder)) and not (kind == "shard" and key.startswith(backlogs)):
            overdue.append(pk)
    watched = set(Watch.objects.filter(until__gt=now).values_list("pk", flat=True)) if held else set()
    return Sweep(may_go_on, sorted(overdue)[:CLAIMS_PER_SWEEP], watched)


def claim_job(job_id: int, worker: str, backlogs: tuple[str, ...]) -> tuple[Job, Mission] | None:
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None:
        return None
    if job.kind == "shard" and job.key.startswith(backlogs):
        Job.objects.filter(pk=job_id, state=Job.State.QUEUED).update(due=0)  # for the next sweep of a worker with room
        return None
    with locked(job.mission_id) as mission:
        if mission.status not in Mission.ACTIVE and not job.afterwards:
            return None
        if not _is_here(mission.folder):
            _leave_for_another(job, f"Waiting for a worker that has the folder {mission.folder}.")
            return None
        if (job := jobs.take(job_id, worker)) is None:
            return None
        if mission.status == Mission.Status.QUEUED:
            set_status(mission, Mission.Status.RUNNING)
        return job, mission


def end_lease(job: Job) -> None:
    Job.objects.filter(pk=job.pk, token=job.token).update(due=0)


def expire_all() -> None:
    """For an engine that knows it is the only one: whatever is marked running was left by a crash."""
    Job.objects.filter(state=Job.State.RUNNING).update(due=0)


def _expire(mission_id: str, job_id: int) -> None:
    with locked(mission_id) as mission:
        if not (job := Job.objects.filter(pk=job_id, state=Job.State.RUNNING, due__lt=time.time()).first()):
            return
        job.crashes = (job.crashes + 1) % MOST_CRASHES
        job.save(update_fields=["crashes"])
        settle(job, Interruption() if job.crashes else Pause(Mission.Pause.CRASHES, KEEPS_CRASHING), mission)


def _is_here(folder: str) -> bool:
    return not folder or Path(folder).is_dir()


def _leave_for_another(job: Job, reason: str) -> None:
    if Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, reason="").update(reason=reason, due=0):
        emit(job.mission_id, "waiting", reason=reason, for_person=False)
