"""The mission page, the parts of it that are fetched anew, and the snapshots that its map starts from."""

from django.db.models import Max, Value
from django.db.models.functions import Left
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render

from swarms.missions.progress import status_counts
from swarms.models import Result, Swarm
from swarms.web.access import visible_mission, watched_mission
from swarms.web.gathering import gathered
from swarms.web.mission_page import MissionPage

PARTS = ("state", "answer", "figures", "parent", "tree", "swarm", "digest", "waterfall")
WITH_CONTROLS = ("state", "parent")
NAMES_PER_PAGE = 200
LONGEST_NAME = 200


def page(request: HttpRequest, mission_id: str) -> HttpResponse:
    """The mission's row is read first, so all that is shown is at least as new as its `last_event`."""
    mission = visible_mission(request, mission_id)
    return render(request, "web/mission/page.html", {"mission": mission, "view": MissionPage(request, mission)})


def part(request: HttpRequest, mission_id: str, name: str) -> HttpResponse:
    if name not in PARTS:
        raise Http404
    view = MissionPage(request, watched_mission(request, mission_id, by_rights=name in WITH_CONTROLS))
    if name == "swarm" and request.GET.get("shown") == str(view.swarm.number if view.swarm else ""):
        return HttpResponse(status=204)
    return render(request, f"web/mission/{name}.html", {"mission": view.mission, "view": view, "alone": True})


def cells(request: HttpRequest, mission_id: str, number: int) -> HttpResponse:
    """Names the commonest status once, and lists only the cells that differ from it or have a step to show."""
    mission = watched_mission(request, mission_id)
    swarm = get_object_or_404(mission.swarms, number=number)
    counts = status_counts(swarm)
    usual = max(counts, key=lambda status: -1 if status == Result.Status.RUNNING else counts[status])
    rows = swarm.results.order_by()
    if swarm.size <= NAMES_PER_PAGE:
        with_steps, others = rows, rows.none()
    else:
        with_steps = rows.filter(status=Result.Status.RUNNING)
        others = rows.filter(status__in=set(counts) - {usual, Result.Status.RUNNING})
    steps = with_steps.values("position", "status").annotate(step=Max("runs__step", default=0))
    listed = [*gathered(others, "position", "status", Value(0)), *gathered(steps, "position", "status", "step")]
    return JsonResponse({"number": mission.last_event, "usual": usual, "cells": listed, "names": _names(swarm, 0)})


def names(request: HttpRequest, mission_id: str, number: int, page: int) -> HttpResponse:
    swarm = get_object_or_404(visible_mission(request, mission_id).swarms, number=number)
    return JsonResponse({"names": _names(swarm, page)})


def _names(swarm: Swarm, page: int) -> list[str]:
    rows = swarm.results.filter(position__gte=page * NAMES_PER_PAGE)[:NAMES_PER_PAGE]
    return [name for _, name in sorted(gathered(rows, "position", Left("target", LONGEST_NAME)))]
