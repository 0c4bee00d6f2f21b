"""The parent's context beside all that its micro-agents have taken in, over the mission's life."""

from dataclasses import dataclass
from itertools import accumulate

import msgspec
from django.db.models import F, Sum
from django.db.models.functions import Coalesce, Round
from django.utils import timezone

from agents.steps import Timing, Usage
from swarms.models import Mission, Result, Run, StoredStep
from swarms.web.gathering import gathered

WIDTH, HEIGHT = 100, 40  # of the drawing, which is stretched to fit
SLICES = 50
SAMPLE = 2000  # calls; past this, the curve takes its shape from an even sample of the agents
HEADROOM = 3  # so that the parent alone does not fill the chart


class Sized(msgspec.Struct):
    usage: Usage = Usage()
    timing: Timing = Timing()


@dataclass(frozen=True)
class ContextChart:
    parent_tokens: int
    absorbed_tokens: int
    parent_line: str  # SVG points
    absorbed_line: str


def context_chart(mission: Mission) -> ContextChart:
    began = mission.created.timestamp()
    whole = max((mission.finished or timezone.now()).timestamp() - began, 0.001)

    swarms = mission.swarms.aggregate(tokens=Sum("absorbed_tokens", default=0), calls=Sum("calls", default=0))
    rows = Result.objects.filter(swarm__mission=mission).alias(offset=F("position") % (swarms["calls"] // SAMPLE + 1))
    micro = Run.objects.filter(result__in=rows.filter(offset=0), role=Run.Role.MICRO).exclude(started=None)
    reached = Coalesce("ended", F("started") + F("queue_seconds") + F("model_seconds"))
    sliced = micro.annotate(slice=Round((reached - began) * (SLICES / whole)))
    gains = dict(gathered(sliced.values("slice").annotate(gain=Sum("context_tokens")), "slice", "gain"))
    scale = swarms["tokens"] / (sum(gains.values()) or 1)
    totals = list(accumulate(round(scale * gains.get(index, 0)) for index in range(SLICES + 1)))
    absorbed = [(index / SLICES, total) for index, total in enumerate(totals)]

    replies = StoredStep.objects.filter(run=mission.pk, body__startswith='{"type":"reply"')
    sized = (msgspec.json.decode(body, type=Sized) for body in replies.values_list("body", flat=True))
    parent, size = [(0.0, 0)], 0
    for reply in sized:
        when = (reply.timing.started - began) / whole
        parent += [(when, size), (when, size := reply.usage.input_tokens)]
    parent.append((1, size))

    top = max(totals[-1], HEADROOM * max(tokens for _, tokens in parent), 1)
    return ContextChart(size, swarms["tokens"], _line(parent, top), _line(absorbed, top))


def _line(points: list[tuple[float, int]], top: int) -> str:
    return " ".join(f"{WIDTH * min(max(when, 0), 1):.1f},{HEIGHT * (1 - tokens / top):.1f}" for when, tokens in points)
