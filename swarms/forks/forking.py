"""Branching a mission at one of its parent's steps."""

import time
from datetime import UTC, datetime
from pathlib import Path

from django.db.models import Q
from msgspec.structs import replace

from agents.bundles.store import copy_bundle
from agents.errors import Refusal
from agents.steps import Reply, Step, ToolMessage, Usage, UserMessage
from swarms.engine import jobs
from swarms.engine.events import emit
from swarms.engine.transactions import locked
from swarms.forks.copying import Copier
from swarms.forks.models import Fork, family_id
from swarms.missions.deletion import start_erasing
from swarms.missions.launch import Launch, checked_text, launch
from swarms.models import Mission, Run, Swarm

LONGEST_COPY_SECONDS = 3600


def fork(source: Mission, step: int | None = None, *, goal: str = "", head: str = "") -> Mission:
    """A mission that has the source's history up to its parent's `step`th reply (the last by default), and the rows
    that were finished by then. The family shares one budget, and so one lock."""
    history = Run.objects.get(pk=source.pk).history()
    replies = [(index, reply) for index, reply in enumerate(history) if isinstance(reply, Reply)]
    step = len(replies) if step is None else step
    if not 1 <= step <= len(replies):
        raise Refusal(f"There is no step {step} to fork at: this mission's parent has made {len(replies)}.")
    index, redone = replies[step - 1]
    goal = checked_text(goal, "goal") if goal else source.goal
    same_head = head in ("", source.head_name)
    request = Launch(
        goal,
        source.owner,
        source.head if same_head else head,
        workspace=source.workspace,
        folder=Path(source.folder) if source.folder and not source.workspace else None,
        bundle=source.bundle and copy_bundle(source.bundle),
        fields=source.fields,
        shared_budget=source.budget,
        model=source.head.model if source.is_demo else "",
        history=_inherited(history[:index], source.goal, goal, same_model=same_head),
        options={name: value for name, value in source.options.items() if name not in Mission.OFFSHOOT_OPTIONS},
    )
    # The branch stays hidden and idle until its copy is whole. If that is never, it is erased.
    with locked(source.pk):
        swarms = _swarms_before(source, history[:index], redone)
        branch = launch(request)
        jobs.retire(jobs.root_job(branch.pk))
        Mission.objects.filter(pk=branch.pk).update(erase_after=time.time() + LONGEST_COPY_SECONDS)
        copier = Copier(source, branch, swarms)
        copier.copy_frame(before=redone.timing.started)
    try:
        copier.copy_rest()
        _reveal(branch, source, swarms, step)
    except Mission.DoesNotExist:
        raise Refusal("The mission was deleted while it was being forked.") from None
    finally:
        if Mission.with_hidden.filter(pk=branch.pk, erase_after__isnull=False).update(erase_after=0):
            start_erasing()
    return branch


def _reveal(branch: Mission, source: Mission, copied: list[Swarm], step: int) -> None:
    with locked(source.pk):
        if {(swarm.pk, swarm.finished) for swarm in copied} - set(source.swarms.values_list("pk", "finished")):
            raise Refusal("The mission was retried while it was being forked. Fork it again once that has finished.")
        if not Mission.with_hidden.filter(pk=branch.pk, erase_after__gt=time.time()).update(erase_after=None):
            raise Refusal("Copying the mission took too long. Fork it again when the database is less busy.")
        Fork.objects.create(mission=branch, source=source, family=family_id(source), step=step)
        jobs.revive(jobs.root_job(branch.pk))
        emit(source.pk, "fork", branch=branch.pk)


def _inherited(history: list[Step], old_goal: str, goal: str, *, same_model: bool) -> list[Step]:
    steps = [_unbilled(step, keep_echo=same_model) if isinstance(step, Reply) else step for step in history]
    if goal == old_goal:
        return steps
    if len(steps) == 1 and isinstance(brief := steps[0], UserMessage):
        return [UserMessage(brief.text.replace(old_goal, goal, 1))]
    return [*steps, UserMessage(f"The goal has changed. Reuse what you have found. It is now:\n\n{goal}", "person")]


def _unbilled(reply: Reply, *, keep_echo: bool) -> Reply:
    """The source paid for it. What one provider signed means nothing to another."""
    reply = replace(reply, usage=Usage(), cost_usd=0)
    if keep_echo:
        return reply
    return replace(reply, echo=None, calls=tuple(replace(call, echo=None) for call in reply.calls))


def _swarms_before(source: Mission, history: list[Step], redone: Reply) -> list[Swarm]:
    deployed = [
        step.data["swarm"]
        for step in history
        if isinstance(step, ToolMessage) and step.name == "deploy_micro_agents" and step.data
    ]
    earlier = Q(created__lt=datetime.fromtimestamp(redone.timing.started, UTC))  # a map's, and coordinators'
    swarms = list(source.swarms.filter(Q(number__in=deployed) | earlier))
    if running := next((swarm for swarm in swarms if not swarm.finished), None):
        raise Refusal(f"{running} is still running. Fork once it has finished, or at an earlier step.")
    return swarms
