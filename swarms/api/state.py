"""Finding a mission, describing it and waiting on it, for the REST API and the MCP server alike."""

import asyncio
import time
from collections import defaultdict
from typing import Any

from channels.db import database_sync_to_async
from django.contrib.auth.models import User
from django.db.models import Count, Exists, QuerySet
from msgspec.structs import asdict

from agents.errors import Refusal
from agents.heads.resolver import resolve_heads
from agents.providers import default_model
from hydra_site.address import dashboard_url
from swarms.engine.transactions import in_database
from swarms.findings.text import quoted
from swarms.missions.progress import project_rest
from swarms.missions.summary import mission_summary, swarm_summary
from swarms.models import Job, Mission, Result, Swarm
from swarms.models.mission import MissionQuerySet

QUICKEST_POLL, SLOWEST_POLL = 0.05, 0.5  # seconds


class Missing(Refusal):
    """There is no such thing, or none that this person may know of."""


class Forbidden(Refusal):
    pass


def visible_missions(user: User | None) -> MissionQuerySet:
    """`user` is None for whoever is at the terminal."""
    return Mission.objects.visible_to(user) if user else Mission.objects.all()


def visible(user: User | None, mission_id: str) -> Mission:
    missions = visible_missions(user).select_related("budget")
    if mission_id.isalnum() and (mission := missions.filter(pk=mission_id).first()):
        return mission
    raise Missing(f"You have no mission {quoted(mission_id)}. List the missions to find its id.")


def controlled(user: User | None, mission_id: str) -> Mission:
    mission = visible(user, mission_id)
    if user and not Mission.objects.controlled_by(user).filter(pk=mission.pk).exists():
        raise Forbidden("This mission is shared with you to look at. Ask its owner, or staff, to do that.")
    return mission


def numbered_swarm(mission: Mission, number: int | None) -> Swarm:
    """With no number, the latest that the mission's parent deployed."""
    swarms = mission.swarms.defer("prefix")
    if swarm := (swarms.filter(parent=mission.pk) if number is None else swarms.filter(number=number)).last():
        return swarm
    raise Missing(
        f"Mission {mission.pk} has no swarm {'yet' if number is None else number}. Its status lists those that it has."
    )


def head_list() -> list[dict[str, Any]]:
    default = default_model()
    return [
        {"name": head.name, "description": head.description, "model": head.model or default, "tools": head.tools}
        for head in resolve_heads().values()
    ]


def status(user: User | None, mission_id: str) -> dict[str, Any]:
    """The `--json` object, with counts of rows in place of the rows."""
    mission = visible(user, mission_id)
    counts: dict[int, dict[str, int]] = defaultdict(lambda: dict.fromkeys(Result.Status.values, 0))
    rows = Result.objects.filter(swarm__mission=mission).order_by().values_list("swarm", "status")
    for swarm_id, state, count in rows.annotate(Count("pk")):
        counts[swarm_id][state] = count
    swarms = mission.swarms.defer("prefix", "head_snapshot")
    return mission_summary(mission) | {
        "url": dashboard_url() + mission.get_absolute_url(),
        "created": mission.created,
        "finished": mission.finished,
        "last_event": mission.last_event,
        "budget": mission.budget,
        "waiting_for_person": list(_waits(mission.pk).values_list("reason", flat=True)[:20]) if mission.is_live else [],
        "related": [mission_summary(other) for other in mission.later_relatives() & visible_missions(user)],
        "swarms": [_swarm_status(swarm, counts[swarm.pk]) for swarm in swarms],
    }


async def status_when_settled(user: User | None, mission_id: str, seconds: float) -> dict[str, Any]:
    """As soon as the mission has ended, is paused or waits for a person, and at the latest after `seconds`."""
    began = time.monotonic()
    await database_sync_to_async(visible)(user, mission_id)  # which also gives up this request's connection
    while (waited := time.monotonic() - began) < seconds and await in_database(_is_busy, mission_id):
        await asyncio.sleep(min(QUICKEST_POLL + waited / 20, SLOWEST_POLL, seconds - waited))
    return await database_sync_to_async(status)(user, mission_id)


def _is_busy(mission_id: str) -> bool:
    return Mission.objects.filter(~Exists(_waits(mission_id)), pk=mission_id, status__in=Mission.ACTIVE).exists()


def _waits(mission_id: str) -> QuerySet[Job]:
    return Job.objects.asking().filter(mission=mission_id)


def _swarm_status(swarm: Swarm, counts: dict[str, int]) -> dict[str, Any]:
    tried = swarm.on_trial and swarm.mission.paused_for == Mission.Pause.TRIAL
    return swarm_summary(swarm) | {
        "fields": [asdict(field) for field in swarm.fields],
        "counts": counts,
        "projection": project_rest(swarm) if tried else None,
    }
