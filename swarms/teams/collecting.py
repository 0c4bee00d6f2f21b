"""Taking in what running steps and people have come back with. Call these under the mission's lock."""

import msgspec
from django.db.models import QuerySet
from msgspec.structs import replace

from swarms.approvals.asking import visible
from swarms.approvals.models import Approval
from swarms.engine.closing import QUORUM
from swarms.engine.events import emit
from swarms.findings.text import clip
from swarms.models import Result, Run, Swarm
from swarms.teams.finishing import Handoff, last_handoff
from swarms.teams.graph import Team
from swarms.teams.models import StepRecord
from swarms.teams.schedule import ASKING, State, after_failure

MAX_ERROR = 2000
ROWS_SHOWN = 20
REPORTED = (Result.Status.SUCCESS, Result.Status.INCOMPLETE)
SHORT_OF_COMPLETE = ("PARTIAL", "DEGRADED", "HALTED")  # TAO's words, in a result's `status`


def collect(team: Team, record: StepRecord) -> None:
    if record.state in ASKING:
        _hear(team, record)
    elif record.state != State.RUNNING:
        return
    elif record.swarm and record.swarm.finished:
        _collect_swarm(team, record, record.swarm)
    elif record.run and record.run.status == Run.Status.DONE:
        _collect_handoff(team, record, last_handoff(record.run.history()))
    elif record.run and record.run.status not in Run.OPEN:
        fail(team, record, record.run.error)


def move(record: StepRecord, state: State, error: str = "") -> None:
    record.state, record.error = state, clip(error, MAX_ERROR)
    record.save()
    emit(record.mission_id, "team", step=record.number, state=state.value)


def fail(team: Team, record: StepRecord, error: str) -> None:
    move(record, after_failure(team, record.tries), error)
    if record.state == State.ESCALATED:
        name = team.step(record.number).name
        text = f"The team's {name} failed: {error}\n\nApprove to try it again. Deny to halt the team."
        _ask(team, record, "retry_step", f"Try {name} again?", text)


def _collect_handoff(team: Team, record: StepRecord, handoff: Handoff) -> None:
    if handoff.outcome == "failed":
        return fail(team, record, handoff.summary)
    told = msgspec.to_builtins(replace(handoff, rows=handoff.rows and handoff.rows[:ROWS_SHOWN]))
    if (more := len(handoff.rows or ()) - ROWS_SHOWN) > 0:
        told["more_rows"] = more
    record.output = msgspec.json.encode(told).decode()
    if isinstance(handoff.result, dict) and handoff.result.get("status") in SHORT_OF_COMPLETE:
        return move(record, State.PARTIAL, f"The lead reports {handoff.result['status']}.")
    if handoff.outcome == "partial":
        return move(record, State.PARTIAL, handoff.summary)
    return _deliver(record, Result.objects.filter(swarm__parent=record.run))


def _collect_swarm(team: Team, record: StepRecord, swarm: Swarm) -> None:
    step, record.output = team.step(record.number), swarm.digest
    if not swarm.results.filter(status__in=REPORTED).exists():
        fail(team, record, f"Every target failed. The first: {swarm.results.all()[0].error}")
    elif step.task.sign_off:
        move(record, State.SIGN_OFF)
        text = f"To pass {step.name}: {step.task.validation}\n\n{swarm.digest}"
        _ask(team, record, "sign_off", f"Sign off {step.name}?", text)
    else:
        _deliver(record, swarm.results.all())


def _deliver(record: StepRecord, rows: QuerySet[Result]) -> None:
    if missed := rows.exclude(status=Result.Status.SUCCESS).exclude(cause=QUORUM).count():
        move(record, State.PARTIAL, f"No complete result for {missed:,} of its {rows.count():,} targets.")
    else:
        move(record, State.DONE)


def _ask(team: Team, record: StepRecord, action: str, question: str, text: str) -> None:
    """The question is the root run's, so its answer wakes the team's job."""
    Approval.objects.create(
        mission_id=record.mission_id,
        run_id=record.mission_id,
        origin=_origin(record),
        head_name=team.step(record.number).task.owner,
        tool=action,
        level="propose",
        question=visible(question),
        preview=visible(text),
        each_time=True,
    )
    emit(record.mission_id, "approval")


def _origin(record: StepRecord) -> str:
    return f"{record.key}:{record.state}"


def _hear(team: Team, record: StepRecord) -> None:
    answer = Approval.objects.exclude(status=Approval.Status.WITHDRAWN).get(origin=_origin(record))
    if answer.status == Approval.Status.PENDING:
        return
    approved = answer.status == Approval.Status.APPROVED
    if record.state == State.ESCALATED:
        said = f" {answer.decider} said: {answer.reason}" if answer.reason else ""
        move(record, State.PENDING if approved else State.FAILED, clip(record.error, MAX_ERROR // 2) + said)
    elif approved:
        _deliver(record, Result.objects.filter(swarm=record.swarm))
    else:
        fail(team, record, f"{answer.decider} did not sign it off. {answer.reason}".strip())
