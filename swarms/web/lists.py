"""The pages that show many missions."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from agents.providers import default_model
from swarms.findings.text import storable
from swarms.models import Job, Mission, Result, Swarm
from swarms.web.access import user_of

PAGE_SIZE = 30
OVERVIEW_ROWS = 8
SPENDING_DAYS = 14
LONGEST_SEARCH = 200


@dataclass(frozen=True)
class Listed:
    mission: Mission
    targets: int
    finished: int
    asks: str  # what it needs from a person


def _listed(found: Iterable[Mission]) -> list[Listed]:
    missions = list(found)
    live = [mission for mission in missions if mission.is_live]
    sizes = dict(Swarm.objects.filter(mission__in=missions).order_by().values_list("mission").annotate(Sum("size")))
    open_rows = Result.objects.filter(swarm__mission__in=live, status__in=Result.OPEN).order_by()
    left = dict(open_rows.values_list("swarm__mission").annotate(Count("pk")))
    asks = dict(Job.objects.asking().filter(mission__in=live).values_list("mission", "reason"))
    return [
        Listed(mission, size := sizes.get(mission.pk, 0), size - left.get(mission.pk, 0), asks.get(mission.pk, ""))
        for mission in missions
    ]


def _spending(missions: QuerySet[Mission]) -> list[dict[str, Any]]:
    """By the day on which each mission was launched."""
    day = timedelta(days=1)
    today = timezone.localtime().replace(hour=0, minute=0, second=0, microsecond=0)
    starts = [today - day * back for back in reversed(range(SPENDING_DAYS))]
    totals = missions.filter(created__gte=starts[0]).aggregate(
        **{
            f"day{index}": Sum("cost_usd", filter=Q(created__gte=start, created__lt=start + day), default=0)
            for index, start in enumerate(starts)
        }
    )
    most = max(totals.values()) or 1
    return [
        {"start": start, "usd": usd, "height": 2 + round(48 * usd / most)}
        for start, usd in zip(starts, totals.values(), strict=True)
    ]


def overview(request: HttpRequest) -> HttpResponse:
    visible = Mission.objects.visible_to(user_of(request))
    needs_person = Q(status=Mission.Status.PAUSED) | Q(pk__in=Job.objects.asking().values("mission"))
    waiting = visible.filter(needs_person)
    running = visible.filter(~needs_person, status__in=Mission.ACTIVE)
    days = _spending(visible)
    context = {
        "connected": bool(default_model()),
        "waiting": _listed(waiting[:OVERVIEW_ROWS]),
        "running": _listed(running[:OVERVIEW_ROWS]),
        "recent": _listed(visible.exclude(status__in=Mission.LIVE)[:OVERVIEW_ROWS]),
        "waiting_count": waiting.count(),
        "running_count": running.count(),
        "agents": Result.objects.filter(swarm__mission__in=running, status=Result.Status.RUNNING).count(),
        "days": days,
        "today": days[-1],
        "spent": sum(day["usd"] for day in days),
        "unpriced": visible.filter(created__gte=days[0]["start"], unpriced_calls__gt=0).exists(),
    }
    return render(request, "web/activity.html" if request.headers.get("HX-Request") else "web/overview.html", context)


def missions(request: HttpRequest) -> HttpResponse:
    found = Mission.objects.visible_to(user_of(request))
    search = storable(request.GET.get("q", "")).strip()[:LONGEST_SEARCH]
    for word in search.split():
        found = found.filter(Q(goal__icontains=word) | Q(head_name__icontains=word) | Q(pk=word))
    status = request.GET.get("status", "")
    if status in Mission.Status.values:
        found = found.filter(status=status)
    page = Paginator(found.prefetch_related("owner"), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "rows": _listed(page), "search": search, "status": status}
    return render(request, "web/missions.html", context | {"statuses": Mission.Status.choices})
