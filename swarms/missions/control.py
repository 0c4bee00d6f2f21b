"""What a person can do to a mission. Each is stored, so it holds whether or not a worker is up."""

from django.db.models import F, Q

from agents.errors import Refusal
from agents.steps import UserMessage
from swarms.engine import hooks, jobs
from swarms.engine.closing import QUORUM, announce_swarm
from swarms.engine.events import emit
from swarms.engine.lifecycle import Status, end_mission, pause_mission, set_status
from swarms.engine.spawning import open_shards, start_coordinators
from swarms.engine.transactions import locked
from swarms.findings.values import BLANK_PAGES
from swarms.missions.launch import check_grant, checked_limit, checked_text
from swarms.models import Budget, Job, LeadRow, Mission, Result, Run, Steer, Swarm

# A row that lacks only its scanned pages would come out the same again.
RETRYABLE = Q(status__in=("failed", "incomplete", "cancelled")) & ~Q(cause__in=(QUORUM, BLANK_PAGES))


def stop(mission: Mission) -> None:
    """End it now. Finished rows stay."""
    with locked(mission.pk) as mission:  # apart, so that no agent works on while a large swarm's digest is made
        if not mission.is_live:
            return
        jobs.retire(mission.jobs.filter(kind="shard", afterwards=False))
        in_case_of_crash = {"state": Job.State.QUEUED, "due": jobs.lease_end()}
        Job.objects.update_or_create(in_case_of_crash, mission=mission, kind="stop", key=f"{mission.pk}:stop")
    with locked(mission.pk) as mission:
        end_mission(mission, Status.CANCELLED)


def pause(mission: Mission, message: str = "") -> None:
    with locked(mission.pk) as mission:
        pause_mission(mission, Mission.Pause.PERSON, message)


def resume(mission: Mission, budget_usd: float | None = None, budget_tokens: int | None = None) -> None:
    """Carry on, with a new total budget if one is given, along with the missions that ran out of the same budget."""
    with locked(mission.pk) as mission:
        _raise_budget(mission.budget, budget_usd, budget_tokens)
        paused = mission.budget.missions.filter(status=Status.PAUSED)
        for each in paused.filter(Q(pk=mission.pk) | Q(paused_for=Mission.Pause.BUDGET)):
            _carry_on(each)


def retry_failed(mission: Mission) -> int:
    """Run again the targets that have no complete result, and count them."""
    with locked(mission.pk) as mission:
        if mission.is_live:
            raise Refusal("The mission has not ended. Wait for it, or stop it, and then retry.")
        # A coordinator that is retried deploys afresh, so its old swarms stay as they are.
        swarms = mission.swarms.exclude(parent__result__in=Result.objects.filter(RETRYABLE, swarm__mission=mission))
        retried = retryable_besides_rows(mission) + sum(retry_swarm(swarm) for swarm in list(swarms))
        if not retried:
            raise Refusal("No target has failed, so there is nothing to retry.")
        _reopen(mission)
        return retried


def retryable_besides_rows(mission: Mission) -> int:
    return sum(count(mission) for count in hooks.RETRYABLE)


def steer(mission: Mission, text: str) -> None:
    """Give the parent a message, which it reads before its next step. To an ended mission it is a follow-up."""
    text = checked_text(text, "message")
    with locked(mission.pk) as mission:
        if mission.mode not in ("run", "map"):
            raise Refusal("This mission has no parent to write to.")
        Steer.objects.create(mission=mission, text=text)
        emit(mission.pk, "steer")
        if mission.is_live:
            jobs.wake(jobs.root_job(mission.pk).filter(kind="run"))
        else:
            _reopen(mission)


def take_steers(run: Run, ending: bool) -> list[UserMessage]:
    steers = list(Steer.objects.filter(mission_id=run.pk).order_by("pk")) if run.role == Run.Role.PARENT else []
    if steers:
        Steer.objects.filter(pk__in=[steer.pk for steer in steers]).delete()
    return [UserMessage(steer.text, "person") for steer in steers]


def _raise_budget(budget: Budget, usd: float | None, tokens: int | None) -> None:
    if usd is not None:
        budget.limit_tokens = int(min(budget.limit_tokens * checked_limit(usd) / budget.limit_usd, 1e15))
        budget.limit_usd = usd
    if tokens is not None:
        budget.limit_tokens = int(checked_limit(tokens))
    budget.save(update_fields=["limit_usd", "limit_tokens"])


def _carry_on(mission: Mission) -> None:
    check_grant(mission.workspace, mission.owner)
    trial_is_done = mission.paused_for == Mission.Pause.TRIAL
    set_status(mission, Status.RUNNING)
    jobs.revive(mission.jobs.filter(state=Job.State.QUEUED))
    for swarm in mission.swarms.filter(on_trial=True) if trial_is_done else ():
        swarm.on_trial = False
        swarm.save(update_fields=["on_trial"])
        open_shards(swarm)


def _reopen(mission: Mission) -> None:
    check_grant(mission.workspace, mission.owner)
    for check in hooks.REOPENING:
        check(mission)
    Run.objects.filter(pk=mission.pk).update(status=Run.Status.QUEUED, ended=None)
    set_status(mission, Status.RUNNING)
    jobs.revive(jobs.root_job(mission.pk))


def retry_swarm(swarm: Swarm) -> int:
    """Call this under the mission's lock."""
    rows = swarm.results.filter(RETRYABLE)
    keys = [f"{swarm.pk}:{shard}" for shard in rows.order_by().values_list("shard", flat=True).distinct()]
    LeadRow.objects.filter(result__in=rows).delete()
    empty = {"summary": "", "error": "", "cause": "", "fields": {}, "details": {}, "unsupported": 0}
    retried = rows.update(status="pending", attempt=F("attempt") + 1, coverage=None, top_confidence=None, **empty)
    if retried:
        swarm.finished, swarm.digest, swarm.options["retried"] = None, "", True
        swarm.save(update_fields=["finished", "digest", "options"])
        if swarm.role == Run.Role.COORDINATOR:
            start_coordinators(swarm)
        else:
            # A fork's copy of a swarm has no jobs yet.
            waiting = [Job(mission_id=swarm.mission_id, kind="shard", key=key, state="waiting") for key in keys]
            Job.objects.bulk_create(
                waiting, update_conflicts=True, unique_fields=["kind", "key"], update_fields=["state"]
            )
            open_shards(swarm)
        announce_swarm(swarm)
    return retried
