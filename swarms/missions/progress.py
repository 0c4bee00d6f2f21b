"""How far a swarm has come, and what the rest will take."""

import time
from bisect import bisect_left
from dataclasses import dataclass
from itertools import groupby, pairwise
from operator import itemgetter
from statistics import fmean

from django.conf import settings
from django.db.models import Count, F, Max, Sum

from agents.llm.limits.width import START
from swarms.models import Event, Mission, Result, Run, Swarm


@dataclass(frozen=True)
class Progress:
    counts: dict[str, int]  # by status, all present
    done: int
    seconds: float  # since its first agent started, pauses aside
    seconds_left: float | None
    speed_up: float | None  # over running its agents one after another


@dataclass(frozen=True)
class Projection:
    targets: int  # still to run
    cost_usd: float | None
    tokens: int
    seconds: float


def status_counts(swarm: Swarm) -> dict[str, int]:
    counted = swarm.results.order_by().values_list("status").annotate(Count("pk"))
    return dict.fromkeys(Result.Status.values, 0) | dict(counted)


def progress(swarm: Swarm) -> Progress:
    counts = status_counts(swarm)
    done = swarm.size - counts["pending"] - counts["running"]
    # Coordinators mostly wait: their work is that of the swarms that they deploy.
    deployed = Swarm.objects.filter(mission=swarm.mission_id, parent__result__swarm=swarm)
    working = list(deployed) if swarm.role == Run.Role.COORDINATOR else [swarm]
    began = min((each.began for each in working if each.began), default=None)
    now = swarm.finished.timestamp() if swarm.finished else time.time()
    seconds = _active_seconds(swarm.mission_id, began, now) if began else 0
    left = seconds * (swarm.size - done) / done if seconds and done and not swarm.finished else None
    work = sum(each.work_seconds for each in working)
    return Progress(counts, done, seconds, left, work / seconds if seconds > 0 and work else None)


def _active_seconds(mission_id: str, start: float, end: float) -> float:
    changes = Event.objects.filter(mission=mission_id, kind="mission", at__range=(start, end))
    marks = [(start, Mission.Status.RUNNING), *changes.values_list("at", "data__status"), (end, "")]
    return float(sum(later - at for (at, status), (later, _) in pairwise(marks) if status in Mission.ACTIVE))


def project_rest(swarm: Swarm) -> Projection | None:
    """From a trial's rows to the others. Cost is fitted to size, since the trial holds the extremes on purpose."""
    tried = list(
        swarm.results.exclude(status__in=Result.OPEN)
        .annotate(
            cost=Sum("runs__cost_usd", default=0),
            tokens=Sum(F("runs__input_tokens") + F("runs__output_tokens"), default=0),
            seconds=Max(F("runs__model_seconds") + F("runs__tool_seconds"), default=0),
        )
        .order_by("size")
        .values_list("size", "cost", "tokens", "seconds")[:100]
    )
    sizes = dict(swarm.results.filter(status__in=Result.OPEN).order_by().values_list("size").annotate(Count("pk")))
    if not tried or not sizes:
        return None
    cost, tokens, seconds = (_total(sizes, [(row[0], row[column]) for row in tried]) for column in (1, 2, 3))
    rest = sum(sizes.values())
    slots = min(settings.HYDRA_HEAVY_SLOTS or START, rest)  # the lane's first size makes it cautious
    return Projection(rest, None if swarm.unpriced_calls else cost, round(tokens), seconds / slots)


def _total(sizes: dict[int, int], samples: list[tuple[int, float]]) -> float:
    """The sum over rows, counted by size, of the value interpolated between the nearest samples, which are sorted."""
    known = {size: fmean(value for _, value in same) for size, same in groupby(samples, key=itemgetter(0))}
    points = list(known)
    total = 0.0
    for size, count in sizes.items():
        index = bisect_left(points, size)
        low, high = points[max(index - 1, 0)], points[min(index, len(points) - 1)]
        share = (size - low) / (high - low) if high > low else 0
        total += count * (known[low] + (known[high] - known[low]) * share)
    return total
