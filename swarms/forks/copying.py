"""Giving a branch its own copy of the work that was finished before it, so that it outlives its source."""

from django.db.models import Case, CharField, Exists, F, OuterRef, Q, Subquery, Value, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Concat, Substr

from swarms.engine import bulk
from swarms.models import Mission, Result, Run, StoredStep, Swarm
from swarms.models.usage import Effort, Metered

UNBILLED = {field.name: Value(0) for field in Metered._meta.fields}  # the source paid
UNWORKED = {field.name: Value(0) for field in Effort._meta.fields}


def copy_work(source: Mission, branch: Mission, swarms: list[Swarm], before: float) -> None:
    """The swarms, and of their runs those that the parent still builds on: their spawners, and any with a proposal."""
    if not swarms:
        return

    def renamed(column: str) -> Combinable:
        # Marked, so that no copy has the id that a new run of the branch would be given.
        below = Concat(Value(f"{branch.pk}.copy"), Substr(column, len(source.pk) + 1))
        return Case(When(**{column: source.pk}, then=Value(branch.pk)), default=below, output_field=CharField())

    bulk.copy(
        source.swarms.filter(pk__in=[swarm.pk for swarm in swarms]),
        mission_id=Value(branch.pk),
        parent_id=renamed("parent_id"),
        origin=Concat(Value(f"{branch.pk}:"), "number", output_field=CharField()),
        **UNBILLED,
        **UNWORKED,
    )
    copies = dict(branch.swarms.values_list("number", "pk"))
    twin = Result.objects.filter(
        swarm__mission=branch, swarm__number=OuterRef("result__swarm__number"), position=OuterRef("result__position")
    )
    result_id = Subquery(twin.order_by().values("pk"))
    for swarm in swarms:
        bulk.copy(swarm.results.all(), swarm_id=Value(copies[swarm.number]))
        bulk.copy(swarm.leads.all(), swarm_id=Value(copies[swarm.number]), result_id=result_id)

    proposes = Exists(StoredStep.objects.filter(run=OuterRef("pk"), body__contains='"name":"propose_change"'))
    runs = source.runs.filter(
        Q(role=Run.Role.DELEGATE, started__lt=before)
        | (Q(result__swarm__in=swarms) & (Q(role=Run.Role.COORDINATOR) | proposes))
    )
    bulk.copy(
        runs,
        id=renamed("id"),
        mission_id=Value(branch.pk),
        parent_id=renamed("parent_id"),
        result_id=result_id,
        status=Case(When(status__in=Run.OPEN, then=Value(Run.Status.CANCELLED.value)), default=F("status")),
        **UNBILLED,
    )
    branch.runs.update(job=None)
    bulk.copy(StoredStep.objects.filter(run__in=runs), run_id=renamed("run_id"))
