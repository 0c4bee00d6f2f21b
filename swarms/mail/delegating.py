"""The tool `delegate`. A delegate is always a new run in its caller's mission, so no two can wait on each other."""

from functools import partial
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.steps import UserMessage
from agents.tools.tool import Context, Output, Rank, Wait, tool
from swarms.engine import jobs
from swarms.engine.assembly import head_of
from swarms.engine.claim import Claim
from swarms.engine.events import emit
from swarms.engine.spawning import start_run
from swarms.findings.text import storable
from swarms.mail import wording
from swarms.mail.models import Delegation
from swarms.mail.peers import Peers, approval_preview, gains, has_peers, on_model_of
from swarms.mail.sending import Text
from swarms.models import Mission, Run

MAX_DEPTH = 3
MAX_DELEGATES = 50  # in one mission


class Task(Struct):
    head: Annotated[str, Meta(description="One of your peers.")]
    task: Text
    wait: Annotated[bool, Meta(description="If false, carry on at once and get the answer as mail.")] = True


def _gains_authority(context: Context, task: Task) -> bool:
    return bool(gains(context.head, context.need(Peers).named(task.head)))


async def _preview(context: Context, task: Task) -> str:
    return approval_preview(context.head, context.need(Peers).named(task.head), "task", task.task)


@tool(Task, level="propose", rank=Rank.DELEGATE, offered=has_peers, must_ask=_gains_authority, preview=_preview)
async def delegate(context: Context, task: Task) -> Output | Wait:
    """Have a fresh copy of a peer do a task, and get its answer."""
    run = await context.need(Claim).transact(partial(_delegate_for, context, task))
    if not task.wait:
        return Output(
            f"{task.head} has begun. Its answer will come as mail, even if you finish first.", {"run": run.pk}
        )
    if run.status in Run.OPEN:
        return Wait(f"Waiting for {task.head}.")
    if run.status != Run.Status.DONE:
        raise Refusal(wording.outcome(run))
    return Output(wording.outcome(run), {"run": run.pk})


def _delegate_for(context: Context, task: Task, mission: Mission) -> Run:
    if run := Run.objects.filter(delegation__origin=context.origin).first():
        return run
    if not task.task.strip():
        raise Refusal("The task is empty. Say what the peer should do.")
    depths = dict(Delegation.objects.filter(run__mission=mission).values_list("run", "depth"))
    depth = depths.get(context.run_id, 0) + 1
    if depth > MAX_DEPTH:
        raise Refusal(f"Delegation goes only {MAX_DEPTH} levels deep. Do this yourself.")
    if len(depths) >= MAX_DELEGATES:
        raise Refusal(f"A mission has at most {MAX_DELEGATES} delegates. Do this yourself, or with a swarm.")
    run = Run(
        id=f"{mission.pk}.delegate{len(depths) + 1}",
        mission=mission,
        parent_id=context.run_id,
        role=Run.Role.DELEGATE,
        head_snapshot=msgspec.to_builtins(on_model_of(mission, context.need(Peers).named(task.head))),
    )
    text = storable(task.task.strip())
    start_run(run, wording.assignment(context.head.name, text))
    mail_to = None if task.wait else context.run_id
    Delegation.objects.create(run=run, origin=context.origin, depth=depth, task=text, mail_to_id=mail_to)
    emit(mission.pk, "step", run=run.pk, steps=1)
    return run


def take_results(run: Run, ending: bool) -> list[UserMessage]:
    if run.role == Run.Role.COORDINATOR or not head_of(run, run.mission).peers:
        return []
    due = Delegation.objects.filter(mail_to=run).exclude(run__status__in=Run.OPEN).select_related("run").order_by("pk")
    if results := wording.first_batch(wording.mailed_outcome(each.run, each.task) for each in due):
        Delegation.objects.filter(pk__in=[each.pk for each in due[: len(results)]]).update(mail_to=None)
    return results


def wake_caller(run: Run) -> None:
    """If a caller has failed meanwhile, what was due to it goes to the nearest run above it."""
    caller = run.parent
    while caller and caller.status not in Run.OPEN:
        caller = caller.parent
    if caller:
        Delegation.objects.filter(mail_to=run).update(mail_to=caller)
        jobs.wake_run(run.mission_id, caller.pk)
