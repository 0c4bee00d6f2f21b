"""`apply_changes`: the parent makes, after Dehydra, the edits that its micro-agents could only propose."""

import asyncio
from typing import Annotated

from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.tools.tool import Context, Output, Rank, tool
from agents.workspace import proposals
from agents.workspace.folder import NO_FOLDER, Folder
from swarms.engine.transactions import in_database
from swarms.models import Run, StoredStep
from swarms.models.run import decode_step
from swarms.tables.query import Query, select_results
from swarms.tables.tool import swarm_of

CONFLICTS_SHOWN = 20


class Selection(Struct):
    swarm: Annotated[int, Meta(ge=0, le=1_000_000, description="Its number. Default: your latest.")] = 0
    filter: Annotated[str, Meta(description="Only the rows that match, as in query_results.")] = ""


async def _diff(context: Context, selection: Selection) -> str:
    plan, _ = await _plan(context, selection)
    return await asyncio.to_thread(plan.diff)


@tool(Selection, level="mutate", rank=Rank.DELEGATE, preview=_diff, timeout=600)
async def apply_changes(context: Context, selection: Selection) -> Output:
    """Apply the edits that a swarm's micro-agents proposed. Those that conflict are left out, and listed."""
    plan, conflicts = await _plan(context, selection)
    await asyncio.to_thread(proposals.apply, context.need(Folder), plan)
    done = f"Applied {len(plan.accepted)} proposals to {len(plan.changes)} files."
    return Output(f"{done}\n{conflicts}".strip(), data={"diff": await asyncio.to_thread(plan.diff)})


async def _plan(context: Context, selection: Selection) -> tuple[proposals.Plan, str]:
    folder = context.need(Folder, NO_FOLDER)
    proposed = await in_database(_proposed, context.run_id, selection)
    plan = await asyncio.to_thread(proposals.plan, folder, [proposal for _, proposal in proposed])
    lines = [
        f"- {conflict.path}, from {', '.join(proposed[index][0][:80] for index in conflict.proposals[:5])}: "
        f"{conflict.reason}"
        for conflict in plan.conflicts[:CONFLICTS_SHOWN]
    ]
    conflicts = "\n".join([f"{len(plan.conflicts)} conflicts were left out:", *lines]) if lines else ""
    if not plan.changes:
        raise Refusal(f"There is nothing to apply. {conflicts or 'No micro-agent that finished proposed a change.'}")
    return plan, conflicts


def _proposed(run_id: str, selection: Selection) -> list[tuple[str, proposals.Proposal]]:
    """Each proposal with its target. Those of a run that failed, or was retried since, are half a job."""
    swarm = swarm_of(run_id, selection.swarm)
    rows = select_results(swarm, Query(filter=selection.filter)).filter(status="success").order_by().values("pk")
    reporters = Run.objects.filter(result__in=rows, status="done")
    if swarm.role == Run.Role.COORDINATOR:
        reporters = Run.objects.filter(parent__in=reporters, result__status="success", status="done")
    steps = StoredStep.objects.filter(run__in=reporters, body__contains="propose_change").order_by("run_id", "number")
    return [
        (target, proposal)
        for run, attempt, target, body in steps.values_list(
            "run", "run__result__attempt", "run__result__target", "body"
        )
        if run.split(".")[-2] == str(attempt)  # see `run_id_for`
        for proposal in proposals.proposals_in([decode_step(body)])
    ]
