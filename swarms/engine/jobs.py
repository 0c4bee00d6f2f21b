"""A job's changes of state. Call these under the mission's lock."""

import time

from django.db.models import F, QuerySet

from agents.tools.tool import Wait
from swarms.engine import wakeups
from swarms.engine.events import emit
from swarms.models import Job, Result, Run
from swarms.models.job import LEASE_SECONDS

State = Job.State


def enqueue(mission_id: str, kind: str, key: str, *, afterwards: bool = False) -> Job:
    job = Job.objects.create(mission_id=mission_id, kind=kind, key=key, afterwards=afterwards, due=wakeups.sweep_time())
    wakeups.announce(job.pk)
    return job


def root_job(mission_id: str) -> QuerySet[Job]:
    """The job whose ending ends the mission."""
    return Job.objects.filter(mission_id=mission_id, key=mission_id, afterwards=False)


def others_at_work(mission_id: str) -> bool:
    unfinished = Job.objects.filter(mission_id=mission_id, afterwards=False).exclude(state=State.DONE)
    return unfinished.exclude(key=mission_id).exists()


def wake_run(mission_id: str, run_id: str) -> None:
    """Have a parent, delegate or coordinator look again at what it waits for."""
    wake(Job.objects.filter(mission_id=mission_id, key=run_id))


def wake(jobs: QuerySet[Job]) -> None:
    """Queue those that wait. A needless wake is harmless: the job finds nothing new, and waits again."""
    for pk, state in jobs.filter(state__in=(State.WAITING, State.RUNNING)).values_list("pk", "state"):
        if state == State.RUNNING:
            Job.objects.filter(pk=pk).update(woken=True)
        else:
            _queue(pk)


def revive(jobs: QuerySet[Job]) -> None:
    """Queue these even if they were done."""
    for pk in jobs.exclude(state=State.RUNNING).values_list("pk", flat=True):
        _queue(pk)


def take(job_id: int, worker: str) -> Job | None:
    """Claim a queued job. Only one of the workers that try gets it."""
    claimed = Job.objects.filter(pk=job_id, state=State.QUEUED).update(
        state=State.RUNNING, token=F("token") + 1, worker=worker, woken=False, reason="", due=lease_end()
    )
    return Job.objects.get(pk=job_id) if claimed else None


def lease_end() -> float:
    return time.time() + LEASE_SECONDS


def park(job: Job, wait: Wait) -> None:
    if Job.objects.filter(pk=job.pk, woken=True).exists():
        _queue(job.pk)
        return
    _vacate(Job.objects.filter(pk=job.pk), State.WAITING, reason=wait.reason, for_person=wait.for_person)
    Run.objects.filter(job=job, status=Run.Status.RUNNING).update(status=Run.Status.WAITING)
    emit(job.mission_id, "waiting", reason=wait.reason, for_person=wait.for_person)


def finish(job: Job) -> None:
    retire(Job.objects.filter(pk=job.pk))
    if job.key != job.mission_id and not others_at_work(job.mission_id):
        wake(root_job(job.mission_id))


def retire(jobs: QuerySet[Job]) -> None:
    """Mark jobs done. A worker that still holds one fails its next write."""
    _vacate(jobs.exclude(state=State.DONE), State.DONE)


def hand_back(job: Job) -> None:
    """Take a job from its worker, and leave nothing of it running."""
    rows = Result.objects.filter(runs__job=job, status=Result.Status.RUNNING)
    swarms = set(rows.values_list("swarm__number", "swarm__size"))
    rows.update(status=Result.Status.PENDING)
    Run.objects.filter(job=job, status=Run.Status.RUNNING).update(status=Run.Status.QUEUED)
    _queue(job.pk)
    for number, size in swarms:
        emit(job.mission_id, "swarm", swarm=number, size=size, finished=False)


def _queue(job_id: int) -> None:
    _vacate(Job.objects.filter(pk=job_id), State.QUEUED, due=wakeups.sweep_time())
    wakeups.announce(job_id)


def _vacate(jobs: QuerySet[Job], state: State, **changes: object) -> None:
    free = {"worker": "", "reason": "", "for_person": False, "escrow_usd": 0, "escrow_tokens": 0}
    jobs.update(state=state, token=F("token") + 1, **free | changes)
