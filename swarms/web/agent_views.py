"""The drawer that shows what one agent was told, did and found."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from swarms.findings.text import storable
from swarms.models import Mission, Result, Run
from swarms.web.access import watched_mission
from swarms.web.mission_page import MissionPage
from swarms.web.transcript import transcript


def agent(request: HttpRequest, mission_id: str, number: int, position: int) -> HttpResponse:
    """A target has a run for each of its parts and attempts. `?run=` chooses among them."""
    mission = watched_mission(request, mission_id)
    results = Result.objects.select_related("swarm").filter(swarm__mission=mission, swarm__number=number)
    result = get_object_or_404(results, position=position)
    runs = {run.pk: run for run in sorted(result.runs.all(), key=_attempt_and_part)}
    latest = next((run for run in runs.values() if _attempt_and_part(run)[0] == result.attempt), None)
    tabs = [(run_id, _tab_name(run, result)) for run_id, run in runs.items()]
    shown = runs.get(request.GET.get("run", ""), latest)
    return _drawer(request, mission, shown, title=result.target, result=result, tabs=tabs)


def run(request: HttpRequest, mission_id: str, run_id: str) -> HttpResponse:
    mission = watched_mission(request, mission_id, by_rights=True)
    shown = get_object_or_404(mission.runs.select_related("result__swarm"), pk=storable(run_id))
    head = (shown.head_snapshot or mission.head_snapshot)["name"]
    title = shown.result.target if shown.result else f"{shown.get_role_display()}: {head}"
    actions = MissionPage(request, mission).step_actions if shown.role == Run.Role.PARENT else []
    return _drawer(request, mission, shown, title=title, result=shown.result, step_actions=actions)


def _drawer(request: HttpRequest, mission: Mission, shown: Run | None, **context: Any) -> HttpResponse:
    context |= {"mission": mission, "transcript": shown and transcript(shown)}
    return render(request, "web/mission/drawer.html", context)


def _attempt_and_part(run: Run) -> tuple[int, int]:
    *_, attempt, part = run.pk.split(".")
    return int(attempt), int(part)


def _tab_name(run: Run, result: Result) -> str:
    attempt, part = _attempt_and_part(run)
    names = [f"attempt {attempt}" if result.attempt > 1 else "", f"part {part}" if part else ""]
    return ", ".join(filter(None, names)).capitalize()
