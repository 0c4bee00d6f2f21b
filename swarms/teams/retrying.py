"""The engine's hooks that wake a team, and that make Retry redo the steps which fell short."""

from swarms.engine import jobs
from swarms.missions.control import RETRYABLE
from swarms.models import Mission, Result, Run
from swarms.teams.collecting import move
from swarms.teams.graph import downstream
from swarms.teams.models import StepRecord, is_team
from swarms.teams.schedule import State

UNJUDGED = (State.RUNNING, State.SIGN_OFF, State.PARTIAL)  # nobody has turned down the rows of such a swarm


def wake_team(run: Run) -> None:
    if is_team(run.mission):
        jobs.wake_run(run.mission_id, run.mission_id)


def steps_to_retry(mission: Mission) -> int:
    """A swarm's rows are counted already. A team that was stopped between two steps still has its next."""
    if not is_team(mission):
        return 0
    short = list(mission.team_steps.exclude(state=State.DONE).values_list("state", "swarm"))
    own = sum(swarm is None and state not in (State.PENDING, State.SKIPPED) for state, swarm in short)
    return own or int(bool(short) and not Result.objects.filter(RETRYABLE, swarm__mission=mission).exists())


def reopen_steps(mission: Mission) -> None:
    """Finished work stays, unless it was built on a step that is now done again. Failed rows are already reset."""
    if not is_team(mission):
        return
    records = mission.lineup.records()
    again = {number for number, record in records.items() if not _stands(record)}
    stale = downstream(mission.lineup.team.steps, again)
    for number in sorted(again | stale):
        record = records[number]
        turned_down = record.swarm and record.swarm.finished and record.state not in UNJUDGED
        if record.swarm and number not in stale and not turned_down:
            record.attempt, record.tries = record.attempt + 1, 1
            move(record, State.RUNNING)
        else:
            stopped = "It was stopped before it had finished." if record.state == State.RUNNING else record.error
            record.run, record.swarm, record.output, record.tries = None, None, "", 0
            move(record, State.PENDING, "" if number in stale else stopped)


def _stands(record: StepRecord) -> bool:
    """A run may have ended just before a stop, with its output not yet collected."""
    uncollected = record.state == State.RUNNING and record.run and record.run.status == Run.Status.DONE
    return record.state == State.DONE or bool(uncollected)
