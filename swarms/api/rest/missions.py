from typing import Annotated, Any

from django.http import HttpRequest
from ninja import Query, Router
from ninja.params.functions import Header
from pydantic import Field

from agents.errors import Refusal
from swarms.api import orders, shapes, state
from swarms.api.rest.base import caller
from swarms.forks.forking import fork
from swarms.inputs.service import start
from swarms.missions import control
from swarms.missions.deletion import delete_mission
from swarms.missions.launch import checked_text
from swarms.missions.sharing import share_with, unshare
from swarms.missions.summary import briefly
from swarms.models import Mission
from swarms.teams.launching import start_team
from swarms.teams.library import find_entry

LONGEST_WAIT = 300
KEY = Header("", alias="Idempotency-Key")

router = Router(tags=["Control"])


@router.post("/missions", response={201: shapes.Mission}, tags=["Launching"])
def launch(request: HttpRequest, order: orders.Launch, key: orders.Name = KEY) -> Any:
    """Start a mission, and answer at once. A repeat with the same `Idempotency-Key` gives the first one's mission."""
    return _launched(request, start(order.as_request(caller(request), key)), order, key)


@router.post("/teams/{name}/missions", response={201: shapes.Mission}, tags=["Launching"])
def launch_team(request: HttpRequest, name: orders.Name, order: orders.Inputs, key: orders.Name = KEY) -> Any:
    """Start a team's mission. Give targets only if one of its steps takes a list."""
    team = find_entry(name, caller(request)).load()
    return _launched(request, start_team(team, order.as_request(caller(request), key)), order, key)


def _launched(request: HttpRequest, mission: Mission, order: orders.Inputs, key: str) -> Any:
    if key and mission.goal != checked_text(order.goal, "goal"):
        raise Refusal(f"That Idempotency-Key launched mission {mission.pk}, which has another goal. Use a new key.")
    return state.status(caller(request), mission.pk)


@router.get("/missions", response=shapes.Page[shapes.ListedMission], tags=["Following"])
def list_missions(
    request: HttpRequest, paging: Query[orders.Paging], status: shapes.MissionStatus | None = None
) -> Any:
    """Yours and those shared with you, newest first. Staff see all."""
    missions = state.visible_missions(caller(request))
    missions = missions.filter(status=status) if status else missions
    return {"count": missions.count(), "items": briefly(missions[paging.window])}


@router.get("/missions/{mission_id}", response=shapes.Mission, tags=["Following"])
async def get_status(
    request: HttpRequest, mission_id: str, wait: Annotated[float, Field(ge=0, le=LONGEST_WAIT)] = 0
) -> Any:
    """With `wait`, the answer is held for up to so many seconds, until the mission ends, pauses or needs a person."""
    return await state.status_when_settled(caller(request), mission_id, wait)


@router.post("/missions/{mission_id}/stop", response=shapes.Mission)
def stop(request: HttpRequest, mission_id: str) -> Any:
    """End it now. Finished rows stay."""
    control.stop(state.controlled(caller(request), mission_id))
    return state.status(caller(request), mission_id)


@router.post("/missions/{mission_id}/pause", response=shapes.Mission)
def pause(request: HttpRequest, mission_id: str) -> Any:
    """Hold it until it is resumed."""
    control.pause(state.controlled(caller(request), mission_id))
    return state.status(caller(request), mission_id)


@router.post("/missions/{mission_id}/resume", response=shapes.Mission)
def resume(request: HttpRequest, mission_id: str, order: orders.Resume | None = None) -> Any:
    """Carry on after a pause or a trial, with a new budget if one is given."""
    control.resume(state.controlled(caller(request), mission_id), **dict(order or {}))
    return state.status(caller(request), mission_id)


@router.post("/missions/{mission_id}/retry", response=shapes.Mission)
def retry(request: HttpRequest, mission_id: str) -> Any:
    """Run again the targets that have no complete result."""
    control.retry_failed(state.controlled(caller(request), mission_id))
    return state.status(caller(request), mission_id)


@router.post("/missions/{mission_id}/steer", response=shapes.Mission)
def steer(request: HttpRequest, mission_id: str, order: orders.Steer) -> Any:
    """Give the parent a message. To a mission that has ended, it is a follow-up."""
    control.steer(state.controlled(caller(request), mission_id), order.text)
    return state.status(caller(request), mission_id)


@router.post("/missions/{mission_id}/fork", response={201: shapes.Mission}, summary="Fork")
def fork_mission(request: HttpRequest, mission_id: str, order: orders.Fork | None = None) -> Any:
    """Branch at one of the parent's steps, keeping the rows that were finished by then. The budget is shared."""
    branch = fork(state.controlled(caller(request), mission_id), **dict(order or {}))
    return state.status(caller(request), branch.pk)


@router.get("/missions/{mission_id}/shares", response=list[str])
def list_shares(request: HttpRequest, mission_id: str) -> Any:
    """The usernames of those who may look at it."""
    people = state.controlled(caller(request), mission_id).shared_with
    return people.order_by("username").values_list("username", flat=True)


@router.put("/missions/{mission_id}/shares/{username}", response={204: None})
def share(request: HttpRequest, mission_id: str, username: orders.Name) -> None:
    """Let a person look at it. They cannot control it."""
    share_with(state.controlled(caller(request), mission_id), username)


@router.delete("/missions/{mission_id}/shares/{username}", response={204: None})
def stop_sharing(request: HttpRequest, mission_id: str, username: orders.Name) -> None:
    """Take that back."""
    unshare(state.controlled(caller(request), mission_id), username)


@router.delete("/missions/{mission_id}", response={204: None})
def delete(request: HttpRequest, mission_id: str) -> None:
    """Delete a mission that has ended, with its results."""
    delete_mission(state.controlled(caller(request), mission_id))
