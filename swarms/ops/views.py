from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from swarms.models import Job, Mission, Worker
from swarms.ops.health import faults

WAITING_SHOWN = 50


@login_not_required
@require_safe
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """Open to anyone, so it says which service is down but not where or why."""
    found = faults()
    states = {service: "down" if fault else "ok" for service, fault in found.items()}
    return JsonResponse(states, status=503 if any(found.values()) else 200)


@login_not_required
@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    from swarms.ops.metrics import exposition

    token, offered = settings.HYDRA_METRICS_TOKEN, request.headers.get("Authorization", "")
    if (token and constant_time_compare(offered, f"Bearer {token}")) or request.user.is_staff:
        return HttpResponse(exposition(), content_type="text/plain; version=0.0.4; charset=utf-8")
    advice = "Send HYDRA_METRICS_TOKEN as a bearer token, or sign in as staff.\n"
    return HttpResponse(advice, content_type="text/plain", status=401, headers={"WWW-Authenticate": "Bearer"})


@require_safe
def workers(request: HttpRequest) -> HttpResponse:
    if not request.user.is_staff:
        raise PermissionDenied
    alive = list(Worker.objects.alive().order_by("started"))
    jobs = Job.objects.filter(mission__status__in=Mission.ACTIVE)
    held_up = jobs.filter(state__in=[Job.State.QUEUED, Job.State.WAITING]).exclude(reason="")
    context = {
        "workers": alive,
        "agents": sum(worker.agents for worker in alive),
        "has_lanes": any(worker.gauges for worker in alive),
        "jobs": jobs.aggregate(**{state: Count("pk", filter=Q(state=state)) for state in Job.State.values}),
        "held_up": held_up.select_related("mission").order_by("-pk")[:WAITING_SHOWN],
        "is_fleet": bool(settings.HYDRA_REDIS_URL),
    }
    return render(request, "ops/fleet.html" if request.headers.get("HX-Request") else "ops/workers.html", context)
