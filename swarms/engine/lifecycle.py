"""A mission's changes of status. Call these under its lock."""

import time

from django.utils import timezone

from agents.errors import Interruption
from swarms.engine import hooks, jobs
from swarms.engine.closing import QUORUM, cancel_swarm
from swarms.engine.events import emit
from swarms.findings.text import storable
from swarms.models import Mission, Result, Run

Status = Mission.Status


class Pause(Interruption):
    """Raised inside a job to pause its mission until a person resumes it."""

    def __init__(self, paused_for: Mission.Pause, message: str) -> None:
        super().__init__(message)
        self.paused_for = paused_for


def set_status(mission: Mission, status: Status, error: str = "", paused_for: str = "") -> None:
    mission.status, mission.error, mission.paused_for = status, storable(error), paused_for
    mission.finished = None if mission.is_live else timezone.now()
    mission.save(update_fields=["status", "error", "paused_for", "finished", "answer"])
    emit(mission.pk, "mission", status=status.value, error=mission.error, paused_for=str(paused_for))


def pause_mission(mission: Mission, paused_for: Mission.Pause, message: str = "") -> None:
    """Workers notice within a tick, store what they have, and hand their jobs back."""
    if mission.status in Mission.ACTIVE:
        set_status(mission, Status.PAUSED, message, paused_for)


def end_mission(mission: Mission, status: Status, answer: str = "", error: str = "") -> None:
    """End a mission, and with it whatever of it is still open."""
    if not mission.is_live:
        return
    for swarm in mission.swarms.filter(finished=None).order_by("-number"):
        cancel_swarm(swarm, "stopped", "The mission was stopped before this target was finished.")
    left_open = Run.Status.FAILED if status == Status.FAILED else Run.Status.CANCELLED
    mission.runs.filter(status__in=Run.OPEN).update(status=left_open, ended=time.time())
    jobs.retire(mission.jobs.filter(afterwards=False))
    mission.answer = storable(answer) or mission.answer
    set_status(mission, status, error)
    for notify in hooks.MISSION_ENDED:
        notify(mission)


def shortfall(mission: Mission) -> str:
    """What keeps a mission that ran to its end from having succeeded, if anything does."""
    unfinished = [status for status in Result.Status if status != Result.Status.SUCCESS]
    missed = Result.objects.filter(swarm__mission=mission, status__in=unfinished).exclude(cause=QUORUM).count()
    targets = f"{missed:,} target{' has' if missed == 1 else 's have'} no complete result." if missed else ""
    return " ".join(filter(None, [targets, *(reason(mission) for reason in hooks.SHORTFALLS)]))
