from dataclasses import dataclass
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from agents.errors import Refusal
from agents.rails.format import Rail, Task
from agents.rails.library import Library
from agents.tools.tool import Context, Output, Rank, tool
from swarms.checklists.checklist import SUBMIT, Checklist, Submission, checklists_in

MAX_EVIDENCE = 20_000


@dataclass(frozen=True)
class Rails:
    library: Library
    chosen: Rail | None


class RailName(Struct):
    name: str


class Evidence(Struct):
    task_id: int
    evidence: Annotated[str, Meta(max_length=MAX_EVIDENCE, description="What you found or did that passes the task.")]
    blocked: Annotated[bool, Meta(description="The task cannot be passed, or needs the person. Say why.")] = False


def _checklists(context: Context) -> list[Checklist]:
    return checklists_in(context.history, context.need(Rails).chosen)


def _has_rails(context: Context) -> bool:
    return Rails in context.resources


@tool(RailName, rank=Rank.DELEGATE, offered=lambda context: _has_rails(context) and bool(_library(context).rails))
async def start_rail(context: Context, choice: RailName) -> Output:
    """Start a taskrail: a fixed procedure whose tasks you are then given one at a time."""
    rail, earlier = _library(context).find(choice.name), _checklists(context)
    if earlier and (task := earlier[-1].current):
        raise Refusal(f"You are on task {task.task_id} of “{earlier[-1].rail.title}”. Finish that rail first.")
    if any(checklist.rail == rail for checklist in earlier):
        raise Refusal("You have already been through that rail.")
    return Output(f"Started “{rail.title}”. {rail.description}".strip(), data=msgspec.to_builtins(rail))


def _library(context: Context) -> Library:
    return context.need(Rails).library


def _task_for(context: Context, given: Evidence) -> Task:
    checklists = _checklists(context)
    task = checklists[-1].current if checklists else None
    if task is None:
        raise Refusal("You are not on a rail.")
    if not checklists[-1].shown:
        raise Refusal("You have not been given the next task yet. Wait for it.")
    if given.task_id != task.task_id:
        raise Refusal(f"You are on task {task.task_id}. Tasks cannot be skipped or repeated.")
    if not given.evidence.strip():
        raise Refusal(f"Evidence is needed: {task.validation}")
    return task


async def _for_sign_off(context: Context, given: Evidence) -> str:
    task = _task_for(context, given)
    return f"Sign off task {task.task_id}: {task.label}\n\nTo pass: {task.validation}\n\nEvidence: {given.evidence}"


@tool(
    Evidence,
    rank=Rank.DELEGATE,
    offered=_has_rails,
    must_ask=lambda context, given: _task_for(context, given).sign_off and not given.blocked,
    preview=_for_sign_off,
)
async def submit_evidence(context: Context, given: Evidence) -> Output:
    """Pass the current task of your rail. Only this moves you on to the next."""
    task, last = _task_for(context, given), _checklists(context)[-1].rail.tasks[-1]
    if given.blocked:
        text = f"The rail stays at task {task.task_id}. Tell the person why. You can call `{SUBMIT}` again later."
    else:
        text = "Passed. The rail is complete." if task == last else "Passed."
    return Output(text, data=msgspec.to_builtins(Submission(given.evidence, given.blocked, context.origin)))
