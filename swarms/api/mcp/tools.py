"""What an MCP client can do. It is a model, so no tool approves a call or widens what agents may reach."""

from contextvars import ContextVar
from pathlib import Path
from typing import Annotated, Any, Literal

from channels.db import database_sync_to_async
from django.contrib.auth.models import User
from pydantic import Field

from agents.errors import Refusal
from agents.models import Workspace
from swarms.api import shapes, state
from swarms.api.orders import Count, Dollars, Name, Text
from swarms.engine.transactions import in_database
from swarms.findings.text import clip
from swarms.inputs.checks import reach_warnings
from swarms.inputs.request import LaunchRequest
from swarms.inputs.service import plan, start_plan
from swarms.missions import control
from swarms.missions.summary import briefly
from swarms.tables import tool as table
from swarms.terminal.waiting import ensure_an_engine

# None is whoever is at the terminal. There is no default, so a transport that names nobody can do nothing.
CALLER: ContextVar[User | None] = ContextVar("caller")
LONGEST_WAIT = 50  # many clients give up on a call after a minute
MOST_LISTED = 50
MOST_SWARMS = 3

Json = dict[str, Any]
Wait = Annotated[float, Field(ge=0, le=LONGEST_WAIT, description="Seconds to wait for the mission to end or pause")]


async def overview() -> Json:
    """List the heads (kinds of agent), the workspaces (folders that agents may read) and the latest missions."""
    return await database_sync_to_async(_overview)(CALLER.get())


async def launch_swarm(
    goal: Annotated[Text, Field(description="What to find out about each target. Agents know nothing else from you")],
    glob: Annotated[Name, Field(description="Each matching file is a target, as in **/*.py")] = "",
    targets: Annotated[tuple[Text, ...], Field(description="Instead of glob: paths, URLs or any text")] = (),
    folder: Annotated[Name, Field(description="Absolute path of the folder to read. Over stdio only")] = "",
    workspace: Annotated[Name, Field(description="Instead of folder: a workspace named by overview")] = "",
    fields: Annotated[
        tuple[Text, ...],
        Field(
            description="Result columns, each name:type[:description]. "
            "Types: text, number, integer, boolean, date, list, choice(a,b)"
        ),
    ] = (),
    head: Name = "general",
    model: Annotated[Name, Field(description="provider/model, in place of the head's")] = "",
    budget_usd: Annotated[Dollars | None, Field(description="A hard cap; 5 unless given")] = None,
    trial: Annotated[bool, Field(description="Try three targets, then pause with the cost of the rest")] = False,
    wait: Wait = 30,
) -> Json:
    """Send one small read-only agent to each of many independent targets, in parallel, and get a table with a row
    for each. Give no targets, and the head decides what to work on and answers in text. This spends money on model
    calls. If the mission is still running on return, call mission_status: do not launch it again."""
    user = CALLER.get()
    if folder and user:
        raise Refusal("A folder can be named only over stdio. Name one of the workspaces that overview lists.")
    if folder and not Path(folder).is_absolute():  # the client may have started this process anywhere
        raise Refusal("Give the folder's absolute path.")
    if glob and not (folder or workspace):
        raise Refusal("A glob needs files to match. Give a folder, or one of the workspaces that overview lists.")
    request = LaunchRequest(
        goal=goal,
        owner=user,
        mode="map" if glob or targets else "run",
        glob=glob,
        targets=targets,
        folder=Path(folder) if folder else None,
        workspace=workspace,
        fields=fields,
        head=head,
        model=model,
        budget_usd=budget_usd,
        trial=trial,
    )
    mission_id, warnings = await database_sync_to_async(_launch)(request)
    return await mission_status(mission_id, wait) | {"warnings": warnings}


async def mission_status(mission_id: Name, wait: Wait = 30) -> Json:
    """A mission's status, answer and cost, with a digest of its latest swarms. If waiting_for_person is not empty,
    ask the user to open the url: you cannot approve for them."""
    if (user := CALLER.get()) is None:
        await in_database(lambda: ensure_an_engine(state.visible(user, mission_id)))
    found = await state.status_when_settled(user, mission_id, wait)
    status = shapes.Mission(**found).model_dump(mode="json", exclude={"related", "last_event"})
    return status | {
        "goal": clip(status["goal"], 200),
        "answer": clip(status["answer"], table.MAX_OUTPUT),
        "waiting_for_person": [clip(reason, 200) for reason in status["waiting_for_person"]],
        "swarm_count": len(status["swarms"]),
        "swarms": [
            swarm | {"fields": [f"{field['name']}:{field['type']}" for field in swarm["fields"]]}
            for swarm in status["swarms"][-MOST_SWARMS:]
        ],
    }


async def query_results(
    mission_id: Name,
    swarm: Annotated[Count | None, Field(description="Its number; by default the latest")] = None,
    filter: Annotated[str, Field(description=table.FILTER_HELP)] = "",
    search: Annotated[str, Field(description="Text to look for anywhere in a row")] = "",
    sort: Annotated[str, Field(description="A column; -column for descending")] = "",
    group: Annotated[str, Field(description="Count the rows for each value of this column")] = "",
    leads: Annotated[bool, Field(description="List leads (claims with a confidence) instead of rows")] = False,
    offset: Count = 0,
    limit: Annotated[int, Field(ge=1, le=table.MAX_ROWS, description=f"{table.FEW} or fewer come with quotes")] = 20,
) -> str:
    """Filter, search, sort, group and page a swarm's table. Columns: its fields, and row, target, status, summary,
    error, cause, coverage, unsupported, confidence; for leads also claim, verified."""

    def answer() -> str:
        chosen = state.numbered_swarm(state.visible(CALLER.get(), mission_id), swarm)
        arguments = table.Arguments(filter=filter, sort=sort, group=group, leads=leads, offset=offset, limit=limit)
        return table.list_rows(chosen, arguments, table.MAX_OUTPUT, search).text

    return await database_sync_to_async(answer)()


async def control_mission(
    mission_id: Name,
    action: Literal["stop", "pause", "resume", "retry", "steer"],
    message: Annotated[Text, Field(description="For steer")] = "",
    budget_usd: Annotated[Dollars | None, Field(description="For resume: a new total budget")] = None,
) -> Json:
    """stop: end it, keeping finished rows. pause, resume: also after a trial or at the budget. retry: run the failed
    targets again. steer: send the head a message, or a follow-up question once the mission has ended."""

    def act() -> None:
        mission = state.controlled(CALLER.get(), mission_id)
        match action:
            case "stop":
                control.stop(mission)
            case "pause":
                control.pause(mission)
            case "resume":
                control.resume(mission, budget_usd)
            case "retry":
                control.retry_failed(mission)
            case "steer":
                control.steer(mission, message)

    await database_sync_to_async(act)()
    return await mission_status(mission_id, 0)


def _overview(user: User | None) -> Json:
    workspaces = Workspace.objects.granted_to(user)
    return {
        "heads": {head["name"]: clip(head["description"], 200) for head in state.head_list()[:MOST_LISTED]},
        "workspaces": [workspace.name for workspace in workspaces[:MOST_LISTED]],
        "missions": briefly(state.visible_missions(user)[:10]),
    }


def _launch(request: LaunchRequest) -> tuple[str, list[str]]:
    planned = plan(request)
    return start_plan(planned).pk, list(reach_warnings(planned))
