"""What the pages show of each step: its place in the graph and, in a mission, how it stands."""

from dataclasses import dataclass

from django.db.models import Count
from django.urls import reverse

from swarms.models import Mission, Result
from swarms.teams import layout
from swarms.teams.graph import Step, Team
from swarms.teams.models import StepRecord
from swarms.teams.schedule import ASKING, DELIVERED, State
from swarms.web.templatetags.hydra import LOOK_OF, PLAIN_LOOK

FITS = 3 * (layout.WIDTH + layout.GAP) + layout.WIDTH // 2  # a wider drawing scrolls instead of shrinking


@dataclass
class Node:
    step: Step
    x: int
    y: int
    source: str  # of a swarm's targets, in words
    status: str = ""  # empty outside a mission
    detail: str = ""
    filled: int = 0  # the length of a swarm's progress bar
    href: str = ""
    drawer: str = ""
    error: str = ""

    @property
    def icon(self) -> str:
        if self.status:
            return LOOK_OF.get(self.status, PLAIN_LOOK)[1]
        return "swarm" if self.step.swarm else "person"


class Drawing:
    node_width, node_height, bar = layout.WIDTH, layout.HEIGHT, layout.WIDTH - 50

    def __init__(self, team: Team) -> None:
        self.team, self.layout = team, layout.lay_out(team)
        self.nodes = [Node(step, *self.layout.corners[step.number], _source(step)) for step in team.steps]
        for node in self.nodes:
            node.detail = ", ".join(["swarm"] * bool(node.step.swarm) + ["sign-off"] * node.step.task.sign_off)

    @property
    def scrolls(self) -> bool:
        return self.layout.width > FITS

    @property
    def arrows(self) -> list[tuple[str, bool]]:
        """Each path, and whether an output has gone along it."""
        return [(path, self.nodes[start - 1].status in DELIVERED) for (start, _), path in self.layout.arrows.items()]

    @property
    def delivered(self) -> int:
        return sum(node.status in DELIVERED for node in self.nodes)


def live_drawing(mission: Mission) -> Drawing:
    drawing, records = Drawing(mission.lineup.team), mission.lineup.records()
    asking = set(mission.jobs.asking().values_list("key", flat=True))
    at_work = Result.objects.filter(swarm__mission=mission, status__in=Result.OPEN).order_by()
    open_rows = dict(at_work.values_list("swarm").annotate(Count("pk")))
    for node in drawing.nodes:
        record = records[node.step.number]
        node.status, node.error = _status(mission, record, record.run_id in asking), record.error
        node.detail = node.status + (f", try {record.tries}" if record.tries > 1 else "")
        if swarm := record.swarm:
            ended = swarm.size - open_rows.get(swarm.pk, 0)
            node.href, node.filled = f"?swarm={swarm.number}#results", drawing.bar * ended // swarm.size
            if node.status == State.RUNNING:
                node.detail = f"{ended:,} of {swarm.size:,}"
            elif node.status == State.DONE:
                node.detail = f"{swarm.size:,} row{'s' * (swarm.size != 1)}"
        elif record.run_id:
            node.href, node.drawer = "#drawer", reverse("web:run", args=[mission.pk, record.run_id])
    return drawing


def _status(mission: Mission, record: StepRecord, run_asks: bool) -> str:
    if record.state not in (State.RUNNING, *ASKING):
        return record.state
    if not mission.is_live:
        return "cancelled"
    if run_asks or record.state in ASKING:
        return "waiting"
    return "paused" if mission.status == Mission.Status.PAUSED else record.state


def _source(step: Step) -> str:
    if (source := step.swarm) is None:
        return ""
    if source.rows_of:
        return f"the rows of step {source.rows_of}" + (f" where {source.where}" if source.where else "")
    return f"the files that match {source.glob}" if source.glob else "the mission's list"
