"""A mission's swarms, coordinators and delegates, each under whoever started it."""

from collections import defaultdict
from dataclasses import dataclass, field

from django.db.models import F

from swarms.models import Mission, Run, Swarm


@dataclass
class Branch:
    swarm: Swarm | None = None
    run: Run | None = None
    children: list["Branch"] = field(default_factory=list)


def run_tree(mission: Mission) -> list[Branch]:
    """What is under the parent."""
    under: defaultdict[object, list[Branch]] = defaultdict(list)  # by a run's id, or by a swarm's
    for swarm in mission.swarms.only("mission", "parent", "number", "objective", "size", "finished"):
        under[swarm.parent_id].append(Branch(swarm=swarm, children=under[swarm.pk]))
    runs = mission.runs.filter(role__in=(Run.Role.DELEGATE, Run.Role.COORDINATOR)).defer("prompt", "answer")
    for run in runs.annotate(in_swarm=F("result__swarm"), target=F("result__target")).order_by("result", "started"):
        under[run.in_swarm or run.parent_id].append(Branch(run=run, children=under[run.pk]))
    return under[mission.pk]
