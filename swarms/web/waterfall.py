"""Where a swarm's agents spent their time, on one axis."""

import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import ceil, log2

import msgspec
from django.db.models import Exists, F, OuterRef, QuerySet

from agents.steps import Timing
from swarms.models import Result, Run, StoredStep, Swarm
from swarms.web.gathering import gathered

ROWS = 20
STEPS_PER_ROW = 100  # on average; a target in hundreds of parts is drawn only so far
NICE_SECONDS = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 21600, 86400)
MOST_TICKS = 6
THINNEST = {"model": 0.004, "tool": 0.004}  # of the axis, so that a quick step still shows
WORDS = {"queue": "Queued", "prompt": "To the first token", "model": "Streaming", "tool": "Tool", "open": "Under way"}

Span = tuple[str, float, float]  # its kind, when it began, and its seconds


class Timed(msgspec.Struct):
    """As much of a step as is drawn. Decoding skips its text."""

    type: str
    timing: Timing = Timing()


@dataclass(frozen=True)
class Bar:
    kind: str
    seconds: float
    left: str  # a percentage
    width: str

    @property
    def words(self) -> str:
        return WORDS[self.kind]


@dataclass(frozen=True)
class Row:
    result: Result
    bars: list[Bar]
    seconds: float | None


@dataclass(frozen=True)
class Waterfall:
    rows: list[Row]
    ticks: list[tuple[str, str]]  # label, percentage
    slowest: bool


def waterfall(swarm: Swarm, counts: dict[str, int], *, slowest: bool) -> Waterfall:
    results = list(_chosen(swarm, counts, slowest).only("swarm", "position", "target", "status"))
    now = time.time()
    spans = _spans(results, now)
    began = min((start for row in spans.values() for _, start, _ in row), default=now)
    ended = max((start + seconds for row in spans.values() for _, start, seconds in row), default=now)
    whole = max(ended - began, NICE_SECONDS[0])
    rows = [_row(result, spans.get(result.pk, []), began, whole) for result in results]
    tick = next((nice for nice in NICE_SECONDS if whole / nice <= MOST_TICKS), ceil(whole / 86400 / MOST_TICKS) * 86400)
    ticks = [(_label(tick * n, tick), f"{tick * n / whole:.2%}") for n in range(ceil(whole * 0.94 / tick))]
    return Waterfall(rows, ticks, slowest)


def _row(result: Result, spans: list[Span], began: float, whole: float) -> Row:
    bars = [
        Bar(kind, seconds, f"{(start - began) / whole:.2%}", f"{max(seconds / whole, THINNEST.get(kind, 0)):.2%}")
        for kind, start, seconds in sorted(spans, key=lambda span: span[0] == "tool")  # drawn last, so on top
    ]
    moments = [moment for _, start, seconds in spans for moment in (start, start + seconds)]
    return Row(result, bars, max(moments) - min(moments) if spans else None)


def _chosen(swarm: Swarm, counts: dict[str, int], slowest: bool) -> QuerySet[Result]:
    if swarm.size <= ROWS:
        return swarm.results.all()
    if slowest:
        runs = Run.objects.filter(result__swarm=swarm).order_by(-(F("model_seconds") + F("tool_seconds")))
        return swarm.results.filter(pk__in=list(runs.values_list("result", flat=True)[:ROWS]))
    begun = swarm.size - counts["pending"] - counts["cancelled"]
    stride = 2 ** ceil(log2(max(begun / ROWS, 1)))  # a power of two, so that half of the rows stay when it grows
    sample = swarm.results.alias(offset=F("position") % stride).filter(offset=0)
    return sample.filter(Exists(Run.objects.filter(result=OuterRef("pk"))))[:ROWS]


def _spans(results: list[Result], now: float) -> dict[int, list[Span]]:
    spans: defaultdict[int, list[Span]] = defaultdict(list)
    steps = StoredStep.objects.filter(run__result__in=results).annotate(row=F("run__result"))
    for result_id, body in gathered(steps[: ROWS * STEPS_PER_ROW], "row", "body"):
        spans[result_id] += _parts(msgspec.json.decode(body, type=Timed))
    at_work = Run.objects.filter(result__in=results, status__in=(Run.Status.RUNNING, Run.Status.WAITING))
    for result_id, started in dict(at_work.values_list("result", "started")).items():
        since = max((start + seconds for _, start, seconds in spans[result_id]), default=started or now)
        spans[result_id].append(("open", since, max(now - since, 0)))
    return spans


def _parts(step: Timed) -> Iterator[Span]:
    timing = step.timing
    if not timing.started:
        return
    if step.type == "tool":
        yield "tool", timing.started, timing.working
    else:
        yield "queue", timing.started, timing.queued
        yield "prompt", timing.started + timing.queued, timing.first_token
        yield "model", timing.started + timing.queued + timing.first_token, timing.working


def _label(seconds: float, tick: float) -> str:
    size, unit = next(((size, unit) for size, unit in ((3600, "h"), (60, "min")) if tick >= size), (1, "s"))
    return f"{seconds / size:g} {unit}" if seconds else "0"
