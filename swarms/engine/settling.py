"""What becomes of a job, and of its mission, when its handler stops."""

import asyncio
import logging
from contextlib import suppress

from agents.errors import Interruption, Refusal
from agents.tools.tool import Wait
from swarms.engine import hooks, jobs
from swarms.engine.lifecycle import Pause, Status, end_mission, pause_mission
from swarms.engine.transactions import locked
from swarms.models import Job, Mission

log = logging.getLogger(__name__)

Outcome = hooks.Closing | Wait | BaseException


def settle(job: Job, outcome: Outcome, mission: Mission) -> None:
    if isinstance(outcome, Pause):
        pause_mission(mission, outcome.paused_for, str(outcome))
    if isinstance(outcome, Pause) and job.afterwards:
        jobs.finish(job)  # there is no mission left to resume
    elif isinstance(outcome, Interruption | asyncio.CancelledError):
        jobs.hand_back(job)
    elif isinstance(outcome, BaseException):
        _fail(job, outcome, mission)
    elif wait := outcome if isinstance(outcome, Wait) else outcome(mission):
        jobs.park(job, wait)
    else:
        jobs.finish(job)


def abandon(job: Job, error: Exception) -> None:
    """A write that fails for no passing reason would fail on every worker, each time paying for its calls again."""
    with suppress(Mission.DoesNotExist), locked(job.mission_id) as mission:
        if Job.objects.filter(pk=job.pk, token=job.token).exists():
            _fail(job, error, mission)


def _fail(job: Job, error: BaseException, mission: Mission) -> None:
    if not isinstance(error, Refusal):
        log.error("Job %s failed", job, exc_info=error)
    jobs.finish(job)
    if not job.afterwards:
        reason = str(error) if isinstance(error, Refusal) else f"Hydra failed ({error!r}). The worker's log says where."
        end_mission(mission, Status.FAILED, error=reason)
